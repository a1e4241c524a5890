"""The passages file: one row a passage."""

from collections.abc import Iterable
from datetime import datetime, tzinfo
from pathlib import Path

from fishway.core.counts import Count
from fishway.results.spreadsheet import write_rows

COLUMNS = (
    *("passage_id", "camera", "source", "offset_s", "time", "direction", "species", "confidence", "length_px"),
    *("species_confidence", "length_cm"),
)


def is_passages_file(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(len(COLUMNS[0])) == COLUMNS[0]


def write_passages(path: Path, counts: Iterable[Count], zone: tzinfo) -> None:
    rows = (
        (
            passage.passage_id,
            count.camera,
            count.source,
            passage.offset_s,
            "" if passage.unix_s is None else _iso(passage.unix_s, zone),
            passage.direction.value,
            passage.species,
            round(passage.confidence, 3),
            round(passage.length_px, 1),
            "" if passage.species_confidence is None else round(passage.species_confidence, 3),
            round(passage.length_share * count.width_cm, 1) if passage.length_share and count.width_cm else "",
        )
        for count in counts
        for passage in sorted(count.fish, key=lambda passage: passage.offset_s)
    )
    write_rows(path, COLUMNS, rows)


def _iso(unix_s: float, zone: tzinfo) -> str:
    return datetime.fromtimestamp(unix_s, zone).isoformat(timespec="milliseconds")
