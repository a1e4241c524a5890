"""What counting one input gives. Times are seconds from that input's start."""

from dataclasses import dataclass, field
from pathlib import Path

from fishway.core.gaps import Gap
from fishway.core.geometry import Scene
from fishway.core.passages import NOT_A_FISH, Track
from fishway.core.records import PassageRecord


@dataclass(frozen=True, slots=True)
class Failure:
    source: str
    reason: str


@dataclass(slots=True, eq=False)
class Count:
    """One input's. One that failed part of the way keeps what was counted before."""

    source: str
    camera: str
    from_s: float = 0.0  # any time before this repeats another input
    until_s: float = 0.0
    gaps: list[Gap] = field(default_factory=list)
    passages: list[PassageRecord] = field(default_factory=list)
    failure: str | None = None
    width_cm: float | None = None  # of its picture

    @property
    def fish(self) -> list[PassageRecord]:
        return [passage for passage in self.passages if passage.species != NOT_A_FISH]

    @property
    def observed_s(self) -> float:
        return max(self.until_s - self.from_s - sum(gap.end_s - gap.start_s for gap in self.gaps), 0)


@dataclass(slots=True, eq=False, kw_only=True)
class SourceCount(Count):
    """A video's or a MOT sequence's."""

    scene: Scene
    tracks: list[Track] = field(default_factory=list)  # kept only when asked for

    @property
    def path(self) -> Path:
        return Path(self.source)
