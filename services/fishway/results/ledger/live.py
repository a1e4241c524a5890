"""A live camera's part of the ledger: its epoch, its watermark, and all that lies before that."""

import json
import math
import time
from collections.abc import Sequence

from sqlalchemy import Connection, RowMapping, exists, select

from fishway.core.errors import Fenced
from fishway.core.gaps import Gap
from fishway.core.records import Camera, CameraLog, Claim, Posting
from fishway.results.ledger import journal, naming, observed, rows
from fishway.results.ledger.repeats import mark_repeats
from fishway.results.ledger.schema import COUNTED, NAMING, cameras, ledger, passages, recordings, runs, spans
from fishway.results.ledger.setups import read_setup
from fishway.results.ledger.spans import span_rows
from fishway.results.ledger.tallies import Changes, Row, retally

MOST_AWAITING = 100  # in one answer


def claim(connection: Connection, camera: Camera, source: str, recipe: str) -> Claim:
    rows.camera_id(connection, camera)
    row = rows.camera_row(connection, camera)
    assert row is not None
    # With the clock in it, an epoch still rises after the ledger has been restored from a backup.
    epoch = max((row["epoch"] or 0) + 1, time.time_ns() // 1_000_000)
    changes = {"epoch": epoch, "source": source, "run_id": rows.run_id(connection, recipe)}
    connection.execute(cameras.update().where(cameras.c.id == row["id"]).values(changes))
    identity = connection.execute(select(ledger.c.identity)).scalar_one()
    return Claim(identity, epoch, _watermark_s(row), row["checkpoint"] or b"")


def post(connection: Connection, posting: Posting) -> None:
    row = rows.camera_row(connection, posting.camera)
    if row is None or row["epoch"] != posting.epoch:
        raise Fenced(f"Another stream has claimed {posting.camera}. Check that only one ingest has that camera.")
    watermark_s = posting.from_s if row["watermark_s"] is None else row["watermark_s"]
    if posting.from_s > watermark_s:
        raise Fenced(f"The ledger of {posting.camera} has gone back, so counting resumes from its watermark.")
    if posting.until_s < watermark_s:
        return

    sent = {record.passage_id: record for record in posting.passages}
    stored = set(connection.scalars(select(passages.c.id).where(passages.c.id.in_(sent)))) if sent else set()
    fresh = [rows.passage_row(each, row["id"], row["run_id"], None) for key, each in sent.items() if key not in stored]
    if fresh and json.loads(connection.scalar(select(runs.c.recipe).filter_by(id=row["run_id"])) or "{}").get(
        "species"
    ):
        fresh = [each | {"standing": NAMING} for each in fresh]
    rows.add_passages(connection, fresh)
    naming.count_overdue(connection, row["id"])
    fault = _extend_spans(connection, row["id"], watermark_s, posting)
    _add_up(connection, row["id"], watermark_s, posting, fresh)
    changes = {"watermark_s": posting.until_s, "checkpoint": posting.checkpoint, "fault": fault}
    connection.execute(cameras.update().where(cameras.c.id == row["id"]).values(changes))


def read(connection: Connection, camera: Camera, since_s: float, awaiting_evidence: bool) -> CameraLog:
    if (row := rows.camera_row(connection, camera)) is None:
        return CameraLog(-math.inf)
    own = passages.c.camera_id == row["id"], passages.c.recording_id.is_(None), passages.c.unix_s >= since_s
    query, gaps = (
        select(passages).where(*own, passages.c.standing.in_([COUNTED, NAMING])).order_by(passages.c.unix_s),
        [],
    )
    if awaiting_evidence:
        query = query.where(passages.c.awaits_evidence).limit(MOST_AWAITING)
    else:
        gaps = _gaps(_live_spans(connection, row["id"], since_s))
    records = map(rows.passage_record, connection.execute(query).mappings())
    return CameraLog(_watermark_s(row), tuple(records), tuple(gaps), read_setup(connection, row["id"]))


def _add_up(connection: Connection, camera: int, watermark_s: float, posting: Posting, fresh: Sequence[Row]) -> None:
    """A camera that is catching up may reach time whose recording has already been counted."""
    changes = Changes()
    changes.note([], fresh)
    since_s = min([watermark_s, *(gap.start_s for gap in posting.gaps), *(row["offset_s"] for row in fresh)])
    own = recordings.c.camera_id == camera, recordings.c.end_s >= since_s, recordings.c.start_s <= posting.until_s
    if is_recorded := bool(connection.scalar(select(exists().where(*own)))):
        mark_repeats(connection, camera, since_s, posting.until_s, changes)
    retally(connection, changes.before.values(), changes.after.values())
    journal.add_unseen(connection, changes, is_recount=is_recorded)


def _extend_spans(connection: Connection, camera: int, watermark_s: float, posting: Posting) -> str | None:
    """Gives the reason of the last one. A gap may reach back, and take time that was stored as observed."""
    changed_s = min([watermark_s, *(gap.start_s for gap in posting.gaps)])
    reached = _live_spans(connection, camera, changed_s)
    start_s = reached[0]["start_s"] if reached else watermark_s
    redrawn = span_rows(start_s, posting.until_s, [*_gaps(reached), *posting.gaps], camera_id=camera)
    connection.execute(spans.delete().where(spans.c.id.in_([span["id"] for span in reached])))
    if redrawn:
        connection.execute(spans.insert(), redrawn)
    observed.refresh(connection, camera, max(changed_s, start_s), posting.until_s)
    return redrawn[-1]["reason"] if redrawn else None


def _live_spans(connection: Connection, camera: int, since_s: float) -> list[RowMapping]:
    own = spans.c.camera_id == camera, spans.c.end_s >= since_s
    every = connection.execute(select(spans).where(*own).order_by(spans.c.end_s)).mappings()
    return [span for span in every if span["recording_id"] is None]


def _gaps(found: list[RowMapping]) -> list[Gap]:
    return [Gap(span["start_s"], span["end_s"], span["reason"]) for span in found if span["reason"]]


def _watermark_s(row: RowMapping) -> float:
    return -math.inf if row["watermark_s"] is None else float(row["watermark_s"])
