"""Reports: counts by hour, day or season, or a list of passages, as CSV, xlsx or one HTML file.

    request = Request(by=By.DAY, site=None, camera=None, first_day=None, last_day=None, total=False,
                      lengths_cm=(), wide_figure=Figure.NET, water=None, water_dates=None, day_starts=None)
    with ledger.database.reading() as connection:
        report = read_report(connection, request)       raises UsageError, whose message is for the user
    download = render(report, Form.XLSX)                .name, .media_type and .content, as bytes

The forms are CSV (long), WIDE (CSV with a column a species), XLSX and HTML. By.PASSAGE has only CSV and XLSX.
Render after the transaction has ended, since it may take seconds. One report serves all the `forms` it is read for, and
`report.notes` are sentences to show beside it. `water` is the path of a user's CSV or xlsx file; `parse_lengths` reads
class edges as a user types them. The choices are in fishway.results.reports.request.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fishway.results.reports.request import By, Figure, Form, Request, parse_lengths

if TYPE_CHECKING:
    from fishway.results.reports.forms import Download, render
    from fishway.results.reports.reading import Report, read_report

__all__ = ["By", "Download", "Figure", "Form", "Report", "Request", "parse_lengths", "read_report", "render"]
_HOMES = {"Download": "forms", "render": "forms", "Report": "reading", "read_report": "reading"}


def __getattr__(name: str) -> object:
    """Every command loads the choices, and must not wait for SQLAlchemy and numpy."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
