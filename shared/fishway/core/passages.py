"""What a tracker decides."""

from dataclasses import dataclass
from enum import StrEnum

from fishway.core.arrays import Floats

UNKNOWN_SPECIES = "unknown"
CLIP_REACH_S = 2.0  # each way from the crossing
NOT_A_FISH = "not a fish"  # a species that leaves the totals


class Direction(StrEnum):
    UP = "up"
    DOWN = "down"


@dataclass(frozen=True, slots=True, order=True)
class View:
    """Where a fish was at one moment."""

    time_s: float
    box: tuple[float, float, float, float]  # as shares of the picture


@dataclass(frozen=True, slots=True)
class Passage:
    """One fish that was first on one side of the line and last on the other. Times are the timeline's."""

    track_id: int
    crossed_s: float  # when it last crossed the line
    direction: Direction
    species: str
    confidence: float  # from 0 to 1
    length_px: float
    first_seen_s: float  # with first_box, what the passage's id is made from
    first_box: tuple[float, float, float, float]
    views: tuple[View, ...] = ()  # the best first
    trail: tuple[View, ...] = ()  # in order of time, within CLIP_REACH_S of the crossing
    length_share: float | None = None  # of the picture's width, if the whole fish was ever in view


@dataclass(frozen=True, slots=True, eq=False)
class Identity:
    """What a model makes of one fish's pictures. Vectors can be compared only if they are of one model."""

    model: str
    vector: Floats
    species: str | None = None  # None without a species model
    confidence: float = 0.0


@dataclass(frozen=True, slots=True, eq=False)
class Track:
    """Detections that are settled as one fish's. A long track comes in several pieces, in order, with one id.

    times_s: (T,) rising, each exactly an Observation's time. boxes: (T, 4) as detected. scores: (T,).
    """

    track_id: int  # from 1 in each timeline
    times_s: Floats
    boxes: Floats
    scores: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Settled:
    """What became final with one observation. Most often it is nothing."""

    tracks: tuple[Track, ...] = ()
    passages: tuple[Passage, ...] = ()
