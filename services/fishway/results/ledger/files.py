"""A recording's part of the ledger. Each count of some footage takes the place of the one before."""

from dataclasses import asdict, astuple
from operator import itemgetter

from sqlalchemy import Connection, RowMapping, select

from fishway.core.gaps import Gap
from fishway.core.records import Camera, CountedFile, Fingerprint
from fishway.results.ledger import rows
from fishway.results.ledger.repeats import mark_repeats
from fishway.results.ledger.reviews import hand_on_reviews
from fishway.results.ledger.schema import SUPERSEDED, cameras, passages, recordings, runs, spans
from fishway.results.ledger.spans import span_rows


def store(connection: Connection, file: CountedFile) -> list[str]:
    """Gives the ids of the passages that are gone, whose pictures and clips can then be deleted."""
    own = file.fingerprint
    alike = select(recordings).where((recordings.c.content == own.content) | (recordings.c.opening == own.opening))
    earlier = [row for row in connection.execute(alike).mappings() if row["id"] not in file.apart_from]
    if any(row["size_bytes"] > own.size_bytes for row in earlier):  # this is a copy that was cut short
        return []
    camera, run = rows.camera_id(connection, file.camera), rows.run_id(connection, file.recipe)
    replaced = [own.id, *(row["id"] for row in earlier)]
    gone = _replace_passages(connection, file, replaced, camera, run)

    connection.execute(recordings.delete().where(recordings.c.id.in_(replaced)))
    connection.execute(spans.delete().where(spans.c.recording_id.in_(replaced)))
    start_s, end_s = file.start_s, None if file.start_s is None else file.start_s + file.until_s
    as_given = {key: getattr(file, key) for key in ("path", "from_s", "until_s", "failure", "basis", "resume")}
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
            mark_repeats(connection, where, since_s, until_s)
    return gone


def find(connection: Connection, recording: str) -> CountedFile | None:
    whole = select(recordings, cameras.c.site, cameras.c.name, runs.c.recipe).select_from(
        recordings.join(cameras).join(runs, recordings.c.run_id == runs.c.id)
    )
    if (row := connection.execute(whole.where(recordings.c.id == recording)).mappings().first()) is None:
        return None
    own = [each for each in _passages_of(connection, [recording]) if each["standing"] != SUPERSEDED]
    return CountedFile(
        Fingerprint(*(row[key] for key in ("id", "content", "opening", "size_bytes", "modified_ns"))),
        Camera(row["site"], row["name"]),
        **{key: row[key] for key in ("path", "start_s", "recipe", "basis", "resume", "from_s", "until_s", "failure")},
        gaps=tuple(Gap(*gap) for gap in row["gaps"]),
        passages=tuple(map(rows.passage_record, own)),
        apart_from=tuple(row["apart_from"]),
    )


def _replace_passages(
    connection: Connection, file: CountedFile, replaced: list[str], camera: int, run: str
) -> list[str]:
    new = {record.passage_id: rows.passage_row(record, camera, run, file.fingerprint.id) for record in file.passages}
    old = {row["id"]: row for row in _passages_of(connection, replaced)}
    if new:  # a fish on the cut between two files may have been the other's
        old |= {row["id"]: row for row in connection.execute(select(passages).where(passages.c.id.in_(new))).mappings()}
    for key in new.keys() & old.keys():
        if old[key]["recording_id"] in replaced:
            new[key] |= {column: old[key][column] for column in rows.EVIDENCE_COLUMNS}

    dropped = [row for key, row in old.items() if key not in new]
    kept = hand_on_reviews(connection, dropped, [row for key, row in new.items() if key not in old])
    if old:
        rows.tally(connection, old.values(), -1)
        connection.execute(passages.delete().where(passages.c.id.in_(old.keys() - kept)))
        aside = {"standing": SUPERSEDED, "recording_id": file.fingerprint.id}
        connection.execute(passages.update().where(passages.c.id.in_(kept)).values(aside))
    rows.add_passages(connection, list(new.values()))
    return [row["id"] for row in dropped if row["id"] not in kept]


def _passages_of(connection: Connection, ids: list[str]) -> list[RowMapping]:
    query = select(passages).where(passages.c.recording_id.in_(ids)).order_by(passages.c.sequence)
    return list(connection.execute(query).mappings())
