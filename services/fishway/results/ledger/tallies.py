"""Keeping the sums, over all time and by the quarter hour, in step with the passages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from fishway.core.calendars import QUARTER_S, QUARTERS_A_DAY
from fishway.core.passages import NOT_A_FISH
from fishway.results.ledger.schema import COUNTED, REPEAT, counted_days, tallies

FIGURES = ("machine", "corrected", "reviewed")
# What `figures_of` reads.
DECIDING_COLUMNS = "standing", "species", "direction", "corrected_species", "corrected_direction", "is_reviewed"
NUMBER = np.dtype("<i4")
UNDATED_DAY = -(2**31)

Row = Mapping[Any, Any]


class Changes:
    """Passages' rows by id, as they were before a transaction and as they are after it."""

    def __init__(self) -> None:
        self.before: dict[str, Row] = {}
        self.after: dict[str, Row] = {}

    def note(self, old: Iterable[Row], new: Iterable[Row]) -> None:
        for row in old:
            if self.after.pop(row["id"], None) is None:
                self.before[row["id"]] = row
        self.after |= {row["id"]: row for row in new}


def machine_counts(row: Row) -> bool:
    return bool(row["standing"] == COUNTED and row["species"] != NOT_A_FISH)


def figures_of(row: Row) -> Iterator[tuple[int, str, str]]:
    """Which of the FIGURES a passage adds to, each with its species and direction there."""
    if machine_counts(row):
        yield 0, row["species"], row["direction"]
    stands = row["standing"] == COUNTED or (row["is_reviewed"] and row["standing"] != REPEAT)
    if stands and row["corrected_direction"] and row["corrected_species"] != NOT_A_FISH:
        for figure in (1, 2) if row["is_reviewed"] else (1,):
            yield figure, row["corrected_species"], row["corrected_direction"]


def retally(connection: Connection, before: Iterable[Row], after: Iterable[Row]) -> None:
    shape = len(FIGURES), QUARTERS_A_DAY
    sums = defaultdict[tuple[int, bool, str, str], list[int]](lambda: [0] * len(FIGURES))
    days = defaultdict[tuple[int, int, str, str], np.ndarray](lambda: np.zeros(shape, NUMBER))
    for sign, rows in ((-1, before), (1, after)):
        for row in rows:
            camera, unix_s = row["camera_id"], row["unix_s"]
            day, quarter = (UNDATED_DAY, 0) if unix_s is None else divmod(int(unix_s // QUARTER_S), QUARTERS_A_DAY)
            for figure, species, direction in figures_of(row):
                sums[camera, row["recording_id"] is None, species, direction][figure] += sign
                days[camera, day, species, direction][figure, quarter] += sign
    for key, amounts in sums.items():
        if any(amounts):
            add_to_tally(connection, key, **dict(zip(FIGURES, amounts, strict=True)))
    for values, change in days.items():
        if change.any():
            own = dict(zip(("camera_id", "day", "species", "direction"), values, strict=True))
            if stored := connection.scalar(select(counted_days.c.quarters).filter_by(**own)):
                change += np.frombuffer(stored, NUMBER).reshape(shape)
            writing = counted_days.update().filter_by(**own) if stored else counted_days.insert().values(own)
            connection.execute(writing, {"quarters": change.tobytes()})


def add_to_tally(connection: Connection, key: tuple[int, bool, str, str], **amounts: int) -> None:
    own = dict(zip(("camera_id", "is_live", "species", "direction"), key, strict=True))
    raised = {name: tallies.c[name] + amount for name, amount in amounts.items()}
    if not connection.execute(tallies.update().filter_by(**own).values(raised)).rowcount:
        connection.execute(tallies.insert(), own | amounts)
