"""The annotated video and the preview picture."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from fishway.core.arrays import Pixels
from fishway.core.boxes import centres
from fishway.core.counts import SourceCount
from fishway.core.errors import InputError
from fishway.core.geometry import Scene
from fishway.core.passages import Direction
from fishway.results.drawing import draw_fish, draw_scene, draw_totals
from fishway.results.frame_boxes import boxes_by_frame
from fishway.video.decoding import frame_times, key_frame_near, read_frames
from fishway.video.files import OWN_OUTPUT_COMMENT, VideoFile
from fishway.video.scaling import Scaler
from fishway.video.writing import write_video

LONGEST_SIDE_PX = 1280
TRAIL_S = 2.0
OPENING_FRAMES = 15
Masks = Sequence[Sequence[tuple[float, float]]]


def write_preview(path: Path, video: VideoFile, scene: Scene, masks: Masks) -> None:
    """From a few places in the video, the brightest frame, since the first is often black."""
    scaler = Scaler(video.orientation, *video.shown_size(LONGEST_SIDE_PX))
    frames = [key_frame_near(video, video.duration_s * share) for share in (0.5, 0.9) if video.duration_s]
    frames += [timed.frame for timed in deque(islice(read_frames(video), OPENING_FRAMES), maxlen=1)]
    picture = max((scaler(frame).copy() for frame in frames if frame), key=lambda pixels: pixels.mean())
    draw_scene(picture, scene, masks)
    path.write_bytes(cv2.imencode(path.suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes())


def write_annotated(
    path: Path,
    sources: Sequence[tuple[VideoFile, SourceCount]],
    masks: Masks,
    keep_going: Callable[[float], bool],
) -> None:
    """All the videos in turn, at the size of the first. The totals rise as each counted fish crosses the line."""

    def pictures() -> Iterator[tuple[float, Pixels]]:
        size, totals, before_s = sources[0][0].shown_size(LONGEST_SIDE_PX), Counter[Direction](), 0.0
        for video, count in sources:
            time_s = 0.0
            with suppress(InputError, av.FFmpegError):  # the count has already named such a file
                for time_s, picture in _annotated(video, count, masks, size, totals):
                    yield before_s + time_s, picture
                    if not keep_going(before_s + time_s):
                        return
            before_s += time_s + video.frame_s

    write_video(path, pictures(), 1 / sources[0][0].frame_s, OWN_OUTPUT_COMMENT, quick=True)


def _annotated(
    video: VideoFile, count: SourceCount, masks: Masks, size: tuple[int, int], totals: Counter[Direction]
) -> Iterator[tuple[float, Pixels]]:
    scaler, times_s = Scaler(video.orientation, *size), frame_times(video)
    rows = boxes_by_frame(count.tracks, times_s)
    row_times_s, ids = times_s[rows[:, 0].astype(int)], rows[:, 1].astype(int)
    boxes = rows[:, 2:6] * np.tile(np.divide(size, (video.width, video.height)), 2)
    coming = deque(sorted(count.fish, key=lambda passage: passage.offset_s))
    for timed in read_frames(video):
        picture = scaler(timed.frame).copy()
        draw_scene(picture, count.scene, masks)
        recent, first, after = np.searchsorted(row_times_s, timed.time_s + np.array([-TRAIL_S, -1e-3, 1e-3]))
        for row in range(first, after):
            draw_fish(picture, int(ids[row]), boxes[row], centres(boxes[recent:after][ids[recent:after] == ids[row]]))
        while coming and coming[0].offset_s <= timed.time_s:
            totals[coming.popleft().direction] += 1
        draw_totals(picture, totals[Direction.UP], totals[Direction.DOWN])
        yield timed.time_s, picture
    totals.update(passage.direction for passage in coming)
