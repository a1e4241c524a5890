"""The hours, days or season that a report covers."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, timedelta

import numpy as np
from sqlalchemy import Connection, select

from fishway.core.arrays import Flags
from fishway.core.calendars import QUARTER_S, QUARTERS_A_DAY, Calendar, edges_until
from fishway.results.ledger.observed import SECONDS
from fishway.results.ledger.schema import counted_days, observed_days
from fishway.results.ledger.tallies import NUMBER, UNDATED_DAY
from fishway.results.reports.request import By, Request

LONGEST_BLANK = timedelta(366)  # one file from a recorder whose clock was reset must not add decades of blank rows
Stretch = tuple[date, date]  # the first and last count day


def stretches(connection: Connection, cameras: Collection[int], calendar: Calendar, request: Request) -> list[Stretch]:
    """From the first day with footage to the last, or as asked, without any blank of over a year."""
    days = set(filter(None, (request.first_day, request.last_day)))
    in_use = defaultdict[int, Flags](lambda: np.zeros(QUARTERS_A_DAY, bool))
    for table, kind in ((observed_days, SECONDS), (counted_days, NUMBER)):
        own = table.c.camera_id.in_(cameras), table.c.day != UNDATED_DAY
        for day, quarters in connection.execute(select(table.c.day, table.c.quarters).where(*own)):
            in_use[day] |= np.frombuffer(quarters, kind).reshape(-1, QUARTERS_A_DAY).any(axis=0)
    for day, flags in in_use.items():
        used = np.flatnonzero(flags).tolist()
        days.update(calendar.day_of(day * 86_400 + quarter * QUARTER_S) for quarter in used[:1] + used[-1:])
    found: list[Stretch] = []
    for day in sorted(days):
        if (request.first_day or day) <= day <= (request.last_day or day):
            found.append((found.pop()[0] if found and day - found[-1][1] <= LONGEST_BLANK else day, day))
    return found


def edges(calendar: Calendar, stretch: Stretch, by: By) -> list[int]:
    start_s, end_s = calendar.start_of(stretch[0]), calendar.start_of(stretch[1] + timedelta(1))
    if by == By.SEASON:
        return [start_s, end_s]
    every = set(edges_until(calendar.day_edges(start_s), end_s))
    if by == By.HOUR:  # a count day that starts within an hour cuts it in two, so that hours add up to days
        every |= {edge_s for edge_s in edges_until(calendar.hour_edges(start_s), end_s) if start_s < edge_s < end_s}
    return sorted(every)
