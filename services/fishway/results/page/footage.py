"""Recordings, for a person who looks for the fish that the machine missed."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from sqlalchemy import Connection, RowMapping, select

from fishway.core.errors import InputError
from fishway.results.ledger.schema import recordings
from fishway.results.page import playable
from fishway.results.page.cameras import Cameras, counted_geometry, local_time
from fishway.results.page.describing import file_name
from fishway.results.page.desk import OwnDesk
from fishway.results.page.fields import Day, Key, Number

MOST_LISTED = 2000

router = APIRouter(prefix="/recordings")


def recording_file(connection: Connection, recording: str) -> Path:
    """Only while it is the file that was counted, or has grown from it."""
    row = _row(connection, recording)
    if playable.video_at(path := Path(row["path"])).size_bytes < row["size_bytes"]:
        raise InputError(f"{path} is not the file that was counted. Put that one back, or count this one.")
    return path


@router.get("")
def list_recordings(desk: OwnDesk, camera: Number, since: Day | None = None) -> list[dict[str, Any]]:
    """In order of time, with the undated last. `since` is a count day."""
    own = recordings.c
    query = select(own.id, own.path, own.start_s, own.until_s).where(own.camera_id == camera)
    with desk.database.reading() as connection:
        site, _ = Cameras(connection)[camera]
        query = query.where(own.end_s > site.calendar.start_of(since)) if since else query
        return [
            {"id": key, "file": file_name(path), "time": local_time(site, start_s), "length_s": until_s}
            for key, path, start_s, until_s in connection.execute(
                query.order_by(own.end_s.nulls_last(), own.path).limit(MOST_LISTED)
            )
        ]


@router.get("/{recording}")
def read_recording(desk: OwnDesk, recording: Key) -> dict[str, Any]:
    with desk.database.reading() as connection:
        row, path = _row(connection, recording), recording_file(connection, recording)
        geometry = counted_geometry(connection, row["camera_id"], recording)
    own = playable.pieces(path, f"api/recordings/{recording}/video", row["until_s"])
    return {"file": file_name(row["path"]), "geometry": geometry, "pieces": own}


@router.get("/{recording}/video")
def read_video(desk: OwnDesk, recording: Key, piece: Number | None = None) -> Response:
    with desk.database.reading() as connection:
        path = recording_file(connection, recording)
    return playable.piece_of(desk.cache, path, piece)


def _row(connection: Connection, recording: str) -> RowMapping:
    if row := connection.execute(select(recordings).where(recordings.c.id == recording)).mappings().first():
        return row
    raise InputError("The ledger has no such recording. It may have been counted again; choose it afresh.")
