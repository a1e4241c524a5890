"""An audit's estimates by species and direction."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from sqlalchemy import Connection, select

from fishway.core.passages import Direction
from fishway.results.audit.frame import Period
from fishway.results.audit.intervals import Interval, Sample, Stratum
from fishway.results.audit.sampling import inclusion
from fishway.results.audit.store import Audit, Fish, Part, as_fish, list_windows, observed_s, read_audit
from fishway.results.ledger.audit_schema import audit_windows
from fishway.results.ledger.sites import read_sites

FEWEST_WINDOWS = 30  # the least for which the intervals have been measured
SAME_FOOTAGE_S = 1.0


@dataclass(frozen=True, slots=True)
class Estimate:
    species: str | None  # None for all of them together
    counted_up: int  # in the ledger at the draw, with its reviews
    counted_down: int
    up: Interval
    down: Interval
    net: Interval


@dataclass(frozen=True, slots=True)
class Total:
    cameras: tuple[str, ...]  # one camera, or those that make the site's total
    observed_s: float
    estimates: tuple[Estimate, ...]  # all species together, and then each


@dataclass(frozen=True, slots=True)
class Result:
    audit: Audit
    used: int  # the counted windows that the estimates rest on
    watched_s: float
    totals: tuple[Total, ...]  # only of the cameras that have enough windows counted
    notes: tuple[str, ...]  # to be shown with the totals


def audit_result(connection: Connection, audit_id: int) -> Result:
    return Findings(connection, read_audit(connection, audit_id)).result


class Findings:
    """Only an unbroken run of windows from the first is a random sample, so any after a gap wait."""

    def __init__(self, connection: Connection, audit: Audit) -> None:
        self.audit, (self._site,) = audit, read_sites(connection, audit.site)
        self._done = list(takewhile(lambda window: window.revision, list_windows(connection, audit.id)))
        query = select(audit_windows).filter_by(audit_id=audit.id).order_by("number").limit(len(self._done) + 1)
        rows = connection.execute(query).all()
        self._next_priority = rows[-1].priority if len(rows) > len(self._done) else 0.0
        self._used = [(row, own.fish) for row, own in zip(rows, self._done, strict=False) if own.fish is not None]
        self.is_ready = self._suffices(audit.parts)

    @property
    def result(self) -> Result:
        covered, added = {part.camera_id for part in self.audit.parts}, self._site.added
        groups = [[each] for each in self._site.cameras if each.id in covered]
        groups += [added] if len(added) > 1 and covered >= {each.id for each in added} else []
        totals, notes = [], []
        for group in groups:
            parts = [part for part in self.audit.parts if part.camera_id in {each.id for each in group}]
            names = tuple(each.camera.name for each in group)
            if self._suffices(parts):
                totals.append(Total(names, sum(part.observed_s for part in parts), self._estimates(parts)))
            else:
                notes.append(f"An estimate for {' + '.join(names)} needs {FEWEST_WINDOWS} of its windows, or all.")
        if notes and not self._next_priority:
            notes.append("This audit has no more windows. Draw another over a longer time.")
        watched_s = sum(row.end_s - row.start_s for row, _ in self._used)
        return Result(self.audit, len(self._used), watched_s, tuple(totals), (*notes, *self._notes()))

    def of_footage(self, connection: Connection, cameras: Collection[int], period: Period | None) -> list[Estimate]:
        """For those cameras in that period, or their undated footage. Empty unless the audit covers just that."""
        parts = [part for part in self.audit.parts if part.camera_id in cameras and bool(part.extent_s) == bool(period)]
        audited_s = {part.camera_id: part.observed_s for part in parts}
        for part in parts:
            if period and part.extent_s and not period[0] <= part.extent_s[0] <= part.extent_s[1] <= period[1] + 1e-3:
                return []
        if any(abs(observed_s(connection, each, period) - audited_s.get(each, 0)) > SAME_FOOTAGE_S for each in cameras):
            return []
        return list(self._estimates(parts)) if self._suffices(parts) else []

    def _suffices(self, parts: Sequence[Part]) -> bool:
        keys, population = _keys(parts), sum(part.empty.windows + part.busy.windows for part in parts)
        done = [window for window in self._done if (window.camera_id, window.unix_s is None) in keys]
        used = sum(window.fish is not None for window in done)
        return used >= FEWEST_WINDOWS or (used > 0 and len(done) == population)

    def _estimates(self, parts: Sequence[Part]) -> tuple[Estimate, ...]:
        keys = _keys(parts)
        used = [(row, fish) for row, fish in self._used if (row.camera_id, row.unix_s is None) in keys]
        seen, counted = [fish for _, fish in used], [as_fish(row.counted) for row, _ in used]
        whole = sum((Counter(as_fish(part.counted)) for part in parts), Counter[tuple[str, Direction]]())
        weights, kept, lengths_s = np.reshape(
            [(r.weight, r.keep_probability, r.end_s - r.start_s) for r, _ in used], (-1, 3)
        ).T
        # The counted windows stand in for the uncountable ones.
        chances = inclusion(weights, kept, self._next_priority) * len(self._used) / len(self._done)
        empty, busy = (Stratum(*np.sum([getattr(part, name) for part in parts], axis=0)) for name in ("empty", "busy"))
        sample = Sample.of(
            chances, lengths_s, np.array([sum(own.values()) for own in counted]), whole.total(), empty, busy
        )

        def estimate(species: str | None) -> Estimate:
            numbers, totals = [_number(whole, species, way) for way in Direction], []
            for way, number in zip(Direction, numbers, strict=True):
                own = (np.array([_number(fish, species, way) for fish in each], float) for each in (seen, counted))
                totals.append(sample.total(next(own), next(own), number))
            up, down = (total.whole() for total in totals)
            return Estimate(species, numbers[0], numbers[1], up, down, up.minus(down).whole())

        return tuple(map(estimate, [None, *sorted({species for fish in (whole, *seen) for species, _ in fish})]))

    def _notes(self) -> list[str]:
        notes = []
        if waiting := self.audit.done - len(self._done):
            notes.append(f"Counts of {waiting} later windows are unused until window {len(self._done) + 1} is counted.")
        if lost := [f"{window.number} ({window.uncountable})" for window in self._done if window.uncountable]:
            notes.append(
                f"{len(lost)} of {len(self._done)} windows could not be counted: {', '.join(lost)}. The estimates take "
                "them to be like the others, and may be wrong if they are not."
            )
        return notes


def _keys(parts: Sequence[Part]) -> set[tuple[int, bool]]:
    return {(part.camera_id, part.extent_s is None) for part in parts}


def _number(fish: Fish, species: str | None, direction: Direction) -> int:
    return sum(amount for (name, way), amount in fish.items() if way == direction and species in (None, name))
