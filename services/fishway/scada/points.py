"""The values that the bridge publishes for each site and camera, over both protocols."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter

from fishway.v1 import common_pb2, counts_pb2

UP, DOWN = common_pb2.DIRECTION_UP, common_pb2.DIRECTION_DOWN


class Kind(StrEnum):
    NUMBER = "number"
    TIME = "time"  # seconds from 1970, or 0 for none


@dataclass(frozen=True, slots=True)
class Point:
    name: str
    register: int  # its first of two. PLCs are programmed against it, so it never changes
    meaning: str
    read: Callable[[counts_pb2.Totals], float]
    part: str | None = None  # of the totals, if that has a quality of its own
    kind: Kind = Kind.NUMBER


def _sum(figure: str, direction: int, species: str | None = None) -> Callable[[counts_pb2.Totals], int]:
    return lambda totals: sum(
        getattr(row, figure) for row in totals.species if row.direction == direction and species in (None, row.species)
    )


def _of(part: str, figure: str) -> tuple[Callable[[counts_pb2.Totals], float], str]:
    return attrgetter(f"{part}.{figure}"), part


POINTS: tuple[Point, ...] = (
    Point("SourceTime", 12, "When the values were read", attrgetter("source_time.seconds"), kind=Kind.TIME),
    Point("CountedUntil", 14, "The time counted up to", attrgetter("counted_until_time.seconds"), kind=Kind.TIME),
    Point("Up", 16, "Totaliser of fish going upstream", attrgetter("up")),
    Point("Down", 18, "Totaliser of fish going downstream", attrgetter("down")),
    Point("LiveUp", 20, "Up, without fish from recordings", _sum("live_totaliser", UP)),
    Point("LiveDown", 22, "Down, without fish from recordings", _sum("live_totaliser", DOWN)),
    Point("CorrectedUp", 24, "Upstream after corrections; it may go down", attrgetter("corrected_up")),
    Point("CorrectedDown", 26, "Downstream after corrections; it may go down", attrgetter("corrected_down")),
    Point("TodayUp", 28, "Upstream in this count day, corrected", *_of("today", "up")),
    Point("TodayDown", 30, "Downstream in this count day, corrected", *_of("today", "down")),
    Point("TodayObserved", 32, "Seconds observed in this count day", *_of("today", "observed_s")),
    Point("LastHourUp", 34, "Upstream in the last hour, corrected", *_of("last_hour", "up")),
    Point("LastHourDown", 36, "Downstream in the last hour, corrected", *_of("last_hour", "down")),
    Point("LastHourObserved", 38, "Seconds observed in the last hour", *_of("last_hour", "observed_s")),
)


def species_points(species: str) -> tuple[Point, ...]:
    """Their registers count from the start of the species' slot."""
    return (
        Point("Up", 0, "Totaliser, upstream", _sum("totaliser", UP, species)),
        Point("Down", 2, "Totaliser, downstream", _sum("totaliser", DOWN, species)),
        Point("CorrectedUp", 4, "Corrected, upstream", _sum("corrected", UP, species)),
        Point("CorrectedDown", 6, "Corrected, downstream", _sum("corrected", DOWN, species)),
    )
