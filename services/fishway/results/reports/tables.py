"""A report's tables. None is a blank cell."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import groupby
from typing import NamedTuple

from fishway.core.calendars import floor_quarter
from fishway.results.audit.totals import Estimate
from fishway.results.reports.cells import Cell, Kind, Period
from fishway.results.reports.passage_list import Listed
from fishway.results.reports.reading import Report, Series
from fishway.results.reports.request import By, Figure

UNDATED, NOT_OBSERVED, ESTIMATED, ALL_SPECIES = "undated", "not observed", "estimated", "all species"
WHEN = {By.HOUR: ["date", "time"], By.DAY: ["date"], By.SEASON: ["first_date", "last_date"]}
OBSERVED = ["observed_minutes", "period_minutes"]
COUNTS = ["up", "down", "net", "basis"]
DETAILS = ["machine_up", "machine_down", "reviewed_up", "reviewed_down"]
ENDS = ("", "_low", "_high")
ESTIMATES = [f"{ESTIMATED}_{figure}{end}" for figure in Figure for end in ENDS]

Value = str | int | float | date | None


class Table(NamedTuple):
    header: list[str]
    rows: Iterable[Sequence[Value]]


def main_table(report: Report) -> Table:
    return passage_table(report) if report.request.by == By.PASSAGE else long_table(report, report.request.by)


def long_table(report: Report, by: By) -> Table:
    """A row for each camera, period and kind of fish, so that every fish is in one row."""
    kinds = {series.site: report.kinds(series.site) for series in report.series}
    has_estimates = _has_estimates(report, by)

    def rows() -> Iterator[list[Value]]:
        for series, period, place, observed, water in _periods(report, by):
            for kind in kinds[series.site]:
                cell = period.cell(kind)
                details = [*cell.machine, *cell.reviewed] if cell else [None] * len(DETAILS)
                estimates = _estimated(series, period, kind, Figure) if has_estimates else []
                yield [*place, *filter(None, kind), *counts_of(cell), *observed, *details, *estimates, *water]

    header = [*WHEN[by], "site", "camera", "species", *["length_class"] * bool(report.classes), *COUNTS, *OBSERVED]
    return Table(_distinct([*header, *DETAILS, *ESTIMATES * has_estimates], _water_titles(report)), rows())


def wide_table(report: Report, by: By) -> Table:
    """A row for each camera and period, with a column for each kind of fish and the water last."""
    kinds, figure, has_estimates = report.kinds(), report.request.wide_figure, _has_estimates(report, by)

    def rows() -> Iterator[list[Value]]:
        for series, period, place, observed, water in _periods(report, by):
            figures = [cell.figure(figure) if cell else None for cell in map(period.cell, kinds)]
            estimates = [each for kind in kinds * has_estimates for each in _estimated(series, period, kind, [figure])]
            yield [*place, *observed, figure.value, counts_of(period.total())[-1], *figures, *estimates, *water]

    names = [", ".join(filter(None, kind)) for kind in kinds]
    names += [f"{name} {ESTIMATED}{end}" for name in names * has_estimates for end in ENDS]
    header = [*WHEN[by], "site", "camera", *OBSERVED, "figure", "basis"]
    return Table(_distinct(header, [*names, *_water_titles(report)]), rows())


def passage_table(report: Report) -> Table:
    classes, water = report.classes, report.water

    def rows() -> Iterator[list[Value]]:
        for series in report.series:
            calendar = series.calendar
            for quarter_s, own in groupby(series.passages, _quarter_s):  # whose fish share a day and an hour
                day, hour_s = None, None
                if quarter_s is not None:
                    hours_s = calendar.hour_edges(quarter_s)
                    day, hour_s = calendar.day_of(quarter_s), (next(hours_s), next(hours_s)) if water else None
                means = water.means(hour_s) if water else []
                for listed in own:
                    moment = None if listed.unix_s is None else datetime.fromtimestamp(listed.unix_s, calendar.zone)
                    when = day or UNDATED, moment and moment.isoformat(timespec="milliseconds")
                    yield [
                        *when,
                        series.site,
                        *listed[1:],
                        *([classes.of(listed.length_cm)] if classes else []),
                        *means,
                    ]

    header = [*WHEN[By.HOUR], "site", *Listed._fields[1:], *["length_class"] * bool(classes)]
    return Table(_distinct(header, _water_titles(report)), rows())


def audit_table(report: Report) -> Table:
    """Each audit over its own footage, which may be more or less than the report's."""

    def rows() -> Iterator[list[Value]]:
        for result in report.audits:
            audit = result.audit
            for total in result.totals:
                covered = [audit.id, *audit.days(report.calendar(audit.site)), audit.site, " + ".join(total.cameras)]
                for each in total.estimates:
                    numbers = each.counted_up, each.counted_down, *_ends(each, Figure)
                    yield [*covered, each.species or ALL_SPECIES, minutes(total.observed_s), result.used, *numbers]

    header = ["audit", *WHEN[By.SEASON], "site", "camera", "species", OBSERVED[0], "windows"]
    return Table([*header, "counted_up", "counted_down", *ESTIMATES], rows())


def counts_of(cell: Cell | None) -> list[Value]:
    return [*map(cell.figure, Figure), cell.basis] if cell else [None, None, None, NOT_OBSERVED]


def minutes(seconds: float) -> float:
    """Any time at all is more than 0, and whole minutes have no decimals."""
    rounded = max(round(seconds / 60, 2), 0.01) if seconds else 0.0
    return int(rounded) if rounded.is_integer() else rounded


def _periods(report: Report, by: By) -> Iterator[tuple[Series, Period, list[Value], list[Value], list[float | None]]]:
    for series in report.series:
        calendar = series.calendar
        for period in series.periods[by]:
            when: list[Value] = [UNDATED, UNDATED if by == By.SEASON else None]
            if span_s := period.span_s:
                moment = datetime.fromtimestamp(span_s[0], calendar.zone).isoformat()
                when = [calendar.day_of(span_s[0]), calendar.day_of(span_s[1] - 1) if by == By.SEASON else moment]
            observed: list[Value] = [minutes(period.observed_s), span_s and minutes(span_s[1] - span_s[0])]
            water = report.water.means(span_s) if report.water else []
            yield series, period, [*when[: len(WHEN[by])], series.site, series.camera], observed, water


def _quarter_s(listed: Listed) -> int | None:
    return None if listed.unix_s is None else floor_quarter(listed.unix_s)


def _has_estimates(report: Report, by: By) -> bool:
    """A sample is too thin for a day, and its counts have no lengths."""
    return by == By.SEASON and not report.classes and any(series.estimates for series in report.series)


def _estimated(series: Series, period: Period, kind: Kind, figures: Iterable[Figure]) -> list[Value]:
    return _ends(series.estimates.get(period.span_s is not None, {}).get(kind.species), figures)


def _ends(estimate: Estimate | None, figures: Iterable[Figure]) -> list[Value]:
    return [end for figure in figures for end in (getattr(estimate, figure) if estimate else [None] * len(ENDS))]


def _water_titles(report: Report) -> list[str]:
    return [column.title for column in report.water.columns] if report.water else []


def _distinct(ours: list[str], theirs: list[str]) -> list[str]:
    """A user's name that is taken gets a number, so that a script finds each column by its title."""
    titles = dict.fromkeys(ours)
    for title in theirs:
        names = (title if number == 1 else f"{title} ({number})" for number in range(1, len(titles) + 2))
        titles[next(name for name in names if name not in titles)] = None
    return list(titles)
