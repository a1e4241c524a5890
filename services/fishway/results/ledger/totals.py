"""The values that a control room reads, for each site and camera."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, select

from fishway.core import quality
from fishway.core.passages import Direction
from fishway.core.quality import Verdict
from fishway.results.ledger.counts import Count, Quarters, add_figures, count_exactly
from fishway.results.ledger.schema import tallies
from fishway.results.ledger.sites import Site, SiteCamera

HOUR_S = 3600


class SpeciesTotal(NamedTuple):
    species: str
    direction: Direction
    totaliser: int
    live_totaliser: int  # the part that is not from recordings
    corrected: int
    reviewed: int


@dataclass(frozen=True, slots=True)
class Totals:
    site: str
    camera: str | None  # None for the site's own
    verdict: Verdict
    counted_until_s: float | None
    species: tuple[SpeciesTotal, ...]
    today: Count
    last_hour: Count

    def verdict_on(self, count: Count, now_s: float) -> Verdict:
        """Of today or the last hour. One that has only just begun is as good as its cameras."""
        if self.verdict == quality.GOOD and now_s - count.start_s < quality.BEHIND_AFTER_S:
            return quality.GOOD
        return quality.worst(self.verdict, quality.of_interval(count.start_s, count.end_s, count.observed_s, now_s))


def read_totals(connection: Connection, sites: Sequence[Site], now_s: float) -> list[Totals]:
    """Each site's, followed by its cameras'."""
    if not sites:
        return []
    ids = [each.id for site in sites for each in site.cameras]
    days = {site.name: site.calendar.day_of(now_s) for site in sites}
    todays = {site.name: [site.calendar.start_of(days[site.name] + timedelta(n)) for n in (0, 1)] for site in sites}
    every_edge = [edge for edges in todays.values() for edge in edges]
    quarters = Quarters(connection, ids, min(every_edge), max(every_edge))
    hours = count_exactly(connection, ids, now_s - HOUR_S, now_s)
    tallied = defaultdict(list)
    for row in connection.execute(select(tallies).where(tallies.c.camera_id.in_(ids))):
        tallied[row.camera_id].append(row)

    def totals(site: Site, camera: SiteCamera | None) -> Totals:
        added = [camera] if camera else site.added
        sums = defaultdict[tuple[str, str], list[int]](lambda: [0] * 4)
        for each in [camera] if camera else site.cameras:  # one that has left the total leaves its fish there
            for _, is_live, species, way, _, corrected, reviewed, totaliser, share in tallied[each.id]:
                rising = totaliser if camera else share
                parts = rising, rising * is_live, *((corrected, reviewed) if each in added else (0, 0))
                sums[species, way] = [one + other for one, other in zip(sums[species, way], parts, strict=True)]
        verdicts = (quality.of_camera(each.watermark_s, each.fault, each.has_recordings, now_s) for each in added)
        marks_s = [each.watermark_s for each in added if each.watermark_s is not None]
        own = [hours[each.id] for each in added]
        recent = add_figures(figures for hour in own for figures in hour.figures)
        return Totals(
            site.name,
            camera.camera.name if camera else None,
            quality.worst(*verdicts),
            min(marks_s) if len(marks_s) == len(added) else None,
            tuple(SpeciesTotal(name, Direction(way), *row) for (name, way), row in sorted(sums.items()) if any(row)),
            quarters.count([each.id for each in added], todays[site.name])[0],
            Count(now_s - HOUR_S, now_s, min(hour.observed_s for hour in own), recent),
        )

    return [totals(site, camera) for site in sites for camera in (None, *site.cameras)]
