"""A report as a file."""

import re
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fishway.results.reports import tables
from fishway.results.reports.reading import Report
from fishway.results.reports.request import Form
from fishway.results.spreadsheet import write_rows

MAKER = "fishway report"
CSV_TYPE = "text/csv; charset=utf-8"
FILES = {  # how the name ends, and the media type
    Form.CSV: (".csv", CSV_TYPE),
    Form.WIDE: ("-wide.csv", CSV_TYPE),
    Form.XLSX: (".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    Form.HTML: (".html", "text/html; charset=utf-8"),
}
_OPENING = re.compile(rf'(date|first_date),(time,|last_date,)?site,camera,|<!DOCTYPE html>.*?"{MAKER}"', re.DOTALL)


class Download(NamedTuple):
    name: str
    media_type: str
    content: bytes


def render(report: Report, form: Form) -> Download:
    report.request.check_form(form)
    if form == Form.XLSX:
        from fishway.results.reports.workbook import as_workbook

        content = as_workbook(report, MAKER)
    elif form == Form.HTML:
        from fishway.results.reports.document import as_html

        content = as_html(report, MAKER).encode(errors="backslashreplace")
    else:
        table = tables.wide_table(report, report.request.by) if form == Form.WIDE else tables.main_table(report)
        with tempfile.TemporaryDirectory() as folder:
            write_rows(path := Path(folder) / "report.csv", *table)
            content = path.read_bytes()
    ending, media_type = FILES[form]
    return Download(f"fishway-by-{report.request.by}{ending}", media_type, content)


def is_report(path: Path) -> bool:
    """Whether a file is an earlier report, which a new one may replace."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as archive:
        facts = archive.read("docProps/core.xml").decode(errors="replace")
        return f">{MAKER}<" in facts and "lastModifiedBy" not in facts  # a spreadsheet notes who saved it
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        opening = file.read(1000)
    return bool(_OPENING.match(opening) and re.search(f"{MAKER}|observed_minutes|machine_species", opening))
