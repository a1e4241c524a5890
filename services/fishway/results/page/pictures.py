"""Each passage's picture and clip, and a frame of each camera."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from sqlalchemy import select

from fishway.core.digests import digest
from fishway.core.errors import InputError
from fishway.core.jpeg import to_jpeg
from fishway.core.passages import CLIP_REACH_S
from fishway.core.pictures import read_picture
from fishway.results.ledger.schema import passages, recordings
from fishway.results.page import playable
from fishway.results.page.cameras import Cameras
from fishway.results.page.describing import clip_start_s, row_with_id
from fishway.results.page.desk import Desk, OwnDesk
from fishway.results.page.fields import Key, Number
from fishway.results.page.footage import recording_file
from fishway.video.decoding import read_frames
from fishway.video.scaling import Scaler

FRAME_SIDE_PX = 1280
FRAMES_TRIED = 20
_KEPT_A_WHILE = {"cache-control": "private, max-age=3600"}

router = APIRouter()


@router.get("/passages/{passage}/picture")
def read_passage_picture(desk: OwnDesk, passage: Key, enhanced: bool = False) -> Response:
    if not (path := desk.media.picture(passage)).is_file():
        raise InputError("This passage has no picture. Look at its clip.")
    if not enhanced:
        return FileResponse(path, media_type="image/jpeg", headers=_KEPT_A_WHILE)
    (picture,) = desk.enhancer.enhance([read_picture(path)])
    return Response(to_jpeg(picture), media_type="image/jpeg", headers=_KEPT_A_WHILE)


@router.get("/passages/{passage}/clip")
def read_clip(desk: OwnDesk, passage: Key) -> Response:
    with desk.database.reading() as connection:
        row = row_with_id(connection, passage)
        if row["clip_start_s"] is None and row["recording_id"]:
            recording = recording_file(connection, row["recording_id"])
        else:
            recording = None
    if recording:
        return playable.converted(desk.cache, recording, clip_start_s(row) or 0, row["offset_s"] + CLIP_REACH_S)
    if not (path := desk.media.clip(passage)).is_file():
        raise InputError("This passage has no clip: none was saved, or it is older than clips.keep_days.")
    return playable.whole_file(desk.cache, path)


@router.get("/cameras/{camera}/frame")
def read_frame(desk: OwnDesk, camera: Number, back: Annotated[int, Query(ge=0, le=1000)] = 0) -> Response:
    """A live camera's latest picture. Otherwise, or `back` fish ago, it is one with a fish on the line."""
    with desk.database.reading() as connection:
        Cameras(connection)[camera]
    if not back:
        with suppress(OSError):  # read whole, since the next one may replace it at any moment
            return Response(desk.media.snapshot(camera).read_bytes(), media_type="image/jpeg")
    for path, time_s in _moments(desk, camera, back):
        with suppress(InputError):
            kept = desk.cache.get(digest(str(path), time_s) + ".jpg", partial(_frame_at, path, time_s))
            return Response(kept.read_bytes(), media_type="image/jpeg")
    raise InputError("There is no picture from this camera. Start it, or put its recordings back where they were.")


def _moments(desk: Desk, camera: int, back: int) -> list[tuple[Path, float]]:
    """Times in clips, and then in recordings, for a camera whose clips are gone or that has seen no fish."""
    own = passages.c
    fish = select(own.id, own.offset_s - own.clip_start_s).where(own.camera_id == camera)
    files = select(recordings.c.path, recordings.c.until_s).where(recordings.c.camera_id == camera)
    with desk.database.reading() as connection:
        latest = fish.order_by(own.unix_s.desc(), own.sequence.desc()).limit(back + FRAMES_TRIED)
        moments = [(desk.media.clip(key), time_s) for key, time_s in connection.execute(latest) if time_s is not None]
        found = connection.execute(files.order_by(recordings.c.end_s.desc()).limit(FRAMES_TRIED))
        moments += [(Path(path), until_s * share) for path, until_s in found for share in (0.5, 0.25, 0.75)]
    first = back % max(len(moments), 1)
    return [*moments[first:], *moments[:first]]


def _frame_at(path: Path, time_s: float) -> bytes:
    video = playable.video_at(path)
    for timed in read_frames(video, time_s):
        return to_jpeg(Scaler(video.orientation, *video.shown_size(FRAME_SIDE_PX))(timed.frame))
    raise InputError(f"{path.name} has no picture at that time.")
