"""Counts by interval, each with the seconds that were observed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, func, select

from fishway.core.calendars import QUARTER_S, QUARTERS_A_DAY
from fishway.core.errors import UsageError
from fishway.core.passages import Direction
from fishway.results.ledger.observed import SECONDS, observed_between
from fishway.results.ledger.schema import counted_days, observed_days, passages, recordings
from fishway.results.ledger.tallies import DECIDING_COLUMNS, FIGURES, NUMBER, UNDATED_DAY, figures_of

MOST_DAYS = 36_600


class Figures(NamedTuple):
    species: str
    direction: Direction
    machine: int  # by the counter's own answers
    corrected: int  # after species models and people
    reviewed: int  # those of the corrected that a person decided


@dataclass(frozen=True, slots=True)
class Count:
    """Of several cameras, `observed_s` is the least observed one's, quarter hour by quarter hour."""

    start_s: float
    end_s: float
    observed_s: float
    figures: tuple[Figures, ...]  # by species and direction, without those that are all zero


def count_intervals(connection: Connection, cameras: Collection[int], edges_s: Sequence[int]) -> list[Count]:
    """The cameras' sum between each edge and the next. A Calendar gives the edges; two make a season."""
    return Quarters(connection, cameras, edges_s[0], edges_s[-1]).count(cameras, edges_s) if len(edges_s) > 1 else []


def count_undated(connection: Connection, cameras: Collection[int]) -> tuple[float, tuple[Figures, ...]]:
    """The observed seconds and the fish of recordings whose start is unknown, which are in no interval."""
    own = counted_days.c.camera_id.in_(cameras), counted_days.c.day == UNDATED_DAY
    found = (
        (row.species, row.direction, *np.frombuffer(row.quarters, NUMBER)[::QUARTERS_A_DAY].tolist())
        for row in connection.execute(select(counted_days).where(*own))
    )
    files = select(recordings.c.until_s - recordings.c.from_s, recordings.c.gaps)
    files = files.where(recordings.c.camera_id.in_(cameras), recordings.c.end_s.is_(None))
    lengths_s = (length_s - sum(gap[1] - gap[0] for gap in gaps) for length_s, gaps in connection.execute(files))
    return sum(max(length_s, 0.0) for length_s in lengths_s), add_figures(found)


def count_exactly(connection: Connection, cameras: Collection[int], start_s: float, end_s: float) -> dict[int, Count]:
    """Each camera's count between any two moments. It reads every passage, so it is for short times."""
    names = "camera_id", *DECIDING_COLUMNS
    within = passages.c.camera_id.in_(cameras), passages.c.unix_s >= start_s, passages.c.unix_s < end_s
    query = select(*passages.c[names], func.count().label("number")).where(*within).group_by(*passages.c[names])
    found = defaultdict[int, list[Any]](list)
    for row in connection.execute(query).mappings():
        for figure, species, direction in figures_of(row):
            numbers = (row["number"] * (each == figure) for each in range(len(FIGURES)))
            found[row["camera_id"]].append((species, direction, *numbers))
    seconds = observed_between(connection, cameras, [start_s, end_s])
    return {camera: Count(start_s, end_s, float(seconds[camera][0]), add_figures(found[camera])) for camera in cameras}


def add_figures(parts: Iterable[tuple[str, str, *tuple[int, ...]]]) -> tuple[Figures, ...]:
    sums: dict[tuple[str, str], list[int]] = {}
    for species, direction, *numbers in parts:
        so_far = sums.get((species, direction), [0] * len(FIGURES))
        sums[species, direction] = [one + other for one, other in zip(so_far, numbers, strict=True)]
    return tuple(Figures(species, Direction(way), *own) for (species, way), own in sorted(sums.items()) if any(own))


class Quarters:
    """Some cameras' quarter hours, read once, from which any intervals of that time can be added up."""

    def __init__(self, connection: Connection, cameras: Collection[int], start_s: int, end_s: int) -> None:
        self._first_day, last_day = start_s // 86_400, (end_s - 1) // 86_400
        self._days = last_day - self._first_day + 1
        if not 0 < self._days <= MOST_DAYS:
            raise UsageError("Give an end that is after the start, and within 100 years of it.")
        self._counted = defaultdict[int, dict[tuple[str, str], dict[int, bytes]]](lambda: defaultdict(dict))
        self._observed = defaultdict[int, dict[int, bytes]](dict)
        counted, observed = (
            select(table).where(table.c.camera_id.in_(cameras), table.c.day.between(self._first_day, last_day))
            for table in (counted_days, observed_days)
        )
        for camera, day, species, direction, quarters in connection.execute(counted).all():
            self._counted[camera][species, direction][day - self._first_day] = quarters
        for camera, day, quarters in connection.execute(observed).all():
            self._observed[camera][day - self._first_day] = quarters

    def count(self, cameras: Collection[int], edges_s: Sequence[int]) -> list[Count]:
        edges, off = np.divmod(np.asarray(edges_s) - self._first_day * 86_400, QUARTER_S)
        if not cameras or off.any() or (np.diff(edges) <= 0).any():
            raise UsageError("Give at least one camera, and times that rise and fall on quarter hours.")

        def laid_out(days: dict[int, bytes], layers: int, kind: np.dtype) -> np.ndarray:
            whole = np.zeros((self._days, layers, QUARTERS_A_DAY), kind)
            whole[list(days)] = np.frombuffer(b"".join(days.values()), kind).reshape(-1, layers, QUARTERS_A_DAY)
            return whole.swapaxes(0, 1).reshape(layers, -1)[:, : edges[-1]]

        least_s = np.min([laid_out(self._observed[camera], 1, SECONDS)[0] for camera in cameras], axis=0)
        sums = defaultdict[tuple[str, str], np.ndarray](lambda: np.zeros((len(FIGURES), len(edges) - 1), np.int64))
        for camera in cameras:
            for key, days in self._counted[camera].items():
                sums[key] += np.add.reduceat(laid_out(days, len(FIGURES), NUMBER), edges[:-1], axis=1)
        figures: list[list[Figures]] = [[] for _ in edges[1:]]
        for (species, way), own in sorted(sums.items()):
            direction, used = Direction(way), np.flatnonzero(own.any(axis=0))
            for at, numbers in zip(used.tolist(), own.T[used].tolist(), strict=True):
                figures[at].append(Figures(species, direction, *numbers))
        seconds = np.add.reduceat(least_s, edges[:-1]).round(3).tolist()
        return [Count(*span_s, seconds[at], tuple(figures[at])) for at, span_s in enumerate(pairwise(edges_s))]
