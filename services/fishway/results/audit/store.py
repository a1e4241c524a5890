"""Audits, their windows, and what people counted in them."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, distinct, func, select

from fishway.core.calendars import Calendar
from fishway.core.errors import UsageError
from fishway.core.passages import NOT_A_FISH, UNKNOWN_SPECIES, Direction
from fishway.core.records import Camera
from fishway.core.sheets import folded
from fishway.results.audit.frame import Period
from fishway.results.audit.intervals import Stratum
from fishway.results.ledger.audit_schema import audit_counts, audit_windows, audits
from fishway.results.ledger.corrections import Stale, check_species
from fishway.results.ledger.counts import count_undated
from fishway.results.ledger.observed import observed_between
from fishway.results.ledger.schema import cameras, tallies

LARGEST_SIZE = 5000
MOST_FISH = 10_000  # of one kind in one window
LONGEST_REASON = 500

Fish = Mapping[tuple[str, Direction], int]
FishRows = list[tuple[str, str, int]]


@dataclass(frozen=True, slots=True)
class Part:
    """One camera's dated footage, or its undated footage, as it stood at the draw."""

    camera_id: int
    extent_s: Period | None  # None if undated
    observed_s: float
    empty: Stratum
    busy: Stratum
    counted: FishRows


@dataclass(frozen=True, slots=True)
class Audit:
    id: int
    site: str
    author: str
    drawn_s: float
    size: int
    done: int  # of the first `size` windows, those that are counted or marked as uncountable
    parts: tuple[Part, ...]

    @property
    def observed_s(self) -> float:
        return sum(part.observed_s for part in self.parts)

    def days(self, calendar: Calendar) -> tuple[date | None, date | None]:
        """The first and last count day of its dated footage."""
        if not (edges_s := [edge_s for part in self.parts for edge_s in part.extent_s or ()]):
            return None, None
        return calendar.day_of(min(edges_s)), calendar.day_of(max(edges_s) - 1e-3)


@dataclass(frozen=True, slots=True)
class Window:
    """`start_s` and `end_s` count from its recording's start, or for a live camera from 1970."""

    audit_id: int
    number: int
    camera: Camera
    camera_id: int
    recording_id: str | None
    path: str | None
    start_s: float
    end_s: float
    unix_s: float | None
    revision: int = 0  # of its latest count, or 0
    author: str | None = None
    fish: Fish | None = None  # None unless it has been counted
    uncountable: str | None = None


def list_audits(connection: Connection, site: str | None = None) -> list[Audit]:
    return _audits(connection, *([] if site is None else [audits.c.site == site]))


def read_audit(connection: Connection, audit_id: int) -> Audit:
    if not (found := 0 < audit_id < 2**31 and _audits(connection, audits.c.id == audit_id)):
        raise UsageError(f"There is no audit {audit_id}. `fishway audit list` shows them.")
    return found[0]


def resize_audit(connection: Connection, audit_id: int, size: int) -> None:
    check_size(size)
    read_audit(connection, audit_id)
    drawn = connection.execute(select(func.count()).where(audit_windows.c.audit_id == audit_id)).scalar_one()
    last = connection.scalar(select(func.max(audit_counts.c.number)).filter_by(audit_id=audit_id)) or 0
    if size < last:
        raise UsageError(f"Window {last} has been counted, and its count must stand. Give a size of {last} or more.")
    connection.execute(audits.update().filter_by(id=audit_id).values(size=min(size, drawn)))


def list_windows(connection: Connection, audit_id: int) -> list[Window]:
    query = select(audit_counts).filter_by(audit_id=audit_id).order_by(audit_counts.c.revision)
    within = audit_windows.c.audit_id == audit_id, audit_windows.c.number <= read_audit(connection, audit_id).size
    latest = {
        row.number: (row.revision, row.author, None if row.uncountable else as_fish(row.fish), row.uncountable)
        for row in connection.execute(query)
    }
    place = audit_windows.c["camera_id", "recording_id", "path", "start_s", "end_s", "unix_s"]
    windows = select(audit_windows.c.number, cameras.c.site, cameras.c.name, *place).join_from(audit_windows, cameras)
    return [
        Window(audit_id, number, Camera(site, name), *rest, *latest.get(number, ()))
        for number, site, name, *rest in connection.execute(windows.where(*within).order_by("number"))
    ]


def read_window(connection: Connection, audit_id: int, number: int) -> Window:
    if not 1 <= number <= len(windows := list_windows(connection, audit_id)):
        raise UsageError(f"Audit {audit_id} has no window {number}. Give one from 1 to {len(windows)}.")
    return windows[number - 1]


def next_window(connection: Connection, audit_id: int, after: int = 0) -> Window | None:
    return next((each for each in list_windows(connection, audit_id)[after:] if not each.revision), None)


def record_count(
    connection: Connection, audit_id: int, number: int, author: str, fish: Fish, seen_revision: int | None = None
) -> Window:
    """A name takes the spelling that the ledger knows, so that `Trout` and `trout` are one species."""
    names = {NOT_A_FISH, UNKNOWN_SPECIES, *connection.scalars(select(tallies.c.species).distinct())}
    names |= {row[0] for rows in connection.scalars(select(audit_counts.c.fish)) for row in rows}
    spellings, tidied = {folded(name): name for name in sorted(names) if folded(name)}, Counter[tuple[str, str]]()
    for (species, direction), amount in fish.items():
        check_species(species := species.strip())
        if not (isinstance(amount, int) and 0 <= amount <= MOST_FISH):
            raise UsageError(f"{amount} is not a number of fish. Give a whole number from 0 to {MOST_FISH}.")
        name = species if species in names else spellings.setdefault(folded(species) or species, species)
        tidied[name, Direction(direction).value] += amount * (name != NOT_A_FISH)
    return _revise(connection, audit_id, number, author, seen_revision, fish=as_rows(+tidied))


def record_uncountable(
    connection: Connection, audit_id: int, number: int, author: str, reason: str, seen_revision: int | None = None
) -> Window:
    """For footage that is lost for good, or in which a person cannot tell. Every result then says so."""
    if not 0 < len(reason := " ".join(reason.split())) <= LONGEST_REASON or not reason.isprintable():
        raise UsageError(f"Say why the window cannot be counted, in up to {LONGEST_REASON} characters.")
    return _revise(connection, audit_id, number, author, seen_revision, fish=[], uncountable=reason)


def check_size(size: int) -> None:
    if not 1 <= size <= LARGEST_SIZE:
        raise UsageError(f"An audit cannot have {size} windows. Give from 1 to {LARGEST_SIZE}.")


def observed_s(connection: Connection, camera: int, period: Period | None) -> float:
    """In that period, or else in the undated footage."""
    if period is None:
        return count_undated(connection, [camera])[0]
    return float(observed_between(connection, [camera], period)[camera][0])


def as_rows(fish: Mapping[tuple[str, str], int]) -> FishRows:
    return [(*kind, amount) for kind, amount in sorted(fish.items())]


def as_fish(rows: Iterable[tuple[str, str, int]]) -> Fish:
    return {(species, Direction(direction)): amount for species, direction, amount in rows}


def _audits(connection: Connection, *conditions: ColumnElement[bool]) -> list[Audit]:
    done = select(func.count(distinct(audit_counts.c.number))).where(audit_counts.c.audit_id == audits.c.id)
    query = select(audits, done.scalar_subquery().label("done")).where(*conditions).order_by(audits.c.id.desc())
    return [
        Audit(row.id, row.site, row.author, row.drawn_s, row.size, row.done, tuple(map(_part, row.parts)))
        for row in connection.execute(query)
    ]


def _part(stored: dict[str, Any]) -> Part:
    return replace(Part(**stored), empty=Stratum(*stored["empty"]), busy=Stratum(*stored["busy"]))


def _revise(
    connection: Connection, audit_id: int, number: int, author: str, seen_revision: int | None, **said: object
) -> Window:
    window = read_window(connection, audit_id, number)
    if seen_revision not in (None, window.revision):
        raise Stale(f"{window.author} has counted window {number} meanwhile. Look at it afresh.")
    key = {"audit_id": audit_id, "number": number, "revision": window.revision + 1}
    connection.execute(audit_counts.insert().values(author=author, decided_s=time.time(), **key, **said))
    return read_window(connection, audit_id, number)
