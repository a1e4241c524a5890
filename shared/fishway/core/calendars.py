"""A site's hours and count days, as moments in seconds from 1970."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

QUARTER_S, QUARTERS_A_DAY = 900, 96  # every zone in use is a whole number of quarter hours from UTC


@dataclass(frozen=True, slots=True)
class Calendar:
    """A count day is named for the date on which it starts, and has 23 or 25 hours when the clocks change."""

    zone: ZoneInfo
    day_starts: time = time(0)

    def start_of(self, day: date) -> int:
        """A time that the clocks show twice is its first; one that they skip moves on with them."""
        return floor_quarter(datetime.combine(day, self.day_starts, self.zone).timestamp())

    def day_of(self, unix_s: float) -> date:
        day = datetime.fromtimestamp(unix_s, self.zone).date() + timedelta(1)
        while self.start_of(day) > unix_s:
            day -= timedelta(1)
        return day

    def day_edges(self, unix_s: float) -> Iterator[int]:
        """The start of the count day that holds that moment, and of every one after it."""
        day = self.day_of(unix_s)
        while True:
            start_s, day = self.start_of(day), day + timedelta(1)
            if start_s < self.start_of(day):  # a zone that moves over the date line skips a day
                yield start_s

    def hour_edges(self, unix_s: float) -> Iterator[int]:
        """Likewise for the hours of the local clock. The hour that it shows twice is two."""
        edge_s = floor_quarter(unix_s)
        while self._quarters_past(edge_s):
            edge_s -= QUARTER_S
        while True:
            if not (past := self._quarters_past(edge_s)):
                yield edge_s
            edge_s += (4 - past) * QUARTER_S

    def _quarters_past(self, unix_s: int) -> int:
        return datetime.fromtimestamp(unix_s, self.zone).minute // 15


def floor_quarter(unix_s: float) -> int:
    return int(unix_s // QUARTER_S) * QUARTER_S


def edges_until(edges_s: Iterator[int], end_s: float) -> Iterator[int]:
    """Up to the first that is not before the end."""
    for edge_s in edges_s:
        yield edge_s
        if edge_s >= end_s:
            return
