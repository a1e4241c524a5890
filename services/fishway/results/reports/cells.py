"""The counts of one camera, or of a site's total, in each period."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, select

from fishway.core.passages import NOT_A_FISH, Direction
from fishway.results.ledger.counts import Figures, count_intervals, count_undated
from fishway.results.ledger.schema import COUNTED, passages
from fishway.results.ledger.tallies import DECIDING_COLUMNS, FIGURES, figures_of
from fishway.results.reports.lengths import LengthClasses, length_cm
from fishway.results.reports.request import By, Figure

MACHINE, REVIEWED, PARTLY_REVIEWED = "machine", "reviewed", "partly reviewed"


class Kind(NamedTuple):
    species: str
    length_class: str | None = None


@dataclass(slots=True)
class Cell:
    """One kind of fish in one period. Each list is up and down."""

    machine: list[int] = field(default_factory=lambda: [0, 0])
    corrected: list[int] = field(default_factory=lambda: [0, 0])
    reviewed: list[int] = field(default_factory=lambda: [0, 0])
    was_looked_at: bool = False  # a person has decided some fish here, perhaps by taking it away

    @classmethod
    def sum(cls, cells: Iterable["Cell"]) -> "Cell":
        total = cls()
        for cell in cells:
            up, down = zip(cell.machine, cell.corrected, cell.reviewed, strict=True)
            total.add(Direction.UP, up)
            total.add(Direction.DOWN, down)
            total.was_looked_at |= cell.was_looked_at
        return total

    def add(self, direction: str, amounts: Iterable[int]) -> None:
        way, (machine, corrected, reviewed) = direction == Direction.DOWN, amounts
        self.machine[way] += machine
        self.corrected[way] += corrected
        self.reviewed[way] += reviewed

    def figure(self, figure: Figure) -> int:
        up, down = self.corrected
        return up if figure == Figure.UP else down if figure == Figure.DOWN else up - down

    @property
    def basis(self) -> str:
        if not (self.was_looked_at or any(self.reviewed)):
            return MACHINE
        return REVIEWED if self.reviewed == self.corrected else PARTLY_REVIEWED


@dataclass(slots=True)
class Period:
    span_s: tuple[int, int] | None  # None for undated footage
    observed_s: float
    cells: defaultdict[Kind, Cell] = field(default_factory=lambda: defaultdict(Cell))

    def cell(self, kind: Kind) -> Cell | None:
        """None where nothing was watched, since that is not zero fish."""
        return self.cells.get(kind) or (Cell() if self.observed_s else None)

    def total(self, species: str | None = None) -> Cell | None:
        own = [cell for kind, cell in self.cells.items() if species in (None, kind.species)]
        return Cell.sum(own) if own or self.observed_s else None


def read_periods(
    connection: Connection,
    cameras: Collection[int],
    edges_s: Mapping[By, Sequence[Sequence[int]]],
    classes: LengthClasses | None,
    widths_cm: Mapping[int, float],
) -> dict[By, list[Period]]:
    """`edges_s` has runs of edges. Each list is in order of time, and ends with the undated footage if there is any."""

    def period(span_s: tuple[int, int] | None, observed_s: float, figures: Iterable[Figures]) -> Period:
        made = Period(span_s, observed_s)
        for species, direction, *amounts in () if classes else figures:  # the ledger's sums have no lengths
            made.cells[Kind(species)].add(direction, amounts)
        return made

    counts = {
        by: [each for run in runs for each in count_intervals(connection, cameras, run)] for by, runs in edges_s.items()
    }
    dated = {
        by: [period((int(each.start_s), int(each.end_s)), each.observed_s, each.figures) for each in own]
        for by, own in counts.items()
    }
    ends_s = {by: [count.end_s for count in own] for by, own in counts.items()}
    undated = period(None, *count_undated(connection, cameras))

    def holding(unix_s: float) -> Iterator[Period]:
        for by, own in counts.items():
            if (index := bisect_right(ends_s[by], unix_s)) < len(own) and own[index].start_s <= unix_s:
                yield dated[by][index]

    columns = passages.c["unix_s", "camera_id", "length_share", "model_species", *DECIDING_COLUMNS]
    query = select(*columns).where(passages.c.camera_id.in_(cameras))
    for row in connection.execute(query if classes else query.where(passages.c.is_reviewed)).mappings():
        length = classes.of(length_cm(row["length_share"], widths_cm.get(row["camera_id"]))) if classes else None
        for each in [undated] if row["unix_s"] is None else holding(row["unix_s"]):
            for figure, species, direction in figures_of(row) if classes else ():
                getattr(each.cells[Kind(species, length)], FIGURES[figure])[direction == Direction.DOWN] += 1
            unreviewed = row["model_species"] or row["species"]
            if row["is_reviewed"] and row["standing"] == COUNTED and unreviewed != NOT_A_FISH:
                each.cells[Kind(unreviewed, length)].was_looked_at = True
    return {by: [*own, undated] if undated.observed_s or undated.cells else own for by, own in dated.items()}
