"""Short bursts from all over a site's footage, each with the scene behind it."""

from collections.abc import Sequence
from dataclasses import dataclass

import av
import numpy as np

from fishway.core.arrays import Pixels
from fishway.core.counts import Failure
from fishway.core.errors import InputError
from fishway.inference.inputs import DARKEST_LEVEL
from fishway.video.background import median_scene
from fishway.video.decoding import read_frames
from fishway.video.files import VideoFile
from fishway.video.scaling import Scaler

MOST_BURSTS, FEWEST_BURSTS = 60, 4
BURST_S, INTERVAL_S = 6.0, 0.29
FEWEST_PICTURES = 5  # of a burst
HELD_OUT_SHARE = 0.25


@dataclass(frozen=True, slots=True, eq=False)
class Burst:
    video: VideoFile
    pictures: list[Pixels]
    scene: Pixels


def read_bursts(
    videos: Sequence[VideoFile], size: tuple[int, int], transposed: bool, failures: list[Failure]
) -> list[Burst]:
    """Evenly spread over the videos, in their order, so that a season costs no more than ten minutes do."""
    counts = np.array([max(int(video.duration_s / BURST_S), 1) for video in videos])
    ends, bursts = counts.cumsum(), []
    for place in np.linspace(0, ends[-1] - 1, min(ends[-1], MOST_BURSTS)).astype(int):
        video = videos[index := int(ends.searchsorted(place, "right"))]
        try:
            pictures = _pictures(video, float(place - ends[index] + counts[index]) * BURST_S, size)
        except (InputError, av.FFmpegError) as error:
            failures.append(Failure(str(video.path), str(error)))
            continue
        if len(pictures) >= FEWEST_PICTURES:
            pictures = [np.ascontiguousarray(each.swapaxes(0, 1)) if transposed else each for each in pictures]
            bursts.append(Burst(video, pictures, median_scene(pictures)))
    return bursts


def held_out(bursts: Sequence[Burst]) -> list[bool]:
    """Every fourth recording. With fewer, the end of the footage."""
    videos, step = list(dict.fromkeys(burst.video.path for burst in bursts)), round(1 / HELD_OUT_SHARE)
    chosen = [burst.video.path in videos[step - 1 :: step] for burst in bursts]
    if 0 < sum(chosen) <= len(bursts) / 2:
        return chosen
    return [index >= len(bursts) - max(len(bursts) // step, 1) for index in range(len(bursts))]


def _pictures(video: VideoFile, start_s: float, size: tuple[int, int]) -> list[Pixels]:
    scaler, pictures, due_s = Scaler(video.orientation, *size), [], start_s
    for timed in read_frames(video, start_s, start_s + BURST_S, video.width / size[0]):
        if timed.time_s >= due_s and not timed.damaged:
            pictures.append(scaler(timed.frame))
            due_s = timed.time_s + INTERVAL_S
    return [picture for picture in pictures if picture.max() > DARKEST_LEVEL]
