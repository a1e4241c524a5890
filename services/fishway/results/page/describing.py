"""Passages as the page shows them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PureWindowsPath
from typing import Any

from sqlalchemy import Connection, select

from fishway.core.passages import CLIP_REACH_S
from fishway.results.ledger.schema import ADDED, passages, recordings, reviews, runs
from fishway.results.ledger.setups import widths_cm
from fishway.results.ledger.tallies import Row
from fishway.results.page.cameras import Cameras, geometry_of, local_time
from fishway.results.page.refusals import Refusal


def rows_with_ids(connection: Connection, ids: Collection[str]) -> list[Row]:
    return list(connection.execute(select(passages).where(passages.c.id.in_(ids))).mappings())


def row_with_id(connection: Connection, passage: str) -> Row:
    if not (found := rows_with_ids(connection, [passage])):
        raise Refusal(404, "The ledger has no such passage. Its footage may have been counted again; reload the page.")
    return found[0]


def file_name(path: str) -> str:
    return PureWindowsPath(path).name  # which parts it at either slash


def clip_start_s(row: Row) -> float | None:
    """Without a clip of its own, a recording's passage is cut from the recording when it is wanted."""
    if row["clip_start_s"] is None and row["recording_id"]:
        return max(float(row["offset_s"]) - CLIP_REACH_S, 0)
    return row["clip_start_s"]  # type: ignore[no-any-return]


def describe(connection: Connection, rows: Sequence[Row]) -> list[dict[str, Any]]:
    cameras, widths = Cameras(connection), widths_cm(connection)
    used = select(runs.c.id, runs.c.recipe).where(runs.c.id.in_({row["run_id"] for row in rows}))
    geometries = {run: geometry_of(recipe) for run, recipe in connection.execute(used)}
    files = select(recordings.c.id, recordings.c.path).where(recordings.c.id.in_({row["recording_id"] for row in rows}))
    names = {key: file_name(path) for key, path in connection.execute(files)}
    decided = select(reviews).where(reviews.c.passage_id.in_([row["id"] for row in rows if row["revision"]]))
    histories = defaultdict(list)
    for review in connection.execute(decided.order_by(reviews.c.revision)):
        histories[review.passage_id].append(review)

    def one(row: Row) -> dict[str, Any]:
        site, camera = cameras[row["camera_id"]]
        width_cm = widths.get(camera.id)
        named = "model_" if row["model_species"] else ""
        machine = {"direction": row["direction"], "species": row[f"{named}species"]}
        return {key: row[key] for key in ("id", "revision", "is_reviewed", "offset_s", "has_picture", "length_px")} | {
            "camera": camera.id,
            "recording": row["recording_id"],
            "file": names.get(row["recording_id"]),
            "time": local_time(site, row["unix_s"]),
            "direction": row["corrected_direction"],
            "species": row["corrected_species"],
            "machine": None if row["standing"] == ADDED else machine | {"doubt": row["doubt"]},
            "length_cm": row["length_share"] * width_cm if row["length_share"] and width_cm else None,
            "clip_start_s": clip_start_s(row),
            "trail": row["trail"] or [],
            "geometry": geometries[row["run_id"]],
            "history": [
                {"revision": each.revision, "author": each.author, "time": local_time(site, each.decided_s)}
                | {"direction": each.direction, "species": each.species}
                for each in histories[row["id"]]
            ],
        }

    return list(map(one, rows))
