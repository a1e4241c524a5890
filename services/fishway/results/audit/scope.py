"""The sites, cameras and days that a person asks for, in an audit or a report."""

from datetime import date

from sqlalchemy import Connection

from fishway.core.errors import UsageError
from fishway.results.ledger.sites import Site, SiteCamera, read_sites

YEARS = range(1971, 2200)


def choose_sites(connection: Connection, site: str | None, camera: str | None) -> list[Site]:
    """Those with that name and that camera, as far as either is given. There is at least one."""
    if not (every := read_sites(connection)):
        raise UsageError("The ledger holds no footage yet. Run `fishway count` first, with the same --data.")
    if not (named := [each for each in every if site in (None, each.name)]):
        raise UsageError(f"There is no site {site}. The sites are {', '.join(each.name for each in every)}.")
    if not (chosen := [each for each in named if choose_cameras(each, camera)]):
        names = sorted({own.camera.name for each in named for own in each.cameras})
        raise UsageError(f"There is no camera {camera}. The cameras are {', '.join(names)}.")
    return chosen


def only_site(chosen: list[Site]) -> Site:
    if len(chosen) > 1:
        raise UsageError(f"The ledger has the sites {', '.join(each.name for each in chosen)}. Choose one with --site.")
    return chosen[0]


def choose_cameras(site: Site, camera: str | None) -> list[SiteCamera]:
    return [each for each in site.cameras if camera in (None, each.camera.name)]


def check_days(first_day: date | None, last_day: date | None) -> None:
    for day in filter(None, (first_day, last_day)):
        if day.year not in YEARS:
            raise UsageError(f"{day} is not a day on which fish were filmed. Check its year.")
    if first_day and last_day and last_day < first_day:
        raise UsageError(f"The last day, {last_day}, is before the first, {first_day}. Exchange them.")
