"""Reading all that a report needs from the ledger, at one moment."""

import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from fishway.core.calendars import Calendar
from fishway.core.errors import UsageError
from fishway.core.passages import UNKNOWN_SPECIES
from fishway.core.sites import SiteSettings
from fishway.results.audit.scope import check_days, choose_cameras, choose_sites, only_site
from fishway.results.audit.store import list_audits
from fishway.results.audit.totals import Estimate, Findings, Result
from fishway.results.ledger.database import allow_long_reading
from fishway.results.ledger.setups import widths_cm
from fishway.results.ledger.sites import Site, SiteCamera
from fishway.results.reports import periods
from fishway.results.reports.cells import Kind, Period, read_periods
from fishway.results.reports.lengths import LengthClasses
from fishway.results.reports.passage_list import Listed, read_passages
from fishway.results.reports.request import By, Form, Request
from fishway.results.reports.water import Water, read_water


@dataclass(frozen=True, slots=True)
class Series:
    """One camera's counts, or a site's total."""

    site: str
    camera: str
    calendar: Calendar
    periods: Mapping[By, list[Period]]  # by day, season and, if needed, hour. Each ends with any undated footage
    estimates: Mapping[bool, Mapping[str | None, Estimate]]  # of the season, and under False of the undated footage
    passages: list[Listed]  # only if they are asked for


@dataclass(slots=True)
class Report:
    request: Request
    made_s: float
    water: Water | None
    classes: LengthClasses | None
    series: list[Series] = field(default_factory=list)
    audits: list[Result] = field(default_factory=list)  # those with estimates, whatever time they cover
    notes: list[str] = field(default_factory=list)

    def species(self, site: str | None = None) -> list[str]:
        """By name, and `unknown` last even if there was none."""
        own = [series for series in self.series if site in (None, series.site)]
        names = {kind.species for series in own for period in series.periods[By.SEASON] for kind in period.cells}
        names |= {name for series in own for each in series.estimates.values() for name in each if name}
        return [*sorted(names - {UNKNOWN_SPECIES}, key=lambda name: (name.casefold(), name)), UNKNOWN_SPECIES]

    def calendar(self, site: str) -> Calendar:
        return next(series.calendar for series in self.series if series.site == site)

    def kinds(self, site: str | None = None) -> list[Kind]:
        lengths = self.classes.names if self.classes else [None]
        return [Kind(species, length) for species in self.species(site) for length in lengths]


def read_report(
    connection: Connection,
    request: Request,
    settings: Mapping[str, SiteSettings] | None = None,
    forms: Collection[Form] = tuple(Form),
) -> Report:
    """It can be rendered in those `forms`. `settings` outrank what the ledger knows of those sites, for it alone."""
    check_days(request.first_day, request.last_day)
    allow_long_reading(connection)
    stored, water = choose_sites(connection, request.site, request.camera), None
    sites = [_as_asked(site, (settings or {}).get(site.name), request) for site in stored]
    if request.water:  # the readings are one place's
        water = read_water(request.water, only_site(sites).calendar, request.water_dates)
    report = Report(request, time.time(), water, LengthClasses(request.lengths_cm) if request.lengths_cm else None)
    needs_hours = request.by == By.HOUR or Form.HTML in forms  # they take most of the time
    for site in sites:
        _add_site(connection, report, site, [By.HOUR, By.DAY] if needs_hours else [By.DAY])
    if water:
        report.notes += water.notes_on(each.span_s for series in report.series for each in series.periods[By.DAY])
    return report


def _as_asked(site: Site, settings: SiteSettings | None, request: Request) -> Site:
    if settings:
        cameras = tuple(replace(each, in_total=each.camera.name in settings.added_cameras) for each in site.cameras)
        site = Site(site.name, Calendar(settings.timezone or site.calendar.zone, settings.day_starts), cameras)
        if not site.added:
            raise UsageError(f"The ledger has none of the cameras that make {site.name}'s total. Correct total_of.")
    return replace(site, calendar=Calendar(site.calendar.zone, request.day_starts or site.calendar.day_starts))


def _add_site(connection: Connection, report: Report, site: Site, units: list[By]) -> None:
    request, calendar, widths = report.request, site.calendar, widths_cm(connection)
    cameras = site.added if request.total else choose_cameras(site, request.camera)
    stretches = periods.stretches(connection, [each.id for each in cameras], calendar, request)
    edges_s = {by: [periods.edges(calendar, each, by) for each in stretches] for by in units}
    edges_s[By.SEASON] = [periods.edges(calendar, (stretches[0][0], stretches[-1][1]), By.SEASON)] if stretches else []
    audits = [each for audit in list_audits(connection, site.name) if (each := Findings(connection, audit)).is_ready]
    made = []
    for group in [cameras] if request.total else [[each] for each in cameras]:
        ids = {each.id: each.camera.name for each in group}
        counts = read_periods(connection, list(ids), edges_s, report.classes, widths)
        is_dated = [period.span_s is not None for period in counts[By.SEASON] if period.total()]
        if is_dated == [False] and not (request.first_day or request.last_day):
            counts = {by: own[-1:] for by, own in counts.items()}  # other cameras' dates say nothing of this one
        estimates = {}
        for season in counts[By.SEASON]:
            fitting = filter(None, (audit.of_footage(connection, ids, season.span_s) for audit in audits))
            if latest := next(fitting, None):
                estimates[season.span_s is not None] = {estimate.species: estimate for estimate in latest}
        listed = read_passages(connection, ids, edges_s[By.SEASON], widths) if request.by == By.PASSAGE else []
        made.append(Series(site.name, _joined(group), calendar, counts, estimates, listed))
    report.series += made
    report.audits += [audit.result for audit in audits]
    report.notes += _notes(report, site, cameras, made, len(stretches), widths)
    for audit in (audit.result for audit in audits):
        report.notes += [f"Audit {audit.audit.id}: {note}" for note in audit.notes]
    if audits and not any(series.estimates for series in made):
        report.notes.append(
            f"No audit of {site.name} covers just this report's footage, so its season has no estimate. "
            "Give the audit's dates, or draw an audit for these."
        )


def _notes(
    report: Report, site: Site, cameras: list[SiteCamera], made: list[Series], stretches: int, widths: dict[int, float]
) -> Iterator[str]:
    day_starts = site.calendar.day_starts
    yield f"Times at {site.name} are in {site.calendar.zone}, and its count day starts at {day_starts:%H:%M}."
    if report.request.total and (others := [each.camera.name for each in site.cameras if not each.in_total]):
        yield f"The total of {site.name} leaves out {', '.join(others)}. The site's total_of setting chooses."
    if len(made) > 1:
        yield (
            f"Each camera of {site.name} has its own rows, and two cameras may see the same fish. "
            f"The site's total is {_joined(site.added)}; --total reports that."
        )
    seasons = [period for series in made for period in series.periods[By.SEASON]]
    if not any(period.observed_s or period.cells for period in seasons):
        yield f"{site.name} has no footage in that time."
    if any(period.span_s is None for period in seasons):
        yield f"Footage of {site.name} with no start time is in rows marked undated. `count --start-times` dates it."
    if stretches > 1:
        yield f"{site.name} has more than a year without footage, which has no rows. Check the recorder's clock."
    if (report.classes or report.request.by == By.PASSAGE) and (
        unscaled := [each.camera.name for each in cameras if each.id not in widths]
    ):
        yield f"There is no scale for {', '.join(unscaled)}, so no lengths. Draw one in `fishway review`, under Set-up."


def _joined(cameras: list[SiteCamera]) -> str:
    return " + ".join(each.camera.name for each in cameras)
