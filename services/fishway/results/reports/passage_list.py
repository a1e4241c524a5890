"""The passages themselves, as they stand after species models and people."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, func, or_, select

from fishway.results.ledger.schema import ADDED, passages, recordings
from fishway.results.ledger.tallies import DECIDING_COLUMNS, FIGURES, Row, figures_of
from fishway.results.reports.cells import MACHINE, REVIEWED
from fishway.results.reports.lengths import length_cm


class Listed(NamedTuple):
    """After the time, each field is a column of the report."""

    unix_s: float | None
    camera: str
    passage_id: str
    direction: str
    species: str
    length_cm: float | None
    basis: str
    confidence: float | None  # the machine's, so none where a person decided
    machine_direction: str | None  # none for a fish that a person added
    machine_species: str | None
    source: str | None
    offset_s: float | None


def read_passages(
    connection: Connection, cameras: Mapping[int, str], spans_s: Sequence[Sequence[int]], widths_cm: Mapping[int, float]
) -> list[Listed]:
    """Just those that `up` and `down` count, in order of time and then the undated. `cameras` has names by id."""
    unix_s = passages.c.unix_s
    within = or_(unix_s.is_(None), *((unix_s >= start_s) & (unix_s < end_s) for start_s, end_s in spans_s))
    names = "unix_s", "camera_id", "id", "length_share", "offset_s"
    confidences = func.coalesce(passages.c.model_confidence, passages.c.confidence)
    query = select(*passages.c[names], recordings.c.path, confidences, *passages.c[DECIDING_COLUMNS])
    query = query.outerjoin_from(passages, recordings, passages.c.recording_id == recordings.c.id)
    query = query.where(passages.c.camera_id.in_(list(cameras)), within)
    query = query.order_by(unix_s.nulls_last(), "path", "offset_s")
    listed, decide = [], cache(_decide)  # there are few answers, so the rows share their words too
    for time_s, camera, key, share, offset_s, path, confidence, *deciding in connection.execute(query):
        if answer := decide(*deciding):
            now, basis, at_first = answer
            length, sureness = (
                length_cm(share, widths_cm.get(camera)),
                round(confidence, 3) if basis == MACHINE else None,
            )
            listed.append(
                Listed(
                    time_s,
                    cameras[camera],
                    key,
                    *now,
                    length,
                    basis,
                    sureness,
                    *at_first,
                    path,
                    offset_s if path else None,
                )
            )
    return listed


def _decide(*deciding: object) -> tuple[tuple[str, str], str, tuple[str | None, str | None]] | None:
    """Its direction and species, their basis, and the machine's. None if it is not counted."""
    row: Row = dict(zip(DECIDING_COLUMNS, deciding, strict=True))
    if not any(FIGURES[figure] == "corrected" for figure, _, _ in figures_of(row)):
        return None
    at_first = (None, None) if row["standing"] == ADDED else (row["direction"], row["species"])
    return (row["corrected_direction"], row["corrected_species"]), REVIEWED if row["is_reviewed"] else MACHINE, at_first
