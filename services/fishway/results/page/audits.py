"""Audits: drawing one, counting its windows, and its totals. A window's answer never holds the machine's count."""

import json
from collections import Counter
from functools import cache, partial
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from fishway.core.digests import digest
from fishway.core.errors import InputError
from fishway.core.passages import Direction
from fishway.results import audit as auditing
from fishway.results.page import playable
from fishway.results.page.cameras import Cameras, counted_geometry, local_time
from fishway.results.page.desk import Desk, OwnDesk
from fishway.results.page.fields import Day, Number, Words
from fishway.results.page.signing_in import Author

router = APIRouter(prefix="/audits")


class Draw(BaseModel):
    site: Words | None = None
    camera: Number | None = None
    size: int = auditing.USUAL_SIZE
    first_day: Day | None = None
    last_day: Day | None = None


class Resizing(BaseModel):
    size: int


class Seen(BaseModel):
    species: Words
    direction: Direction


class Count(BaseModel):
    """Each fish that was seen, or else why the window is uncountable."""

    revision: Number
    fish: list[Seen] = Field(default_factory=list)
    uncountable: str | None = None


@router.get("")
def list_audits(desk: OwnDesk) -> list[dict[str, Any]]:
    with desk.database.reading() as connection:
        return [_audit(connection, each) for each in auditing.list_audits(connection)]


@router.post("")
def draw_audit(desk: OwnDesk, author: Author, draw: Draw) -> dict[str, Any]:
    with desk.database.reading() as connection:
        named = None if draw.camera is None else Cameras(connection)[draw.camera][1].camera
    site, camera = (named.site, named.name) if named else (draw.site, None)
    return {"id": auditing.draw_audit(desk.ledger, site, author, draw.size, camera, draw.first_day, draw.last_day).id}


@router.get("/{audit}")
def read_audit(desk: OwnDesk, audit: Number) -> dict[str, Any]:
    with desk.database.reading() as connection:
        result, windows = auditing.audit_result(connection, audit), auditing.list_windows(connection, audit)
        found = {"totals": result.totals, "notes": result.notes, "used": result.used, "watched_s": result.watched_s}
        return _audit(connection, result.audit) | found | {"windows": [bool(each.revision) for each in windows]}


@router.put("/{audit}/size")
def resize_audit(desk: OwnDesk, _: Author, audit: Number, resizing: Resizing) -> dict[str, Any]:
    with desk.database.writing() as connection:
        auditing.resize_audit(connection, audit, resizing.size)
        return _audit(connection, auditing.read_audit(connection, audit))


@router.get("/{audit}/windows/{number}")
def read_window(desk: OwnDesk, audit: Number, number: Number) -> dict[str, Any]:
    """`from_s` and `until_s` are the window within its pieces. Without footage, `missing` says why."""
    with desk.database.reading() as connection:
        window = auditing.read_window(connection, audit, number)
        answer = {
            "size": auditing.read_audit(connection, audit).size,
            "next": (following := auditing.next_window(connection, audit, number)) and following.number,
            "camera": window.camera_id,
            "time": local_time(Cameras(connection)[window.camera_id][0], window.unix_s),
            "geometry": counted_geometry(connection, window.camera_id, window.recording_id),
            "fish": [{"species": species, "direction": way} for species, way in Counter(window.fish).elements()],
        } | {key: getattr(window, key) for key in ("number", "revision", "author", "uncountable")}
    try:
        path, (from_s, until_s) = _footage(desk, window)
        pieces = playable.pieces(path, f"api/audits/{audit}/windows/{number}/video", playable.video_at(path).duration_s)
    except InputError as error:
        return answer | {"pieces": [], "missing": str(error)}
    return answer | {"pieces": pieces, "from_s": from_s, "until_s": until_s}


@router.get("/{audit}/windows/{number}/video")
def read_window_video(desk: OwnDesk, audit: Number, number: Number, piece: Number | None = None) -> Response:
    with desk.database.reading() as connection:
        window = auditing.read_window(connection, audit, number)
    return playable.piece_of(desk.cache, _footage(desk, window)[0], piece)


@router.put("/{audit}/windows/{number}")
def count_window(desk: OwnDesk, author: Author, audit: Number, number: Number, count: Count) -> dict[str, Any]:
    """Gives the window to count next, if any is left."""
    with desk.database.writing() as connection:
        if count.uncountable is not None:
            auditing.record_uncountable(connection, audit, number, author, count.uncountable, count.revision)
        else:
            fish = Counter((each.species, each.direction) for each in count.fish)
            auditing.record_count(connection, audit, number, author, fish, count.revision)
        following = auditing.next_window(connection, audit, number) or auditing.next_window(connection, audit)
    return {"next": following and following.number}


def _audit(connection: Connection, audit: auditing.Audit) -> dict[str, Any]:
    site = Cameras(connection).site(audit.site)
    facts = {key: getattr(audit, key) for key in ("id", "site", "author", "size", "done", "observed_s")}
    return facts | {"drawn": local_time(site, audit.drawn_s), "days": audit.days(site.calendar)}


def _footage(desk: Desk, window: auditing.Window) -> tuple[Path, list[float]]:
    """Kept, since a player asks for it in many ranges."""
    name = digest(window.camera, window.recording_id, window.start_s, window.end_s)
    cut = cache(partial(auditing.window_footage, desk.ledger, window))
    times = desk.cache.get(f"{name}.json", lambda: json.dumps([cut().from_s, cut().until_s]).encode()).read_bytes()
    return desk.cache.get(f"{name}.mp4", lambda: cut().mp4), json.loads(times)
