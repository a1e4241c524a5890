"""A report as one HTML file, which needs nothing else and runs no script."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from html import escape
from importlib.metadata import version
from itertools import accumulate

from fishway.results.audit.intervals import Interval
from fishway.results.audit.totals import Estimate, Result
from fishway.results.reports import plots, tables
from fishway.results.reports.cells import Period
from fishway.results.reports.glossary import GLOSSARY
from fishway.results.reports.reading import Report, Series
from fishway.results.reports.request import By, Figure
from fishway.results.reports.tables import ALL_SPECIES, UNDATED, Table, Value, counts_of, minutes

MOST_PLOTTED = 12  # species, of each camera
RUN_SHARES = (0.1, 0.5, 0.9)
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 70em; margin: 2em auto;
  padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #bbb }
div { overflow-x: auto; margin: 1em 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .7em; text-align: left; border-bottom: 1px solid #e4e4e4; white-space: nowrap }
th { white-space: normal; word-break: keep-all; vertical-align: bottom; border-color: #888 }
.number { text-align: right }
figure { margin: 1.2em 0; break-inside: avoid }
figcaption, dt { font-weight: 600 }
img { width: 100% }
@media print { body { font-size: 9pt } div { overflow: visible } }
"""


def as_html(report: Report, maker: str) -> str:
    title = escape("Fish counts: " + ", ".join(dict.fromkeys(series.site for series in report.series)))
    made = datetime.fromtimestamp(report.made_s, report.series[0].calendar.zone).isoformat(" ", "minutes")
    by, figure = report.request.by, report.request.wide_figure
    parts = [
        f'<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><meta name="generator" content="{maker}">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        f'<meta name="viewport" content="width=device-width"><title>{title}</title><style>{STYLE}</style>',
        f"<h1>{title}</h1><p>Made on {made} by fishway {version('fishway')}.</p>",
        f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in report.notes)}</ul>",
        *(part for series in report.series for part in _series(report, series)),
        *(part for result in report.audits for part in _audit(report, result)),
        f"<h2>Fish by {by}: {figure}</h2>{_table(tables.wide_table(report, by))}",
        "<h2>What the figures mean</h2><dl>",
        *(f"<dt>{escape(term)}</dt><dd>{escape(meaning)}</dd>" for term, meaning in GLOSSARY.items()),
        "</dl></html>\n",
    ]
    return "\n".join(parts)


def _series(report: Report, series: Series) -> Iterator[str]:
    yield f"<h2>{escape(series.site)}: {escape(series.camera)}</h2>"
    calendar, names = series.calendar, report.species(series.site)
    days, hours = ([each for each in series.periods[by] if each.span_s] for by in (By.DAY, By.HOUR))
    for season in series.periods[By.SEASON]:
        observed = f"Minutes observed: {minutes(season.observed_s):,}"
        if span_s := season.span_s:
            yield f"<h3>{calendar.day_of(span_s[0])} to {calendar.day_of(span_s[1] - 1)}</h3>"
            yield f"<p>{observed}, which is {season.observed_s / (span_s[1] - span_s[0]):.1%} of the time.</p>"
        else:
            yield f"<h3>Undated footage</h3><p>{observed}.</p>"
        yield _table(_totals(series, season, names, days if span_s else []))
        if estimates := series.estimates.get(span_s is not None):
            yield _table(_estimates(estimates.values()))
        if report.classes:
            rows = ([*kind, *counts_of(season.cell(kind))] for kind in report.kinds(series.site))
            yield _table(Table(["species", "length class", *tables.COUNTS], rows))
        if not span_s:
            continue
        fish = {name: sum(cell.corrected) for name in names if (cell := season.total(name)) and any(cell.corrected)}
        commonest = sorted(fish, key=lambda name: -fish[name])[:MOST_PLOTTED]
        for name in commonest if len(fish) <= 1 else [None, *commonest]:
            yield _figure(name or ALL_SPECIES, plots.run_plot(days, hours, calendar, name))
        if len(fish) > MOST_PLOTTED:
            yield f"<p>Only the {MOST_PLOTTED} commonest species are plotted.</p>"
        if water := report.water:
            for column, *means in zip(water.columns, *(water.means(day.span_s) for day in days), strict=True):
                yield _figure(column.title, plots.water_plot(days, calendar, means))


def _audit(report: Report, result: Result) -> Iterator[str]:
    audit = result.audit
    first, last = audit.days(report.calendar(audit.site))
    days = f"{first} to {last}" if first else UNDATED
    yield f"<h2>Audit {audit.id} of {escape(audit.site)}: {days}</h2>"
    yield f"<p>Windows counted by a person: {result.used}. Minutes in them: {minutes(result.watched_s):,}.</p>"
    for total in result.totals:
        yield f"<h3>{escape(' + '.join(total.cameras))}</h3><p>Minutes observed: {minutes(total.observed_s):,}.</p>"
        yield _table(_estimates(total.estimates))


def _totals(series: Series, season: Period, names: list[str], days: list[Period]) -> Table:
    header = ["species", *tables.COUNTS, *(f"{share:.0%} of up by" for share in RUN_SHARES if days)]
    rows = (
        [name or ALL_SPECIES, *counts_of(season.total(name)), *_run_dates(series, days, name)]
        for name in [*names, None]
    )
    return Table(header, rows)


def _estimates(estimates: Iterable[Estimate]) -> Table:
    header = ["species", *(f"estimated {figure} (95% interval)" for figure in Figure)]
    ordered = sorted(estimates, key=lambda each: each.species is None)
    return Table(
        header, ([each.species or ALL_SPECIES, *map(_interval, (each.up, each.down, each.net))] for each in ordered)
    )


def _run_dates(series: Series, days: list[Period], species: str | None) -> Iterator[Value]:
    so_far = list(accumulate(cell.figure(Figure.UP) if (cell := day.total(species)) else 0 for day in days))
    for share in RUN_SHARES if days else ():
        reached = (day.span_s for day, fish in zip(days, so_far, strict=True) if fish and fish >= share * so_far[-1])
        yield (span_s := next(reached, None)) and series.calendar.day_of(span_s[0])


def _interval(interval: Interval) -> str:
    return f"{interval.value:,} ({interval.low:,} to {interval.high:,})"


def _figure(caption: str, svg: bytes) -> str:
    image = f'<img alt="Plot of {escape(caption)}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'
    return f"<figure><figcaption>{escape(caption)}</figcaption>{image}</figure>"


def _table(table: Table) -> str:
    rows = list(table.rows)
    numeric = [any(isinstance(row[column], int | float) for row in rows) for column in range(len(table.header))]
    looks = [' class="number"' if is_numeric else "" for is_numeric in numeric]

    def line(tag: str, values: Sequence[Value]) -> str:
        cells = ("" if value is None else escape(str(value)) for value in values)
        return f"<tr>{''.join(f'<{tag}{look}>{cell}</{tag}>' for look, cell in zip(looks, cells, strict=True))}</tr>\n"

    header = line("th", table.header).replace("_", "_<wbr>")
    return f"<div><table><thead>{header}</thead><tbody>{''.join(line('td', row) for row in rows)}</tbody></table></div>"
