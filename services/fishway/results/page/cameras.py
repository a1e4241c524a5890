"""The ledger's cameras, as requests name them."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from fishway.results.ledger.schema import cameras, recordings, runs
from fishway.results.ledger.sites import Site, SiteCamera, read_sites
from fishway.results.page.refusals import Refusal

DRAWN = ("upstream", "line", "region", "masks")


class Cameras:
    def __init__(self, connection: Connection) -> None:
        self.sites = read_sites(connection)
        self._by_id = {each.id: (site, each) for site in self.sites for each in site.cameras}

    def __iter__(self) -> Iterator[int]:
        return iter(self._by_id)

    def __getitem__(self, camera: int) -> tuple[Site, SiteCamera]:
        if camera not in self._by_id:
            raise Refusal(404, "The ledger has no such camera. Choose one from the overview.")
        return self._by_id[camera]

    def site(self, name: str) -> Site:
        for site in self.sites:
            if site.name == name:
                return site
        raise Refusal(404, "The ledger has no such site. Choose one from the overview.")


def local_time(site: Site, unix_s: float | None) -> str | None:
    """The page shows the site's clock, wherever its reader is."""
    return None if unix_s is None else datetime.fromtimestamp(unix_s, site.calendar.zone).isoformat(timespec="seconds")


def geometry_of(recipe: str) -> dict[str, Any]:
    """A run's recipe is whatever its writer sent."""
    try:
        parts = json.loads(recipe)
        return {key: parts[key] for key in DRAWN}
    except (ValueError, LookupError, TypeError):
        return {}


def counted_geometry(connection: Connection, camera: int, recording: str | None = None) -> dict[str, Any]:
    """That of the recording's run, or else of the camera's live run, or else of its latest."""
    filmed = select(recordings.c.run_id).where(recordings.c.camera_id == camera)
    live = select(cameras.c.run_id).where(cameras.c.id == camera)
    for used in (filmed.where(recordings.c.id == recording), live, filmed):
        latest = select(runs.c.recipe).where(runs.c.id.in_(used)).order_by(runs.c.first_used_s.desc()).limit(1)
        if recipe := connection.scalar(latest):
            return geometry_of(recipe)
    return {}
