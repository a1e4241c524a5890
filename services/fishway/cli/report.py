"""`fishway report`."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import Config, Data
from fishway.cli.outputs import check_outputs, check_suffix
from fishway.core.errors import UsageError
from fishway.results.reports.request import By, Figure, Form, Request, parse_lengths
from fishway.results.tally_options import DateOrder

if TYPE_CHECKING:
    from fishway.results.ledger.service import Ledger
    from fishway.results.reports.reading import Report

SUFFIXES = {Form.CSV: (".csv",), Form.WIDE: (".csv",), Form.XLSX: (".xlsx",), Form.HTML: (".html", ".htm")}
MOST_SHOWN_ROWS = 100

Site = Annotated[str | None, typer.Option(metavar="NAME", help="Only this site.")]
Camera = Annotated[str | None, typer.Option(metavar="NAME", help="Only this camera.")]
FirstDay = Annotated[
    datetime | None, typer.Option("--from", formats=["%Y-%m-%d"], metavar="2025-05-01", help="The first count day.")
]
LastDay = Annotated[
    datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], metavar="2025-10-31", help="The last count day.")
]


def report(
    config: Config = None,
    data: Data = None,
    by: Annotated[By, typer.Option(case_sensitive=False, help="What a row covers.")] = By.DAY,
    csv: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write a row for each species.")] = None,
    wide: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write a column for each species.")] = None,
    xlsx: Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="Write a workbook with both.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write one page with plots.")] = None,
    site: Site = None,
    camera: Camera = None,
    first: FirstDay = None,
    last: LastDay = None,
    day_starts: Annotated[
        datetime | None, typer.Option(formats=["%H:%M"], metavar="06:00", help="When the count day starts.")
    ] = None,
    total: Annotated[bool, typer.Option("--total", help="Give each site's total in place of its cameras.")] = False,
    figure: Annotated[Figure, typer.Option(case_sensitive=False, help="What a species' column holds.")] = Figure.NET,
    lengths: Annotated[str, typer.Option(metavar="30,56", help="Count by length class, with these edges in cm.")] = "",
    water: Annotated[Path | None, typer.Option(metavar="FILE", help="Join a table of temperature or flow.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="Whether its 01/02/2024 has the day or month first.")] = None,
) -> None:
    """Write the counts by hour, day or season, or list the passages."""
    from fishway.cli import terminal
    from fishway.core.safe_files import write_whole
    from fishway.core.settings import Settings
    from fishway.results.reports.forms import is_report, render
    from fishway.results.reports.reading import read_report

    days = first and first.date(), last and last.date()
    request = Request(
        by,
        site,
        camera,
        *days,
        total,
        parse_lengths(lengths),
        figure,
        water,
        dates,
        day_starts.time() if day_starts else None,
    )
    files = {form: path for form, path in zip(Form, (csv, wide, xlsx, html), strict=True) if path}
    for form, path in files.items():
        request.check_form(form)
        check_suffix(f"--{form}", path, SUFFIXES[form])
    with existing_ledger(config, data) as ledger:
        check_outputs(files.values(), filter(None, [config, water]))
        for path in files.values():
            if path.is_file() and path.stat().st_size and not is_report(path):
                raise UsageError(f"{path} exists, and is not a report as fishway wrote it. Choose another name.")
        with ledger.database.reading() as connection:
            made = read_report(connection, request, Settings.load({}, config).sites, files)
    for form, path in files.items():
        write_whole(path.resolve(), render(made, form).content)
    _show(made, By.SEASON if files or by == By.PASSAGE else by)
    for line in [*made.notes, *(f"Wrote {path}" for path in files.values())]:
        terminal.say(line)
    if not files:
        terminal.say("--csv, --wide, --xlsx and --html write the whole report to a file.")


@contextmanager
def existing_ledger(config: Path | None, data: Path | None) -> Iterator["Ledger"]:
    """A mistyped folder is not made."""
    from fishway.cli.wiring import Wiring
    from fishway.core.choices import Service
    from fishway.core.settings import Settings
    from fishway.results.ledger.database import FILE_NAME

    settings = Settings.load({"data": data}, config)
    wiring, is_here = Wiring(settings), settings.database_url or (settings.data / FILE_NAME).exists()
    if settings.services.results:
        wiring.check(Service.RESULTS)
        if not is_here or wiring.ledger.survey(cameras=False) != wiring.results.survey(cameras=False):
            raise UsageError(
                "This command reads the ledger itself, and this is not the one that the results service has. "
                "Give it that service's --data or database_url, or use the page that the service serves."
            )
    if not is_here:
        raise UsageError(f"{settings.data} has no ledger. Run `fishway count` first, or give --data its folder.")
    with closing(wiring.ledger.database):
        yield wiring.ledger


def _show(made: "Report", by: By) -> None:
    from fishway.cli import terminal
    from fishway.results.reports.tables import WHEN, long_table

    table = long_table(made, by)
    rows = [dict(zip(table.header, row, strict=True)) for row in table.rows]
    if len(rows) > MOST_SHOWN_ROWS and by != By.SEASON:
        terminal.say(f"By {by} there are {len(rows):,} rows, so here is the season.")
        _show(made, By.SEASON)
        return
    words = [*(WHEN[by][-1:] if by != By.SEASON else []), "species", *["length_class"] * bool(made.classes), "basis"]
    numbers = ["up", "down", "net", "observed_minutes"]
    titles = [
        [name.removeprefix("observed_").replace("_", " ").capitalize() for name in own] for own in (words, numbers)
    ]
    for heading, own in groupby(rows, _heading):
        shown = (["" if row[name] is None else row[name] for name in words + numbers] for row in own)
        terminal.say(heading, stderr=False)
        terminal.show(terminal.table(titles[0], shown, titles[1]))


def _heading(row: Mapping[str, object]) -> str:
    days = dict.fromkeys(str(row[name]) for name in ("first_date", "last_date") if name in row)
    return f"{row['site']}, {row['camera']}{': ' if days else ''}{' to '.join(days)}"
