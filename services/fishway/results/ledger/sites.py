"""The sites and their cameras. The ledger keeps their settings, so that every reader agrees without the file."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import time
from zoneinfo import ZoneInfo

import tzlocal
from sqlalchemy import Connection, exists, select

from fishway.core.calendars import Calendar
from fishway.core.records import Camera
from fishway.core.sites import SiteSettings
from fishway.results.ledger import rows
from fishway.results.ledger.schema import cameras, recordings, sites, tallies

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class SiteCamera:
    id: int
    camera: Camera
    in_total: bool
    watermark_s: float | None
    fault: str | None
    has_recordings: bool


@dataclass(frozen=True, slots=True)
class Site:
    name: str
    calendar: Calendar
    cameras: tuple[SiteCamera, ...]  # by name

    @property
    def added(self) -> list[SiteCamera]:
        """Those that make its total. There is always one."""
        return [each for each in self.cameras if each.in_total]


def read_sites(connection: Connection, name: str | None = None) -> list[Site]:
    """All of them by name, or that one if the ledger has it."""
    facts = cameras.c.id, cameras.c.name, cameras.c.in_total, cameras.c.watermark_s, cameras.c.fault
    filmed = exists().where(recordings.c.camera_id == cameras.c.id)
    query = select(sites.c.name, sites.c.timezone, sites.c.day_start_minute, *facts, filmed)
    query = query.join_from(sites, cameras, cameras.c.site == sites.c.name)
    found = defaultdict(list)
    for site, zone, minute, key, camera, in_total, mark_s, fault, is_filmed in connection.execute(
        query if name is None else query.where(sites.c.name == name)
    ):
        found[site, zone, minute].append(SiteCamera(key, Camera(site, camera), in_total, mark_s, fault, is_filmed))
    return [
        Site(site, Calendar(_zone(zone), time(*divmod(minute, 60))), tuple(sorted(own, key=lambda each: each.camera)))
        for (site, zone, minute), own in sorted(found.items())
    ]


def describe_sites(connection: Connection, settings: Mapping[str, SiteSettings], zone: ZoneInfo | None = None) -> None:
    """`zone` is for those that name none. Sites that the settings leave out stay as they are."""
    for name, site in settings.items():
        ids = {camera: rows.camera_id(connection, Camera(name, camera)) for camera in site.cameras}
        added = [ids[camera] for camera in site.added_cameras]
        if len(ids) > 1 and not site.total_of:
            log.warning("A site has no total_of, so its total is its first camera's", extra={"site": name})
        connection.execute(cameras.update().filter_by(site=name).values(in_total=cameras.c.id.in_(added)))
        stored = connection.execute(select(sites).filter_by(name=name)).one()
        if not stored.is_described:  # a camera that is added later brings no past fish, so the total does not jump
            catching_up = tallies.update().where(tallies.c.camera_id.in_(added))
            connection.execute(catching_up.values(site_totaliser=tallies.c.totaliser))
        stated, starts = site.timezone or zone, site.day_starts
        described = {
            "timezone": stated.key if stated else stored.timezone or _local_zone(),
            "day_start_minute": starts.hour * 60 + starts.minute,
        }
        connection.execute(sites.update().filter_by(name=name).values(is_described=True, **described))


def hand_over_total(connection: Connection, old: int, new: int) -> None:
    """When a camera's last recording is filed under another of its site, that one takes its place in the total."""
    left, taker = (connection.execute(select(cameras).filter_by(id=key)).one() for key in (old, new))
    is_empty = left.epoch is None and not connection.scalar(select(exists().where(recordings.c.camera_id == old)))
    is_described = connection.scalar(select(sites.c.is_described).filter_by(name=left.site))
    if left.in_total and is_empty and left.site == taker.site and not is_described:
        connection.execute(cameras.update().where(cameras.c.id.in_([old, new])).values(in_total=cameras.c.id == new))


def _zone(name: str | None) -> ZoneInfo:
    with suppress(LookupError, ValueError, OSError):  # one that only the writer's computer knows
        return ZoneInfo(name or "UTC")
    return ZoneInfo("UTC")


def _local_zone() -> str | None:
    with suppress(LookupError, ValueError):
        return tzlocal.get_localzone_name()
    return None
