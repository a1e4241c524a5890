"""Pictures or recordings in FOLDER/<label>/..., with a groups.csv that says which are of one fish or vessel."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fishway.core.counts import Failure
from fishway.core.errors import UsageError
from fishway.core.file_index import FileIndex, likeness
from fishway.core.file_kinds import FileKind
from fishway.core.passages import NOT_A_FISH, UNKNOWN_SPECIES
from fishway.core.pictures import PICTURES
from fishway.core.sheets import folded, read_sheet

GROUP_TABLES = ("groups.csv", "groups.xlsx")
TITLES = {
    "file": {"file", "filename", "filepath", "path", "image", "picture", "photo", "crop", "文件", "文件名", "图片"},
    "group": {"group", "groupid", "fish", "fishid", "individual", "passage", "passageid", "track", "组", "分组"},
}
NOT_A_FISH_NAMES = {folded(NOT_A_FISH), "notfish", "nofish", "nonfish", "非鱼", "不是鱼"}


class Example(NamedTuple):
    picture: Path
    label: str
    group: str | None = None  # the same for all views of one fish; None leaves it to be guessed


@dataclass(frozen=True, slots=True)
class LabelledFolder:
    examples: list[Example]
    files: list[Path]  # every picture and the table, taught or not
    notes: list[str]
    failures: list[Failure]


def read_folder(folder: Path, kind: FileKind = PICTURES) -> LabelledFolder:
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Give one that has a folder of {kind.noun}s for each label.")
    failures, notes = list[Failure](), list[str]()
    names = {path.relative_to(folder).as_posix(): path for path in kind.under(folder, failures)}
    table, groups = find_groups(folder, list(names), kind.noun, notes)
    labels = {name: _label(name) for name in names}
    examples = [Example(names[name], label, groups.get(name)) for name, label in labels.items() if label]
    if unnamed := len(names) - len(examples):
        notes.append(f"Files outside a label's folder, or in `{UNKNOWN_SPECIES}`, were left out: {unnamed}.")
    return LabelledFolder(examples, [*names.values(), *filter(None, [table])], notes, failures)


def find_groups(folder: Path, names: list[str], noun: str, notes: list[str]) -> tuple[Path | None, dict[str, str]]:
    """The folder's table, if it has one, and the group of each name that it lists."""
    table = next((path for path in sorted(folder.iterdir()) if path.name.lower() in GROUP_TABLES), None)
    return table, _read_groups(table, names, noun, notes) if table else {}


def _label(name: str) -> str | None:
    first, _, rest = name.partition("/")
    if not rest or folded(first) == UNKNOWN_SPECIES:
        return None
    if folded(first) in NOT_A_FISH_NAMES:
        return NOT_A_FISH
    # macOS stores accents apart from their letters, and a name that is not UTF-8 could not be stored in the model.
    return unicodedata.normalize("NFC", first.encode(errors="replace").decode())


def _read_groups(table: Path, names: list[str], noun: str, notes: list[str]) -> dict[str, str]:
    sheet = read_sheet(table, TITLES, lambda found: found >= TITLES.keys(), "the columns `file` and `group`")
    file_column, group_column = sheet.column("file"), sheet.column("group")
    index, groups, moved, strays = FileIndex(names), dict[str, str](), dict[str, str](), 0
    for row in sheet.rows:
        file, group = row.cell(file_column), row.cell(group_column)
        namesakes = index.closest(file)
        found = [name for name in namesakes if likeness(file, name).folders_agree]
        if len(found) > 1:  # a bare 1.jpg that every species has: another cell may name the folder
            found = [name for name in found if folded(name.partition("/")[0]) in map(folded, row.cells)] or found
        if len(found) > 1:
            raise sheet.fault(row, f"{file} could be {found[0]} or {found[1]}. Give its folder too.")
        if not found and len(namesakes) == 1 and group:  # moved to the right species since the table was made
            moved[namesakes[0]] = group
        elif not found:
            strays += 1
        elif group and groups.setdefault(found[0], group) != group:
            raise sheet.fault(row, f"{file} is in group {group} here, and in {groups[found[0]]} above. Keep one.")
    if strays and not (groups or moved):
        raise UsageError(f"{table} names none of the {noun}s beside it. Give each as <label>/<file>.")
    if strays:
        notes.append(f"Rows of {table} that name no {noun} in the folder were passed over: {strays}.")
    return moved | groups
