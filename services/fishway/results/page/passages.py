"""Finding passages: the queue for review, and those that look like one."""

import math
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, select, tuple_

from fishway.core.passages import Direction
from fishway.results.ledger.listing import BEGINNING, list_passages
from fishway.results.ledger.schema import COUNTED, passages
from fishway.results.ledger.tallies import Row
from fishway.results.page.cameras import Cameras
from fishway.results.page.describing import describe, row_with_id, rows_with_ids
from fishway.results.page.desk import OwnDesk
from fishway.results.page.fields import Key, Number, Seconds, Words

MOST_AT_ONCE = 500

router = APIRouter(prefix="/passages")


class Wanted(BaseModel):
    """Only unreviewed passages are in doubt, so other states come in order of time."""

    state: Literal["unreviewed", "reviewed", "all"] = "unreviewed"
    order: Literal["doubt", "time"] = "doubt"
    site: Words | None = None
    camera: Number | None = None
    recording: Key | None = None
    species: Words | None = None
    direction: Direction | Literal["rejected"] | None = None
    start_s: Seconds | None = None
    end_s: Seconds | None = None
    most: int = Field(50, ge=1, le=MOST_AT_ONCE)
    # The `place` of the last one seen. An undated passage has no value in order of time.
    after_value: float | None = Field(None, allow_inf_nan=False)
    after_sequence: int = Field(0, ge=0, lt=2**63)

    def conditions(self) -> list[ColumnElement[bool]]:
        own = passages.c
        found: list[ColumnElement[bool]] = []
        if self.state != "all":
            found.append(own.is_reviewed if self.state == "reviewed" else ~own.is_reviewed)
        if self.recording:
            found.append(own.recording_id == self.recording)
        if self.species:
            found.append(own.corrected_species == self.species)
        if self.direction:
            found.append(own.corrected_direction == (None if self.direction == "rejected" else str(self.direction)))
        if self.start_s is not None:
            found.append(own.unix_s >= self.start_s)
        if self.end_s is not None:
            found.append(own.unix_s < self.end_s)
        return found


@router.get("")
def find_passages(desk: OwnDesk, wanted: Annotated[Wanted, Query()]) -> list[dict[str, Any]]:
    by_doubt = wanted.order == "doubt" and wanted.state == "unreviewed"
    with desk.database.reading() as connection:
        cameras = Cameras(connection)
        ids = [each.id for each in cameras.site(wanted.site).added] if wanted.site else list(cameras)
        ids = ids if wanted.camera is None else [cameras[wanted.camera][1].id]
        rows = (_most_doubtful if by_doubt else _earliest)(connection, ids, wanted)
        described = describe(connection, rows)
    places = (
        {"after_value": row["doubt" if by_doubt else "unix_s"], "after_sequence": row["sequence"]} for row in rows
    )
    return [each | {"place": place} for each, place in zip(described, places, strict=True)]


@router.get("/{passage}")
def read_passage(desk: OwnDesk, passage: Key) -> dict[str, Any]:
    with desk.database.reading() as connection:
        return describe(connection, [row_with_id(connection, passage)])[0]


@router.get("/{passage}/similar")
def find_similar(
    desk: OwnDesk, passage: Key, most: Annotated[int, Query(ge=1, le=MOST_AT_ONCE)] = 60
) -> list[dict[str, Any]]:
    """The passage itself, and then the nearest."""
    with desk.database.reading() as connection:
        row_with_id(connection, passage)
    scores = {passage: None} | {key: score for key, score in desk.similar.nearest(passage, most) if key != passage}
    with desk.database.reading() as connection:
        described = {each["id"]: each for each in describe(connection, rows_with_ids(connection, scores))}
    return [described[key] | {"score": score} for key, score in scores.items() if key in described]


def _most_doubtful(connection: Connection, cameras: list[int], wanted: Wanted) -> list[Row]:
    own = passages.c
    filmed = (own.camera_id + 0).in_(cameras)  # the sum keeps SQLite from using the camera's index and then sorting
    query = select(passages).where(own.standing == COUNTED, filmed, *wanted.conditions())
    if wanted.after_value is not None:
        query = query.where(tuple_(own.doubt, own.sequence) < (wanted.after_value, wanted.after_sequence))
    return list(connection.execute(query.order_by(own.doubt.desc(), own.sequence.desc()).limit(wanted.most)).mappings())


def _earliest(connection: Connection, cameras: list[int], wanted: Wanted) -> list[Row]:
    start = BEGINNING if wanted.start_s is None else (wanted.start_s, 0)
    last_seen = -math.inf if wanted.after_value is None else wanted.after_value, wanted.after_sequence
    return list(list_passages(connection, cameras, wanted.most, max(start, last_seen), math.inf, *wanted.conditions()))
