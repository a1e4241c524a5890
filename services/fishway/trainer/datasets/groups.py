"""Which pictures come from one recording or scene."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from fishway.core.errors import UsageError
from fishway.core.sheets import read_sheet
from fishway.trainer.datasets.folder import Folder
from fishway.trainer.species_folder import GROUP_TABLES, TITLES

COLUMNS = {"file": TITLES["file"], "group": TITLES["group"] | {"recording", "video", "scene"}}
ROBOFLOW_COPY = re.compile(r"(_(jpe?g|png|bmp))*\.rf\.\w+$")
FEWEST_SERIES, RUNS = 5, 10


def read_groups(folder: Folder, pictures: Sequence[Path], notes: list[str]) -> dict[Path, str]:
    tables = folder.named(*GROUP_TABLES)
    given = {picture: group for table in reversed(tables) for picture, group in _given(folder, table).items()}
    others = [picture for picture in pictures if picture not in given]
    if tables and others:
        notes.append(f"Pictures that {tables[0]} gives no group were grouped by their names: {len(others)}.")
    return given | _guessed(folder, others)


def _given(folder: Folder, table: Path) -> dict[Path, str]:
    sheet = read_sheet(table, COLUMNS, lambda found: found >= COLUMNS.keys(), "the columns `file` and `group`")
    titled = [column for column, title in enumerate(sheet.header.cells) if title.lower() == "group"]
    file_column, group_column = sheet.column("file"), titled[0] if titled else sheet.column("group")
    groups: dict[Path, str] = {}
    for row in sheet.rows:
        file, group = row.cell(file_column), row.cell(group_column)
        found = folder.meant_by(file, folder.folders(table))
        if len(found) > 1:
            raise sheet.fault(row, f"{file} could be {found[0]} or {found[1]}. Give its folder too.")
        if found and group and groups.setdefault(found[0], group) != group:
            raise sheet.fault(row, f"{file} is in group {group} here, and in {groups[found[0]]} above. Keep one.")
    if sheet.rows and not groups:
        raise UsageError(f"{table} names none of the pictures under {folder.root}. Mend its `file` column.")
    return groups


def _guessed(folder: Folder, pictures: Sequence[Path]) -> dict[Path, str]:
    """weir_0005.jpg and weir_0010.jpg are frames of one recording.

    Where few names are shared, they are a camera's, as in IMG_0412.jpg, and runs of neighbours stay together.
    """
    series: dict[str, dict[int, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for picture in pictures:
        stem = ROBOFLOW_COPY.sub("", folder.stem(picture))
        name = stem.rstrip("0123456789")
        series["/".join([*folder.folders(picture), name])][int(stem[len(name) :][-18:] or 0)].append(picture)
    longest = len(pictures) if len(series) >= FEWEST_SERIES else math.ceil(len(pictures) / RUNS)
    return {
        picture: f"{name}#{position // longest}"
        for name, numbered in series.items()
        for position, number in enumerate(sorted(numbered))
        for picture in numbered[number]
    }
