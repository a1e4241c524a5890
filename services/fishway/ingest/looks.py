"""A segment's footage as the small pictures that detection looks at."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import av

from fishway.core.arrays import Pixels
from fishway.core.errors import InputError
from fishway.ingest.blindness import Stillness, is_black, is_smeared
from fishway.ingest.coverage import BLACK, SMEARED, Coverage
from fishway.ingest.segments import Segment
from fishway.video.decoding import key_frame_near, read_frames
from fishway.video.files import VideoFile
from fishway.video.scaling import Scaler


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    entry: int  # which of the timeline's files
    time_s: float  # in that file
    clock_s: float  # in the segment
    picture: Pixels
    blind: bool  # black or smeared


@dataclass(slots=True)
class Effort:
    """Frames, by what became of them, and the latest one."""

    decoded: int = 0
    damaged: int = 0
    gated: int = 0  # the detector was spared them
    latest: av.VideoFrame | None = None


class Footage:
    """`keep_going` is told how many of the segment's seconds are read, and may answer that reading is to stop."""

    def __init__(
        self,
        segment: Segment,
        scaler_for: Callable[[VideoFile], Scaler],
        keep_going: Callable[[float], bool],
        stillness: Stillness | None,
        effort: Effort,
        on_gpu: bool,
    ) -> None:
        self._segment, self._scaler_for, self._keep_going = segment, scaler_for, keep_going
        self._stillness, self.effort, self._on_gpu = stillness, effort, on_gpu
        self.coverage: list[Coverage] = []
        self._interval_s = 0.0

    def pace(self, interval_s: float) -> None:
        """Set the least time from one look to the next. The frames between are decoded but not scaled."""
        self._interval_s = interval_s

    def lead_in(self) -> list[Pixels]:
        pictures = []
        for video, time_s in self._segment.lead_in:
            try:
                frame = key_frame_near(video, time_s)
            except InputError:  # the segment that counts that file reports it
                continue
            if frame is not None:
                pictures.append(self._scaler_for(video)(frame))
        return pictures

    def looks(self) -> Iterator[Look]:
        before_s, going = 0.0, self._keep_going(0)
        for part in self._segment.parts:
            if not going:
                return
            coverage, scaler = Coverage(part, None if self.coverage else self._stillness), self._scaler_for(part.video)
            self.coverage.append(coverage)
            looked_s, shrunk_by = -math.inf, part.video.width / scaler.whole_width
            try:
                for timed in read_frames(part.video, part.start_s, part.end_s, shrunk_by, self._on_gpu):
                    time_s = timed.time_s
                    coverage.note_frame(time_s, timed.damaged)
                    self.effort.decoded, self.effort.latest = self.effort.decoded + 1, timed.frame
                    self.effort.damaged += timed.damaged
                    if time_s - looked_s < self._interval_s:
                        self.effort.gated += 1
                        continue
                    picture, looked_s = scaler(timed.frame), time_s
                    blindness = BLACK if is_black(picture) else SMEARED if is_smeared(picture) else None
                    coverage.note_picture(time_s, picture, blindness)
                    yield Look(part.entry, time_s, before_s + time_s - part.start_s, picture, bool(blindness))
                    if not (going := self._keep_going(before_s + time_s - part.start_s)):
                        break
            except InputError as error:
                coverage.failure, coverage.is_passing = str(error), True
            except av.FFmpegError as error:
                coverage.failure = f"Its pictures cannot be converted: {error.strerror}. Export it again as H.264."
            coverage.close(interrupted=not going)
            before_s += coverage.end_s - part.start_s
