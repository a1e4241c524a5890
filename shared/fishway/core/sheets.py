"""The one reader of tables as people save them: CSV or xlsx, with whatever stands above and below the data."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path

from fishway.core.errors import UsageError

MAX_MEGABYTES = 200  # of a CSV file, or of a workbook once unpacked
HEADER_WITHIN_ROWS = 50
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")
FILE_TITLES = {
    *(kind + part for kind in ("file", "clip", "video", "videofile", "source") for part in ("", "name", "id", "path")),
    *("path", "sourcefile", "videoclip", "movie", "文件", "文件名", "视频", "视频文件", "视频名称"),
}
CAMERA_TITLES = {"camera", "cam", "cameraname", "cameraid", "channel", "摄像头", "相机", "通道"}


@dataclass(frozen=True, slots=True)
class Row:
    line: int  # as an editor or a spreadsheet numbers it
    cells: Sequence[str]
    swallows_rows: bool = False

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True, slots=True)
class Sheet:
    """`meanings` has one entry a cell of the header: a key of the reader's synonyms, or None."""

    path: Path
    above: Sequence[Row]
    header: Row
    meanings: Sequence[str | None]
    rows: Sequence[Row]

    def column(self, meaning: str) -> int | None:
        found = [column for column, each in enumerate(self.meanings) if each == meaning]
        if len({tuple(row.cell(column) for row in self.rows) for column in found}) > 1:
            titles = " and ".join(repr(self.header.cells[column]) for column in found)
            raise self.fault(self.header, f"the columns {titles} each seem to hold the {meaning}. Keep one of them.")
        return found[0] if found else None

    def fault(self, row: Row, cause_and_remedy: str) -> UsageError:
        return UsageError(f"{self.path}, line {row.line}: {cause_and_remedy}")

    @contextmanager
    def reading(self, row: Row) -> Iterator[None]:
        """Gives the ValueError of a cell that cannot be read its file and line."""
        try:
            yield
        except ValueError as error:
            raise self.fault(row, str(error)) from error


def words(text: str) -> list[str]:
    """The words of a title or a name, whatever their case and the marks between them."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return re.findall(r"[^\W_]+|[#↑↓]", spaced.casefold())


def folded(text: str) -> str:
    """The same for `Brown trout`, `brown_trout` and `BrownTrout`."""
    return "".join(words(text))


def title_meanings(titles: Sequence[str], synonyms: Mapping[str, Collection[str]]) -> list[str | None]:
    """Each title is tried whole, then without a remark in brackets."""
    meaning_of = {title: meaning for meaning, known in synonyms.items() for title in known}
    bare = (re.sub(r"[(\[].*[)\]]", "", unicodedata.normalize("NFKC", title)) for title in titles)
    return [meaning_of.get(folded(a)) or meaning_of.get(folded(b)) for a, b in zip(titles, bare, strict=True)]


def read_sheet(
    path: Path, synonyms: Mapping[str, Collection[str]], is_header: Callable[[set[str]], bool], wanted: str
) -> Sheet:
    """The table in a file. `synonyms` lists the folded titles of each meaning; `wanted` says what `is_header` asks."""
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise UsageError(f"{path} is in a format that fishway does not read. Save it as .xlsx or as CSV UTF-8.")
    is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    try:
        _check_size(path, path.stat().st_size)
        grids = _worksheets(path) if is_workbook else _splittings(path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Give the path of a CSV or xlsx file.") from error
    sheets = {name: sheet for name, rows in grids.items() if (sheet := _table(path, rows, synonyms, is_header))}
    if not sheets:
        raise UsageError(
            f"{path} has no header that fits in its first {HEADER_WITHIN_ROWS} rows. Name {wanted} in one."
        )
    filled = [name for name, sheet in sheets.items() if sheet.rows]
    if is_workbook and len(filled) > 1:
        raise UsageError(f"{path} has a table on each of the sheets {', '.join(filled)}. Save the one you mean as CSV.")
    sheet = max(sheets.values(), key=lambda sheet: (bool(sheet.rows), _header_rank(sheet.meanings)))
    for row in sheet.rows:
        if row.swallows_rows:
            raise UsageError(
                f"{path}, line {row.line}: a quotation mark opens a cell that runs over the rows below. "
                "Remove the mark, or close it on the same line."
            )
    return sheet


def _table(
    path: Path, rows: list[Row], synonyms: Mapping[str, Collection[str]], is_header: Callable[[set[str]], bool]
) -> Sheet | None:
    candidates = {}
    for index, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
        meanings = title_meanings(row.cells, synonyms)
        if is_header(set(filter(None, meanings))):
            candidates[index] = meanings
    if not candidates:
        return None
    # A title row such as "Date:, 2024-05-01" can pass for a header, but the true one says more.
    index = max(candidates, key=lambda index: _header_rank(candidates[index]))
    header = rows[index]
    # Each printed page repeats the header, and a lone cell without a word is a ruled line.
    body = [row for row in rows[index + 1 :] if row.cells != header.cells and (row.cells[1:] or words(row.cells[0]))]
    while body and len(header.cells) > 1 and _is_footnote(body[-1]):
        body.pop()
    return Sheet(path, rows[:index], header, candidates[index], body)


def _header_rank(meanings: Sequence[str | None]) -> tuple[int, int]:
    return len(set(filter(None, meanings))), len(meanings)


def _is_footnote(row: Row) -> bool:
    text, *others = row.cells
    return not others and " " in text and not re.search(r"\.\w{2,4}$", text)


def _row(line: int, cells: Sequence[str], swallows_rows: bool = False) -> Row:
    """Without outer spaces, empty cells at the end, or the apostrophe that keeps a cell from being a formula."""
    texts = [cell.replace("\xa0", " ").strip(" \t\r\n\u3000\u200b\ufeff").removeprefix("'") for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return Row(line, texts, swallows_rows)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1_000_000:
        raise UsageError(f"{path} holds more than {MAX_MEGABYTES} MB, the limit for a table. Split it.")


def _splittings(path: Path) -> dict[str, list[Row]]:
    """The rows under each separator that the file could have. The header then shows which is right."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.') from error
    splittings = {}
    for separator in [each for each in ",;\t" if each in text] or [","]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows, line = [], 1
            for cells in reader:
                # A typed ditto or inch mark opens a cell, and the lines that follow in it look like rows.
                later_lines = [later for cell in cells for later in cell.split("\n")[1:]]
                swallows = any(later.count(separator) >= min(len(cells) - 1, 2) for later in later_lines)
                rows.append(_row(line, cells, swallows))
                line = reader.line_num + 1
            splittings[separator] = [row for row in rows if row.cells]
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num}: {error}. Look above for an unclosed quote.") from error
    return splittings


def _worksheets(path: Path) -> dict[str, list[Row]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions, which do not matter here
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook,
        ):
            grids = {}
            for worksheet in workbook.worksheets:
                if worksheet.sheet_state == "visible":
                    worksheet.reset_dimensions()  # some programs state them wrongly
                    lines = enumerate(worksheet.iter_rows(values_only=True), 1)
                    rows = (_row(line, [_typed_text(value) for value in values]) for line, values in lines)
                    grids[worksheet.title] = [row for row in rows if row.cells]
            return grids
    except UsageError:
        raise
    except Exception as error:  # a damaged workbook fails in the zip, XML or openpyxl layer, each in its own way
        raise UsageError(f"{path} cannot be opened as a workbook ({error}). Save it again as .xlsx.") from error


def _typed_text(value: object) -> str:
    """A workbook's value as a person would type it."""
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
