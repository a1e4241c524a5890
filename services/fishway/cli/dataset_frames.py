"""The frames of one video that are worth labelling. A count's own observer finds the fish and the background."""

import math
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import av
import numpy as np

from fishway.core.arrays import Floats, Pixels
from fishway.core.detections import Detections, Frame
from fishway.core.errors import InputError
from fishway.core.jpeg import to_jpeg
from fishway.ingest.looks import Effort
from fishway.ingest.observer import Carry, Observer
from fishway.ingest.pace import LIKELY_SCORE, SURE_SCORE
from fishway.ingest.segments import Part, Segment
from fishway.trainer.datasets.labels import Labelled
from fishway.trainer.datasets.novelty import Novelty
from fishway.video.decoding import TimedFrame, frame_times, read_frames
from fishway.video.files import VideoFile
from fishway.video.scaling import Scaler

LONGEST_SAVED_SIDE = 1920
REACH_S = 0.25  # on each side of a sighting; the observer asks about a steady fish only five times a second
WORTH_SEEKING_S = 10.0


def pick_frames(
    observer: Observer, video: VideoFile, group: str, every: int, scratch: Path, note_progress: Callable[[float], bool]
) -> Iterator[Labelled]:
    """Saves each frame and its background in `scratch`. Raises InputError at the end if the video broke off."""
    segment = Segment((Part(0, video, 0, math.inf),), (), (video.width, video.height))
    watch, wanted = observer.watch(segment, note_progress, Carry(), Effort()), observer.wanted_input(video)
    region = observer.sieve.region
    width, height = np.multiply(video.shown_size(LONGEST_SAVED_SIDE), np.subtract(region[2:], region[:2])).round()
    small = Scaler(video.orientation, wanted.width, wanted.height, region)
    large = Scaler(video.orientation, int(width), int(height), region)
    cursor, novelty = _Cursor(video), Novelty()
    for sighting in watch.sightings:
        if not (sighting.observation.detections.scores >= LIKELY_SCORE).any():
            continue
        for number, timed in cursor.around(sighting.observation.time_s):
            if number % every or timed.damaged:
                continue
            picture = _scaled(small, timed)
            background = watch.watcher.background_for(picture)
            found = _fish(observer, picture, background if wanted.uses_background else None)
            boxes = found.boxes / ((wanted.width, wanted.height) * 2)
            if (found.scores >= SURE_SCORE).any() and novelty.is_new(picture, background, boxes):
                name = f"{group}_{number:06}"
                (path := scratch / f"{name}.jpg").write_bytes(to_jpeg(_scaled(large, timed)))
                (behind := scratch / f"{name}-background.jpg").write_bytes(to_jpeg(background))
                classes = np.zeros(len(found), np.int64) if found.classes is None else found.classes
                yield Labelled(path, boxes.clip(0, 1), classes, group, behind)
    if failure := watch.footage.coverage[-1].watched.failure:
        raise InputError(failure)


def recording_name(video: Path, content: str) -> str:
    """Two cameras often give their files the same name."""
    return "-".join([*re.findall(r"\w+", video.stem[:50]), content[:6]])


def _scaled(scaler: Scaler, timed: TimedFrame) -> Pixels:
    try:
        return scaler(timed.frame)
    except av.FFmpegError as error:
        raise InputError(f"Its pictures cannot be converted: {error.strerror}. Export it again as H.264.") from None


def _fish(observer: Observer, picture: Pixels, background: Pixels | None) -> Detections:
    sieve = observer.sieve
    [found] = observer.detector.detect([Frame(picture, background, sieve.flows_vertically)])
    found = sieve.confident(sieve.unmasked(found, np.array([0.0, 0, *picture.shape[1::-1]])))
    return found.select(found.scores >= LIKELY_SCORE)


class _Cursor:
    """Follows the observer, which keeps no full frames, through only the footage that has fish."""

    def __init__(self, video: VideoFile) -> None:
        self._video = video
        self._frames: Iterator[tuple[int, TimedFrame]] = enumerate(read_frames(video))
        self._reached_s = 0.0

    def around(self, time_s: float) -> Iterator[tuple[int, TimedFrame]]:
        """The frames near that time that it has not given yet, with their numbers from 0."""
        start_s = time_s - REACH_S
        if self._video.steady_clock and start_s - self._reached_s > WORTH_SEEKING_S:
            first = min(int(np.searchsorted(self._times_s, start_s)), len(self._times_s) - 1)
            self._frames = enumerate(read_frames(self._video, float(self._times_s[first]) - 1e-4), first)
        while self._reached_s <= time_s + REACH_S and (numbered := next(self._frames, None)):
            self._reached_s = numbered[1].time_s
            if self._reached_s >= start_s:
                yield numbered

    @cached_property
    def _times_s(self) -> Floats:
        return frame_times(self._video)
