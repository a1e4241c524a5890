"""Cameras' geometry and scale, as people drew them."""

import json
import time

import msgspec
from sqlalchemy import Connection, select

from fishway.core.records import Camera
from fishway.core.setups import Setup
from fishway.results.ledger import rows
from fishway.results.ledger.schema import cameras, recordings, runs, setups


def save_setup(connection: Connection, camera: Camera, setup: Setup | None, author: str) -> None:
    """None gives the camera back to the settings."""
    drawn = {"setup": msgspec.json.encode(setup).decode() if setup else None, "author": author, "saved_s": time.time()}
    connection.execute(setups.insert().values(camera_id=rows.camera_id(connection, camera), **drawn))


def read_setup(connection: Connection, camera: int) -> Setup | None:
    drawn = connection.scalar(select(setups.c.setup).filter_by(camera_id=camera).order_by(setups.c.id.desc()).limit(1))
    return msgspec.json.decode(drawn, type=Setup) if drawn else None


def widths_cm(connection: Connection) -> dict[int, float]:
    """By camera, the picture's real width: as drawn, or else as the settings of its latest count gave it."""
    found = {}
    for camera, live_run in connection.execute(select(cameras.c.id, cameras.c.run_id)).all():
        setup = read_setup(connection, camera)
        of_files = select(runs.c.recipe).join(recordings).where(recordings.c.camera_id == camera)
        query = select(runs.c.recipe).filter_by(id=live_run) if live_run else of_files
        recipe = connection.scalar(query.order_by(runs.c.first_used_s.desc()).limit(1)) or "{}"
        if width_cm := (setup and setup.width_cm) or json.loads(recipe).get("width_cm"):
            found[camera] = width_cm
    return found
