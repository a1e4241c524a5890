"""Keeping a fish out of the totals when other footage of the same camera and time has already counted it."""

from bisect import bisect_right
from typing import Any

from sqlalchemy import Connection, select

from fishway.results.ledger.likeness import SAME_MOMENT_S, same_fish
from fishway.results.ledger.schema import COUNTED, REPEAT, passages, recordings, spans
from fishway.results.ledger.tallies import Changes


def mark_repeats(connection: Connection, camera: int, start_s: float, end_s: float, changes: Changes) -> None:
    """Live time that was observed stands. Of two files, which separate runs counted, the first one's fish stands."""
    near = passages.c.unix_s.between(start_s - 2 * SAME_MOMENT_S, end_s + 2 * SAME_MOMENT_S)
    own = passages.c.camera_id == camera, near, passages.c.standing.in_((COUNTED, REPEAT))
    every = list(connection.execute(select(passages).where(*own).order_by(passages.c.sequence)).mappings())
    filed = [row for row in every if row["recording_id"] is not None]
    if not filed:
        return

    reach = spans.c.camera_id == camera, spans.c.end_s >= start_s, spans.c.start_s <= end_s
    watched = select(spans.c.start_s, spans.c.end_s).where(*reach, spans.c.recording_id.is_(None))
    edges_s = [edge for span in connection.execute(watched.filter_by(reason=None).order_by("end_s")) for edge in span]
    repeats = {row["id"] for row in filed if bisect_right(edges_s, row["unix_s"]) % 2}

    ids = {row["recording_id"] for row in filed}
    files = {row.id: row for row in connection.execute(select(recordings).where(recordings.c.id.in_(ids)))}

    def share_footage(later: Any, earlier: Any) -> bool:
        one, other = files[later["recording_id"]], files[earlier["recording_id"]]
        if one is other or one.id in other.apart_from or other.id in one.apart_from:
            return False
        both_hold_it = other.start_s <= later["unix_s"] <= other.end_s and one.start_s <= earlier["unix_s"] <= one.end_s
        return bool(both_hold_it and later["direction"] == earlier["direction"])

    standing: list[Any] = []
    for file in dict.fromkeys(row["recording_id"] for row in filed):
        its = [row for row in filed if row["recording_id"] == file and row["id"] not in repeats]
        repeats |= {later["id"] for later, _ in same_fish(its, standing, "unix_s", share_footage)}
        standing += [row for row in its if row["id"] not in repeats]
    for row in filed:
        due = REPEAT if row["id"] in repeats else COUNTED
        if start_s <= row["unix_s"] <= end_s and row["standing"] != due:
            connection.execute(passages.update().where(passages.c.id == row["id"]).values(standing=due))
            changes.note([row], [{**row, "standing": due}])
