"""A report as an xlsx workbook."""

from io import BytesIO
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from fishway.core.errors import UsageError
from fishway.results.reports import tables
from fishway.results.reports.glossary import GLOSSARY
from fishway.results.reports.reading import Report
from fishway.results.reports.request import By
from fishway.results.reports.tables import Table, Value

MOST_ROWS = 1_048_575  # Excel's limit, without the header
WIDTHS = {"time": 30, "species": 24, "length_class": 22, "basis": 16, "passage_id": 20, "term": 28, "meaning": 110}


def as_workbook(report: Report, maker: str) -> bytes:
    by = report.request.by
    rows = sum(
        len(each.passages) + len(each.periods.get(by, ())) * len(report.kinds(each.site)) for each in report.series
    )
    if rows > MOST_ROWS:
        raise UsageError(f"The report has {rows:,} rows, more than a sheet holds. Give --from and --to, or --csv.")
    sheets = {f"By {by}": tables.main_table(report)}
    if by != By.PASSAGE:
        sheets["Wide"] = tables.wide_table(report, by)
    if by != By.SEASON:
        sheets["Season"] = tables.long_table(report, By.SEASON)
    if report.audits:
        sheets["Audits"] = tables.audit_table(report)
    sheets["Notes"] = Table(["term", "meaning"], [*(("note", note) for note in report.notes), *GLOSSARY.items()])
    workbook, file = Workbook(write_only=True), BytesIO()
    workbook.properties.creator = maker
    for title, table in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.freeze_panes = "A2"
        for column, name in enumerate(table.header, 1):
            sheet.column_dimensions[get_column_letter(column)].width = WIDTHS.get(name, max(len(name) + 3, 12))
        sheet.append([_text(sheet, name, Font(bold=True)) for name in table.header])
        for row in table.rows:
            sheet.append([_cell(sheet, value) for value in row])
    workbook.save(file)
    return file.getvalue()


def _cell(sheet: Any, value: Value) -> object:
    return _text(sheet, value) if isinstance(value, str) and not value.isalnum() else value


def _text(sheet: Any, text: str, font: Font | None = None) -> object:
    """Never a formula or an error value, whatever it begins with."""
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
    cell.data_type = "s"
    if font:
        cell.font = font
    return cell
