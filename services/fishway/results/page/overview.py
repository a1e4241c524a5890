"""The sites as they stand, and each one's run by day and hour."""

import time
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from fastapi import APIRouter
from sqlalchemy import Connection, select

from fishway.core.calendars import edges_until
from fishway.core.passages import NOT_A_FISH, UNKNOWN_SPECIES
from fishway.results.ledger.counts import Count, Figures, count_intervals, count_undated
from fishway.results.ledger.schema import spans, tallies
from fishway.results.ledger.sites import Site
from fishway.results.ledger.totals import SpeciesTotal, Totals, read_totals
from fishway.results.page.cameras import Cameras, local_time
from fishway.results.page.desk import OwnDesk
from fishway.results.page.fields import Day, Number

DAYS_SHOWN, LEAST_DAYS = 120, 7

router = APIRouter()


@router.get("/catalogue")
def read_catalogue(desk: OwnDesk) -> dict[str, Any]:
    """What the page's menus offer. The species come as the settings list them, then the commonest first."""
    with desk.database.reading() as connection:
        cameras, seen = Cameras(connection), Counter[str]()
        for species, number in connection.execute(select(tallies.c.species, tallies.c.corrected)):
            seen[species] += number
    names = dict.fromkeys([*desk.settings.page.species, *(name for name, _ in (+seen).most_common())])
    return {
        "species": [name for name in names if name not in (UNKNOWN_SPECIES, NOT_A_FISH)],
        "keyed_species": desk.settings.page.species,
        "cameras": [
            {"id": each.id, "site": site.name, "name": each.camera.name, "zone": site.calendar.zone.key}
            | {"is_live": each.watermark_s is not None, "has_recordings": each.has_recordings}
            for site in cameras.sites
            for each in site.cameras
        ],
    }


@router.get("/overview")
def read_overview(desk: OwnDesk) -> list[dict[str, Any]]:
    now_s = time.time()
    with desk.database.reading() as connection:
        sites = Cameras(connection).sites
        totals = {(each.site, each.camera): each for each in read_totals(connection, sites, now_s)}
    return [
        _standing(site, totals[site.name, None])
        | {"name": site.name, "zone": site.calendar.zone.key}
        | {
            "cameras": [
                _standing(site, totals[site.name, each.camera.name])
                | {"id": each.id, "name": each.camera.name, "in_total": each.in_total}
                for each in site.cameras
            ]
        }
        for site in sites
    ]


@router.get("/days")
def read_days(desk: OwnDesk, site: str, camera: Number | None = None, until: Day | None = None) -> dict[str, Any]:
    """The site's total, or one camera's, for up to DAYS_SHOWN count days. By default they end with the footage."""
    with desk.database.reading() as connection:
        own, ids = _counted(connection, site, camera)
        undated_s, undated = count_undated(connection, ids)
        answer = {"undated": {"observed_s": undated_s, "fish": _fish(undated)}, "days": []}
        if not (extent := _extent(connection, own, ids)):
            return answer
        first, last = extent
        until = min(max(until or last, first), last)
        since = max(until - timedelta(DAYS_SHOWN - 1), min(first, until - timedelta(LEAST_DAYS - 1)))
        days = _intervals(connection, own, ids, own.calendar.day_edges(own.calendar.start_of(since)), until)
    return answer | {
        "days": [each | {"day": own.calendar.day_of(each["start_s"])} for each in days],
        "earlier": since - timedelta(1) if since > first else None,
        "later": until + timedelta(DAYS_SHOWN) if until < last else None,
    }


@router.get("/hours")
def read_hours(desk: OwnDesk, site: str, day: Day, camera: Number | None = None) -> list[dict[str, Any]]:
    with desk.database.reading() as connection:
        own, ids = _counted(connection, site, camera)
        start_s, end_s = (own.calendar.start_of(day + timedelta(later)) for later in (0, 1))
        within = (edge_s for edge_s in edges_until(own.calendar.hour_edges(start_s), end_s) if start_s < edge_s < end_s)
        return _intervals(connection, own, ids, [start_s, *within, end_s], day)


def _counted(connection: Connection, site: str, camera: int | None) -> tuple[Site, list[int]]:
    cameras = Cameras(connection)
    if camera is not None:
        return cameras[camera][0], [camera]
    return (own := cameras.site(site)), [each.id for each in own.added]


def _extent(connection: Connection, site: Site, cameras: list[int]) -> tuple[date, date] | None:
    """The first and last days that have footage. A live camera's go on to today, watched or not."""
    ends_s: list[float] = []
    for camera in cameras:
        own = select(spans).filter_by(camera_id=camera).limit(1)
        if first := connection.execute(own.order_by(spans.c.end_s)).first():
            ends_s += first.start_s, connection.execute(own.order_by(spans.c.end_s.desc())).one().end_s - 1e-3
    if ends_s and any(each.watermark_s is not None for each in site.cameras if each.id in cameras):
        ends_s.append(time.time())
    return (site.calendar.day_of(min(ends_s)), site.calendar.day_of(max(ends_s))) if ends_s else None


def _intervals(
    connection: Connection, site: Site, cameras: list[int], edges_s: Iterable[int], last_day: date
) -> list[dict[str, Any]]:
    edges_s = list(edges_until(iter(edges_s), site.calendar.start_of(last_day + timedelta(1))))
    return [_interval(site, count) for count in count_intervals(connection, cameras, edges_s)]


def _interval(site: Site, count: Count) -> dict[str, Any]:
    """`elapsed_s` leaves out what is still to come, which nobody has failed to watch."""
    elapsed_s = max(min(count.end_s, time.time()) - count.start_s, count.observed_s)
    times = {"start_s": count.start_s, "end_s": count.end_s, "time": local_time(site, count.start_s)}
    return times | {"elapsed_s": elapsed_s, "observed_s": count.observed_s, "fish": _fish(count.figures)}


def _standing(site: Site, totals: Totals) -> dict[str, Any]:
    return {
        "quality": totals.verdict.quality.name.lower(),
        "reason": totals.verdict.reason,
        "counted_until": local_time(site, totals.counted_until_s),
        "fish": _fish(totals.species),
        "today": _interval(site, totals.today),
    }


def _fish(figures: Iterable[Figures | SpeciesTotal]) -> list[dict[str, Any]]:
    return [
        {"species": each.species, "direction": each.direction, "number": each.corrected, "reviewed": each.reviewed}
        for each in figures
        if each.corrected
    ]
