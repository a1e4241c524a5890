"""The ledger's answers as the contract's messages."""

from collections.abc import Iterable, Sequence
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from fishway.core import quality
from fishway.core.errors import UsageError
from fishway.core.passages import Direction
from fishway.core.quality import Verdict
from fishway.core.records import Camera
from fishway.core.resource_names import resource_name
from fishway.results.ledger.counts import Count, Figures
from fishway.results.ledger.schema import COUNTED
from fishway.results.ledger.sites import Site, SiteCamera
from fishway.results.ledger.tallies import Row
from fishway.results.ledger.totals import Totals
from fishway.v1 import common_pb2, counts_pb2

EARLIEST_S, LATEST_S = -2_208_988_800, 7_258_118_400  # 1900 and 2200
_WAYS: dict[str, Any] = {Direction.UP: common_pb2.DIRECTION_UP, Direction.DOWN: common_pb2.DIRECTION_DOWN}


def seconds(request: Any, field: str, default: float) -> float:
    if not request.HasField(field):
        return default
    moment = getattr(request, field)
    if not EARLIEST_S <= moment.seconds <= LATEST_S:
        raise UsageError(f"Give {field} between the years 1900 and 2200.")
    return float(moment.seconds + moment.nanos / 1e9)


def camera_name(camera: Camera) -> str:
    return resource_name(camera.site, camera.name)


def site(own: Site) -> counts_pb2.Site:
    return counts_pb2.Site(
        name=resource_name(own.name),
        time_zone=own.calendar.zone.key,
        day_starts=f"{own.calendar.day_starts:%H:%M}",
        total_of=[camera_name(each.camera) for each in own.added],
    )


def camera(own: SiteCamera, now_s: float) -> counts_pb2.SiteCamera:
    return counts_pb2.SiteCamera(
        name=camera_name(own.camera),
        in_site_total=own.in_total,
        counted_until_time=_time(own.watermark_s),
        **_judged(quality.of_camera(own.watermark_s, own.fault, own.has_recordings, now_s)),
    )


def count(own: Count, verdict: Verdict) -> counts_pb2.Count:
    message = _count(own.observed_s, own.figures, verdict)
    message.MergeFrom(counts_pb2.Count(start_time=_time(own.start_s), end_time=_time(own.end_s)))
    return message


def undated(observed_s: float, figures: Sequence[Figures]) -> counts_pb2.Count | None:
    return _count(observed_s, figures, quality.RECORDINGS_ONLY) if observed_s or figures else None


def totals(own: Totals, now_s: float) -> counts_pb2.Totals:
    return counts_pb2.Totals(
        name=resource_name(own.site, own.camera),
        source_time=_time(now_s),
        counted_until_time=_time(own.counted_until_s),
        species=_by_species(own.species),
        today=count(own.today, own.verdict_on(own.today, now_s)),
        last_hour=count(own.last_hour, own.verdict_on(own.last_hour, now_s)),
        **_judged(own.verdict)
        | _each_way(own.species, "totaliser")
        | _each_way(own.species, "corrected", "corrected_"),
    )


def journalled(row: Row) -> counts_pb2.CountedPassage:
    return _passage(row, Camera(row["site"], row["name"]), live=row["is_live"])


def passage(row: Row, where: Camera) -> counts_pb2.CountedPassage:
    correction = counts_pb2.Correction(
        direction=_WAYS.get(row["corrected_direction"], common_pb2.DIRECTION_UNSPECIFIED),
        species=row["corrected_species"],
        reviewed=row["is_reviewed"],
        added=row["standing"] != COUNTED,
    )
    return _passage(row, where, live=row["recording_id"] is None, correction=correction)


def _passage(row: Row, where: Camera, **more: Any) -> counts_pb2.CountedPassage:
    return counts_pb2.CountedPassage(
        camera=camera_name(where),
        cross_time=_time(row["unix_s"]),
        store_time=_time(row["stored_s"]),
        direction=_WAYS[row["direction"]],
        **{key: row[key] for key in ("id", "species", "confidence", "length_px")} | more,
    )


def _count(observed_s: float, figures: Sequence[Figures], verdict: Verdict) -> counts_pb2.Count:
    fields = _judged(verdict) | _each_way(figures, "corrected")
    return counts_pb2.Count(observed_s=observed_s, species=_by_species(figures), **fields)


def _by_species(rows: Iterable[Any]) -> list[Any]:
    return [row._asdict() | {"direction": _WAYS[row.direction]} for row in rows]


def _each_way(rows: Sequence[Any], figure: str, prefix: str = "") -> dict[str, Any]:
    return {prefix + way: sum(getattr(row, figure) for row in rows if row.direction == way) for way in _WAYS}


def _judged(verdict: Verdict) -> dict[str, Any]:
    return {"quality": int(verdict.quality), "reason": verdict.reason}


def _time(unix_s: float | None) -> Timestamp | None:
    if unix_s is None:
        return None
    whole_s, microseconds = divmod(round(unix_s * 1e6), 1_000_000)
    return Timestamp(seconds=whole_s, nanos=microseconds * 1000)
