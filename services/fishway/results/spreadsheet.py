"""CSV that Excel opens rightly: UTF-8 with a byte order mark, and text that stays text."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

FORMULA_STARTS = frozenset("=+-@\t\r")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(
            [f"'{cell}" if isinstance(cell, str) and cell[:1] in FORMULA_STARTS else cell for cell in row]
            for row in rows
        )
