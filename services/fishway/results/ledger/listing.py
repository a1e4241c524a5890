"""Passages a page at a time: the undated first, then in order of time."""

import heapq
import math
from collections.abc import Collection
from itertools import islice

from sqlalchemy import ColumnElement, Connection, RowMapping, select, tuple_

from fishway.results.ledger.schema import COUNTED, REPEAT, passages

Place = tuple[float, int]  # a passage's time, which is minus infinity if it is undated, and its sequence
BEGINNING: Place = (-math.inf, 0)


def place_of(row: RowMapping) -> Place:
    return -math.inf if row["unix_s"] is None else row["unix_s"], row["sequence"]


def list_passages(
    connection: Connection,
    cameras: Collection[int],
    most: int,
    after: Place = BEGINNING,
    end_s: float = math.inf,
    *conditions: ColumnElement[bool],
) -> list[RowMapping]:
    """Those that the machine counts or a person has decided. To start at a time, give `after` as (that time, 0)."""
    unix_s, sequence, standing = passages.c.unix_s, passages.c.sequence, passages.c.standing
    stands = (standing == COUNTED) | (passages.c.is_reviewed & (standing != REPEAT))
    parts = [(unix_s >= after[0]) & (unix_s < end_s) & (tuple_(unix_s, sequence) > after)]
    if after[0] == -math.inf:
        parts.append(unix_s.is_(None) & (sequence > after[1]))
    query = select(passages).where(stands, *conditions).order_by(unix_s, sequence).limit(most)
    # One camera at a time, the index gives the order. Together, the database would sort all their passages.
    each = (query.where(passages.c.camera_id == camera, part) for camera in cameras for part in parts)
    return list(islice(heapq.merge(*(connection.execute(own).mappings().all() for own in each), key=place_of), most))
