"""A recording's part of the ledger. Each count of some footage takes the place of the one before."""

import json
from dataclasses import asdict, astuple
from operator import itemgetter

from sqlalchemy import Connection, RowMapping, select

from fishway.core.gaps import Gap
from fishway.core.records import Camera, CountedFile, Fingerprint
from fishway.results.ledger import journal, observed, rows
from fishway.results.ledger.corrections import hand_on
from fishway.results.ledger.repeats import mark_repeats
from fishway.results.ledger.schema import (
    ADDED,
    COUNTED,
    REPEAT,
    SUPERSEDED,
    cameras,
    passages,
    recordings,
    runs,
    sites,
    spans,
)
from fishway.results.ledger.similar import forget_looks
from fishway.results.ledger.sites import hand_over_total
from fishway.results.ledger.spans import span_rows
from fishway.results.ledger.tallies import Changes, retally

_AS_GIVEN = ("path", "from_s", "until_s", "failure", "basis", "resume", "timezone")


def store(connection: Connection, file: CountedFile) -> list[str]:
    """Gives the ids of the passages that are gone, whose pictures and clips can then be deleted."""
    own = file.fingerprint
    alike = select(recordings).where((recordings.c.content == own.content) | (recordings.c.opening == own.opening))
    earlier = [row for row in connection.execute(alike).mappings() if row["id"] not in file.apart_from]
    if any(row["size_bytes"] > own.size_bytes for row in earlier):  # this is a copy that was cut short
        return []
    camera, run = rows.camera_id(connection, file.camera), rows.run_id(connection, file.recipe)
    replaced = [own.id, *(row["id"] for row in earlier)]
    changes = Changes()
    gone = _replace_passages(connection, file, replaced, camera, run, changes)
    if file.timezone:
        undescribed = sites.update().filter_by(name=file.camera.site, is_described=False)
        # The first file's zone stands, until footage is counted again in another.
        is_corrected = any(row["timezone"] != file.timezone for row in earlier)
        undescribed = undescribed if is_corrected else undescribed.filter_by(timezone=None)
        connection.execute(undescribed.values(timezone=file.timezone))

    connection.execute(recordings.delete().where(recordings.c.id.in_(replaced)))
    connection.execute(spans.delete().where(spans.c.recording_id.in_(replaced)))
    start_s, end_s = file.start_s, None if file.start_s is None else file.start_s + file.until_s
    as_given = {key: getattr(file, key) for key in _AS_GIVEN}
    placed = {"camera_id": camera, "run_id": run, "start_s": start_s, "end_s": end_s}
    lists = {"gaps": list(map(astuple, file.gaps)), "apart_from": list(file.apart_from)}
    connection.execute(recordings.insert(), asdict(own) | as_given | placed | lists)
    if start_s is not None and end_s is not None:
        gaps = [Gap(start_s + gap.start_s, start_s + gap.end_s, gap.reason) for gap in file.gaps]
        if drawn := span_rows(start_s + file.from_s, end_s, gaps, camera_id=camera, recording_id=own.id):
            connection.execute(spans.insert(), drawn)
    for where, since_s, until_s in {
        (camera, start_s, end_s),
        *map(itemgetter("camera_id", "start_s", "end_s"), earlier),
    }:
        if since_s is not None and until_s is not None:
            mark_repeats(connection, where, since_s, until_s, changes)
            observed.refresh(connection, where, since_s, until_s)
    for left in {row["camera_id"] for row in earlier} - {camera}:
        hand_over_total(connection, left, camera)
    retally(connection, changes.before.values(), changes.after.values())
    journal.add_unseen(connection, changes, is_recount=any(row["size_bytes"] == own.size_bytes for row in earlier))
    return gone


def find(connection: Connection, recording: str) -> CountedFile | None:
    whole = select(recordings, cameras.c.site, cameras.c.name, runs.c.recipe).select_from(
        recordings.join(cameras).join(runs, recordings.c.run_id == runs.c.id)
    )
    if (row := connection.execute(whole.where(recordings.c.id == recording)).mappings().first()) is None:
        return None
    own = [each for each in _passages_of(connection, [recording]) if each["standing"] in (COUNTED, REPEAT)]
    return CountedFile(
        Fingerprint(*(row[key] for key in ("id", "content", "opening", "size_bytes", "modified_ns"))),
        Camera(row["site"], row["name"]),
        **{key: row[key] for key in (*_AS_GIVEN, "start_s", "recipe")},
        gaps=tuple(Gap(*gap) for gap in row["gaps"]),
        passages=tuple(map(rows.passage_record, own)),
        apart_from=tuple(row["apart_from"]),
    )


def _replace_passages(
    connection: Connection, file: CountedFile, replaced: list[str], camera: int, run: str, changes: Changes
) -> list[str]:
    new = {record.passage_id: rows.passage_row(record, camera, run, file.fingerprint.id) for record in file.passages}
    old = {row["id"]: row for row in _passages_of(connection, replaced)}
    if new:  # a fish on the cut between two files may have been the other's
        old |= {row["id"]: row for row in connection.execute(select(passages).where(passages.c.id.in_(new))).mappings()}
    for key in new.keys() & old.keys():
        if old[key]["recording_id"] in replaced:
            new[key] |= {column: old[key][column] for column in rows.EVIDENCE_COLUMNS}

    recipes = connection.scalars(select(runs.c.recipe).where(runs.c.id.in_({row["run_id"] for row in old.values()})))
    is_turned = len({json.loads(recipe).get("upstream") for recipe in (*recipes, file.recipe)}) > 1
    kept = [
        {**row, "standing": ADDED if row["standing"] == ADDED else SUPERSEDED}
        | {"recording_id": file.fingerprint.id, "camera_id": camera}
        | {"unix_s": None if file.start_s is None else file.start_s + row["offset_s"]}
        for row in hand_on(connection, old, new, is_turned)
    ]
    if old:
        connection.execute(passages.delete().where(passages.c.id.in_(old)))
    rows.add_passages(connection, [*new.values(), *kept])
    changes.note(old.values(), [*new.values(), *kept])
    forget_looks(connection, gone := list(old.keys() - changes.after.keys()))
    return gone


def _passages_of(connection: Connection, ids: list[str]) -> list[RowMapping]:
    query = select(passages).where(passages.c.recording_id.in_(ids)).order_by(passages.c.sequence)
    return list(connection.execute(query).mappings())
