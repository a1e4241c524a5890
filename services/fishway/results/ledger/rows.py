"""The rows that live cameras and recordings both write."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, RowMapping, select

from fishway.core.digests import digest
from fishway.core.passages import Direction, View
from fishway.core.records import Camera, PassageRecord
from fishway.results.ledger.schema import COUNTED, cameras, ledger, passages, runs, sites

EVIDENCE_COLUMNS = ("awaits_evidence", "has_picture", "clip_start_s")
MODEL_COLUMNS = ("model", "model_species", "model_confidence")


def camera_row(connection: Connection, camera: Camera) -> RowMapping | None:
    named = select(cameras).where(cameras.c.site == camera.site, cameras.c.name == camera.name)
    return connection.execute(named).mappings().first()


def camera_id(connection: Connection, camera: Camera) -> int:
    if row := camera_row(connection, camera):
        return int(row["id"])
    # Until the settings say more, a site's total is its first camera's: another may see the same fish.
    if is_first := connection.scalar(select(sites.c.name).where(sites.c.name == camera.site)) is None:
        connection.execute(sites.insert().values(name=camera.site, day_start_minute=0, is_described=False))
    adding = cameras.insert().values(site=camera.site, name=camera.name, in_total=is_first, surplus=0)
    return int(connection.execute(adding.returning(cameras.c.id)).scalar_one())


def run_id(connection: Connection, recipe: str) -> str:
    key = digest(recipe, size=8)
    if connection.scalar(select(runs.c.id).where(runs.c.id == key)) is None:
        connection.execute(runs.insert().values(id=key, recipe=recipe, first_used_s=time.time()))
    return key


def passage_row(record: PassageRecord, camera: int, run: str, recording: str | None) -> dict[str, Any]:
    return {
        "id": record.passage_id,
        "camera_id": camera,
        "recording_id": recording,
        "run_id": run,
        "standing": COUNTED,
        "offset_s": record.offset_s,
        "unix_s": record.unix_s,
        "direction": record.direction.value,
        "species": record.species,
        "confidence": record.confidence,
        "length_px": record.length_px,
        "track_id": record.track_id,
        "views": [[view.time_s, *view.box] for view in record.views],
        "trail": [[view.time_s, *view.box] for view in record.trail],
        "length_share": record.length_share,
        "species_confidence": record.species_confidence,
        "doubt": 1 - record.confidence,
        "stored_s": time.time(),
        "awaits_evidence": record.awaits_evidence,
        "has_picture": False,
        "clip_start_s": None,
        "corrected_direction": record.direction.value,
        "corrected_species": record.species,
        "is_reviewed": False,
        "revision": 0,
        **dict.fromkeys(MODEL_COLUMNS),
    }


def passage_record(row: RowMapping) -> PassageRecord:
    return PassageRecord(
        row["id"],
        row["offset_s"],
        row["unix_s"],
        Direction(row["direction"]),
        row["species"],
        row["confidence"],
        row["length_px"],
        row["track_id"],
        _views(row["views"]),
        row["awaits_evidence"],
        _views(row["trail"] or []),
        row["length_share"],
        row["species_confidence"],
    )


def _views(stored: list[list[float]]) -> tuple[View, ...]:
    return tuple(View(time_s, (left, top, right, bottom)) for time_s, left, top, right, bottom in stored)


def add_passages(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        numbering = ledger.update().values(sequence=ledger.c.sequence + len(rows)).returning(ledger.c.sequence)
        first = connection.execute(numbering).scalar_one() - len(rows) + 1
        connection.execute(passages.insert(), [row | {"sequence": number} for number, row in enumerate(rows, first)])
