"""Which of a part's time was really watched."""

from dataclasses import dataclass, field

from fishway.core.arrays import Pixels
from fishway.core.gaps import Gap, merge_gaps
from fishway.ingest.blindness import Stillness
from fishway.ingest.segments import Part

BLACK, FROZEN, DAMAGED, MISSING = "black picture", "frozen picture", "damaged data", "no frames"
SMEARED = "smeared picture"
LONGEST_FRAME_S = 1.5  # a fish can pass unseen in a longer wait for the next frame
CUT_OFF_S = 1.0


@dataclass(frozen=True, slots=True)
class Watched:
    """What became of one part of a file."""

    entry: int
    from_s: float
    until_s: float
    gaps: tuple[Gap, ...] = ()
    failure: str | None = None
    is_passing: bool = False  # the failure is not the footage's, so another run may do better


@dataclass(slots=True)
class Coverage:
    """Told of a part's frames in order, it notes the gaps."""

    part: Part
    stillness: Stillness | None = None  # of the latest pictures, which may go on from the part before
    end_s: float = 0.0  # read up to here
    gaps: list[Gap] = field(default_factory=list)
    failure: str | None = None
    is_passing: bool = False
    _last_s: float | None = None
    _step_s: float = 0.0
    _blind: tuple[float, str] | None = None  # since when, and why
    _looked: bool = False

    def __post_init__(self) -> None:
        self.end_s, self._step_s = self.part.start_s, min(self.part.video.frame_s, LONGEST_FRAME_S)

    @property
    def watched(self) -> Watched:
        return Watched(self.part.entry, self.part.start_s, self.end_s, self.gaps_so_far, self.failure, self.is_passing)

    @property
    def gaps_so_far(self) -> tuple[Gap, ...]:
        """With those that still go on."""
        gaps = list(self.gaps)
        if self._blind:
            gaps.append(Gap(self._blind[0], self.end_s, self._blind[1]))
        if self.stillness and (since_s := self.stillness.frozen_since_s(self.end_s)) is not None:
            gaps.append(Gap(since_s, self.end_s, FROZEN))
        return tuple(merge_gaps(gaps, self.end_s))

    def note_frame(self, time_s: float, damaged: bool) -> None:
        waited_s = time_s - (self.part.start_s if self._last_s is None else self._last_s)
        if damaged:
            self._lose(self.end_s, time_s + self._step_s, DAMAGED)
        elif waited_s > LONGEST_FRAME_S:
            self._end_stillness(self.end_s)
            self._lose(self.end_s, time_s, MISSING)
        elif self._last_s is not None:
            self._step_s = waited_s
        self._last_s, self.end_s = time_s, min(time_s + self._step_s, self.part.end_s)

    def note_picture(self, time_s: float, picture: Pixels, blindness: str | None) -> None:
        self._end_blindness(time_s)
        since_s = time_s if self._looked else self.part.start_s
        self._blind, self._looked = (since_s, blindness) if blindness else None, True
        before = self.stillness
        if blindness or before is None or not before.take(picture):
            self._end_stillness(time_s)
            earlier_s = before.next_earlier_s(since_s) if before else since_s
            self.stillness = None if blindness else Stillness(since_s, picture, picture, earlier_s)

    def close(self, interrupted: bool) -> None:
        video = self.part.video
        declared_s = min(self.part.end_s, video.duration_s)
        if not interrupted and video.steady_clock and self.end_s < declared_s - CUT_OFF_S:
            if self.part.end_s >= video.duration_s and not self.failure:
                self.failure = (
                    f"The file is cut off or has lost frames: it should last {video.duration_s:.1f} s, but lasts "
                    f"{self.end_s:.1f} s. What can be read is counted. Copy it from the recorder again."
                )
            self._end_blindness(self.end_s)
            self._end_stillness(self.end_s)
            self._lose(self.end_s, declared_s, MISSING)
            self.end_s = declared_s

    def _end_blindness(self, time_s: float) -> None:
        if self._blind:
            self._lose(self._blind[0], time_s, self._blind[1])
        self._blind = None

    def _end_stillness(self, time_s: float) -> None:
        if self.stillness and (since_s := self.stillness.frozen_since_s(time_s)) is not None:
            self._lose(since_s, time_s, FROZEN)
        self.stillness = None

    def _lose(self, start_s: float, end_s: float, reason: str) -> None:
        if self.gaps and self.gaps[-1].reason == reason and start_s <= self.gaps[-1].end_s:
            start_s = self.gaps.pop().start_s
        self.gaps.append(Gap(start_s, end_s, reason))
