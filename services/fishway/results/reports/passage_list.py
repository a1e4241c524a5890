"""The passages themselves, as they stand after species models and people."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, or_, select

from fishway.results.ledger.schema import ADDED, passages, recordings
from fishway.results.ledger.tallies import FIGURES, figures_of
from fishway.results.reports.cells import DECIDING_COLUMNS, MACHINE, REVIEWED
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
    names = "id", "camera_id", "unix_s", "offset_s", "length_share", "confidence", "model_confidence"
    query = select(*passages.c[*names, *DECIDING_COLUMNS], recordings.c.path)
    query = query.outerjoin_from(passages, recordings, passages.c.recording_id == recordings.c.id)
    query = query.where(passages.c.camera_id.in_(list(cameras)), within)
    listed = []
    for row in connection.execute(query.order_by(unix_s.nulls_last(), "path", "offset_s")).mappings():
        if any(FIGURES[figure] == "corrected" for figure, _, _ in figures_of(row)):
            confidence = row["confidence"] if row["model_confidence"] is None else row["model_confidence"]
            is_reviewed, is_added = row["is_reviewed"], row["standing"] == ADDED
            listed.append(
                Listed(
                    row["unix_s"],
                    cameras[row["camera_id"]],
                    row["id"],
                    row["corrected_direction"],
                    row["corrected_species"],
                    length_cm(row["length_share"], widths_cm.get(row["camera_id"])),
                    REVIEWED if is_reviewed else MACHINE,
                    None if is_reviewed else round(confidence, 3),
                    None if is_added else row["direction"],
                    None if is_added else row["species"],
                    row["path"],
                    row["offset_s"] if row["path"] else None,
                )
            )
    return listed
