"""What people and later species models make of a passage. The machine's answer and the totalisers stay as they are."""

import secrets
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, bindparam, select

from fishway.core.errors import UsageError
from fishway.core.passages import Direction
from fishway.core.records import Camera, PassageRecord
from fishway.results.ledger import rows
from fishway.results.ledger.likeness import same_fish
from fishway.results.ledger.schema import ADDED, passages, recordings, reviews
from fishway.results.ledger.tallies import Row, retally

MOST_DECISIONS = 10_000  # in one transaction, so that the cameras get their turn
LAST_FRAME_S = 0.5  # a player may run on a little past what was counted
LONGEST_SPECIES = 100
_REVIEW_COLUMNS = ("corrected_direction", "corrected_species", "is_reviewed", "revision")


class Stale(UsageError):
    """The passage is no longer as its reviewer saw it."""


@dataclass(frozen=True, slots=True)
class Review:
    """`direction` is None for something that was no passage. `seen_revision` is the one that its author was shown."""

    passage_id: str
    author: str
    direction: Direction | None
    species: str
    seen_revision: int | None = None


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """Gives the passage back to the machine."""

    passage_id: str
    author: str
    seen_revision: int | None = None


@dataclass(frozen=True, slots=True)
class Naming:
    """A species model's answer. It is kept, but does not show, while a person's review stands."""

    passage_id: str
    model: str
    species: str
    confidence: float


Decision = Review | Withdrawal | Naming


def correct(connection: Connection, decisions: Iterable[Decision]) -> dict[str, Row]:
    """Apply them in order, and give the passages' new rows by id. A Naming of a passage that is gone is passed over."""
    if len(decisions := list(decisions)) > MOST_DECISIONS:
        raise UsageError(f"Up to {MOST_DECISIONS} passages can be corrected at once. Split them up.")
    query = select(passages).where(passages.c.id.in_({each.passage_id for each in decisions}))
    before: dict[str, Row] = {row["id"]: row for row in connection.execute(query).mappings()}
    after, revisions = dict(before), []
    for decision in decisions:
        if not isinstance(decision, Withdrawal):
            check_species(decision.species)
        key, row = decision.passage_id, after.get(decision.passage_id)
        if isinstance(decision, Naming):
            answer = {"model": decision.model, "model_species": decision.species}
            after |= {key: _settled({**row, **answer, "model_confidence": decision.confidence})} if row else {}
            continue
        if row is None or decision.seen_revision not in (None, row["revision"]):
            raise Stale(f"The passage {key} has been reviewed or counted again meanwhile. Look at it afresh.")
        is_review = isinstance(decision, Review)
        direction, species = (decision.direction, decision.species) if isinstance(decision, Review) else (None, None)
        review = direction and direction.value, species, is_review, row["revision"] + 1
        after[key] = _settled({**row, **dict(zip(_REVIEW_COLUMNS, review, strict=True))})
        said = {"author": decision.author, "direction": review[0], "species": species, "decided_s": time.time()}
        revisions.append({"passage_id": key, "revision": review[-1], **said})
    if revisions:
        connection.execute(reviews.insert(), revisions)
    if after:
        columns = *_REVIEW_COLUMNS, *rows.MODEL_COLUMNS, "doubt"
        values = [{"key": key} | {column: row[column] for column in columns} for key, row in after.items()]
        connection.execute(passages.update().where(passages.c.id == bindparam("key")), values)
    retally(connection, before.values(), after.values())
    return after


def add_missed(
    connection: Connection, source: Camera | str, offset_s: float, author: str, direction: Direction, species: str
) -> Row:
    """A fish that only a person saw. `source` is a recording's id, or a live camera, whose offsets count from 1970."""
    place: tuple[int, str, str | None, float | None, float | None] | None
    if isinstance(source, Camera):
        row = rows.camera_row(connection, source)
        place = (row["id"], row["run_id"], None, 0.0, row["watermark_s"]) if row else None
    else:
        row = connection.execute(select(recordings).where(recordings.c.id == source)).mappings().first()
        place = (row["camera_id"], row["run_id"], source, row["start_s"], row["until_s"]) if row else None
    if place is None or place[-1] is None or not 0 <= offset_s <= place[-1] + LAST_FRAME_S:
        raise UsageError("The ledger has no footage of that camera at that time. Choose a time that has been counted.")
    (camera, run, recording, start_s, _), offset_s = place, min(offset_s, place[-1])
    key, unix_s = "p" + secrets.token_hex(8), None if start_s is None else start_s + offset_s
    record = PassageRecord(key, offset_s, unix_s, direction, species, 1, 0, 0, awaits_evidence=False)
    rows.add_passages(connection, [rows.passage_row(record, camera, run, recording) | {"standing": ADDED}])
    return correct(connection, [Review(key, author, direction, species)])[key]


def hand_on(
    connection: Connection, old: Mapping[str, Row], new: dict[str, dict[str, Any]], is_turned: bool
) -> list[Row]:
    """Give the same fish in a new count its corrections. Gives the reviewed rows that it lacks, which must be kept.

    If upstream has been turned, a reviewer who left a direction as it was had only gone by the wrong arrow.
    """
    dropped = {key: row for key, row in old.items() if key not in new}
    same = [(old[key], new[key]) for key in old.keys() & new.keys()]
    for clock in (_best_seen_s, itemgetter("offset_s")):  # a fish is best seen at one time, wherever the line is
        paired = {row["id"] for pair in same for row in pair}
        left = ([{**row, "at_s": clock(row)} for key, row in own.items() if key not in paired] for own in (old, new))
        same += [(old[one["id"]], new[other["id"]]) for one, other in same_fish(next(left), next(left), "at_s")]
    for earlier, later in same:
        if earlier["species"] == later["species"]:  # or else the new count has the later word
            later |= {column: earlier[column] for column in rows.MODEL_COLUMNS}
        later |= _settled(later | {column: earlier[column] for column in _REVIEW_COLUMNS})
        if is_turned and earlier["corrected_direction"] == earlier["direction"]:
            later["corrected_direction"] = later["direction"]
        if dropped.pop(earlier["id"], None) and earlier["revision"]:
            connection.execute(reviews.update().filter_by(passage_id=earlier["id"]).values(passage_id=later["id"]))
    return [row for row in dropped.values() if row["revision"]]


def _best_seen_s(row: Row) -> float:
    return float(row["views"][0][0] if row["views"] else row["offset_s"])


def _settled(row: dict[str, Any]) -> dict[str, Any]:
    """A person's word stands, then the latest model's, then the first answer."""
    row = row | {"doubt": 1 - row["confidence"] * (row["model_confidence"] if row["model"] else 1)}
    if row["is_reviewed"]:
        return row
    return row | {"corrected_direction": row["direction"], "corrected_species": row["model_species"] or row["species"]}


def check_species(species: str) -> None:
    if not species.strip() or len(species) > LONGEST_SPECIES or not species.isprintable():
        raise UsageError(f"Give a species a name of 1 to {LONGEST_SPECIES} characters, on one line.")
