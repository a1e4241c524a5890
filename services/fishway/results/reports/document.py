"""A report as one HTML file, which needs nothing else and runs no script."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from datetime import datetime
from html import escape
from importlib.metadata import version
from itertools import accumulate

from fishway.results.audit.intervals import Interval
from fishway.results.reports import plots, tables
from fishway.results.reports.cells import Period
from fishway.results.reports.glossary import GLOSSARY
from fishway.results.reports.reading import Report, Series
from fishway.results.reports.request import By, Figure
from fishway.results.reports.tables import ALL_SPECIES, Table, Value, counts_of, minutes

MOST_PLOTTED = 12  # species, of each camera
RUN_SHARES = (0.1, 0.5, 0.9)
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 70em; margin: 2em auto;
  padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #bbb }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .7em; text-align: left; border-bottom: 1px solid #e4e4e4; white-space: nowrap }
th { white-space: normal; vertical-align: bottom; border-color: #888 }
.number { text-align: right }
figure { margin: 1.2em 0; break-inside: avoid }
figcaption, dt { font-weight: 600 }
img { width: 100% }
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
        *(["<h2>Audits</h2>", _table(tables.audit_table(report))] if report.audits else []),
        *([f"<h2>Length classes</h2>{_table(tables.long_table(report, By.SEASON))}"] if report.classes else []),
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
        observed = f"{minutes(season.observed_s):,} minutes observed"
        if season.span_s is None:
            yield f"<h3>Undated footage</h3><p>{observed}.</p>{_table(_totals(series, season, names, []))}"
            continue
        start_s, end_s = season.span_s
        yield f"<h3>{calendar.day_of(start_s)} to {calendar.day_of(end_s - 1)}</h3>"
        yield f"<p>{observed}, {season.observed_s / (end_s - start_s):.1%} of the time.</p>"
        yield _table(_totals(series, season, names, days))
        fish = {name: sum(cell.corrected) for name in names if (cell := season.total(name)) and any(cell.corrected)}
        commonest = sorted(fish, key=lambda name: -fish[name])[:MOST_PLOTTED]
        for name in commonest if len(fish) == 1 else [None, *commonest]:
            yield _figure(name or ALL_SPECIES, plots.run_plot(days, hours, calendar, name))
        if len(fish) > MOST_PLOTTED:
            yield f"<p>Only the {MOST_PLOTTED} commonest species are plotted.</p>"
        if water := report.water:
            for column, *means in zip(water.columns, *(water.means(day.span_s) for day in days), strict=True):
                yield _figure(column.title, plots.water_plot(days, calendar, means))


def _totals(series: Series, season: Period, names: list[str], days: list[Period]) -> Table:
    estimates = series.estimates.get(season.span_s is not None, {})
    header = ["species", *tables.COUNTS, *(f"estimated {figure} (95%)" for figure in Figure if estimates)]
    header += [f"{share:.0%} of up by" for share in RUN_SHARES if days]
    rows = []
    for name in [*names, None]:
        estimate = estimates.get(name)
        estimated = [_interval(getattr(estimate, figure)) if estimate else None for figure in Figure if estimates]
        rows.append([name or ALL_SPECIES, *counts_of(season.total(name)), *estimated, *_run_dates(series, days, name)])
    return Table(header, rows)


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
