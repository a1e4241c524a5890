"""The seconds in which a camera was observed. Time that several spans hold counts once."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike
from sqlalchemy import Connection, select

from fishway.core.calendars import QUARTER_S, QUARTERS_A_DAY
from fishway.core.errors import UsageError
from fishway.results.ledger.schema import observed_days, spans

SECONDS = np.dtype("<f8")
LONGEST_ENTRY_S = 100 * 365 * 86_400


def observed_between(connection: Connection, cameras: Collection[int], edges_s: ArrayLike) -> dict[int, np.ndarray]:
    """For each camera, the seconds between each edge and the next, from the spans themselves."""
    edges = np.asarray(edges_s, float)
    near = spans.c.camera_id.in_(cameras), spans.c.end_s > float(edges[0]), spans.c.start_s < float(edges[-1])
    query = select(spans.c.camera_id, spans.c.start_s, spans.c.end_s).where(*near, spans.c.reason.is_(None))
    # The running sum of observed time, at each moment when it starts or stops rising.
    corners = {camera: [(float(edges[0]), 0.0)] for camera in cameras}
    for camera, start_s, end_s in sorted(map(tuple, connection.execute(query))):
        last_s, sum_s = corners[camera][-1]
        if end_s > (start_s := max(start_s, last_s)):
            corners[camera] += [(start_s, sum_s), (end_s, sum_s + end_s - start_s)]
    return {camera: np.diff(np.interp(edges, *np.transpose(own))) for camera, own in corners.items()}


def refresh(connection: Connection, camera: int, start_s: float, end_s: float) -> None:
    """Bring the quarter hours up to date after the camera's spans have changed in that time."""
    if end_s - start_s > LONGEST_ENTRY_S:
        raise UsageError("An entry covers over 100 years. Give its times in seconds.")
    if end_s <= start_s:
        return
    first, end = int(start_s // QUARTER_S), math.ceil(end_s / QUARTER_S)
    first_day, skipped = divmod(first, QUARTERS_A_DAY)
    days = np.zeros((math.ceil(end / QUARTERS_A_DAY) - first_day, QUARTERS_A_DAY), SECONDS)
    own = observed_days.c.camera_id == camera, observed_days.c.day.between(first_day, first_day + len(days) - 1)
    for row in connection.execute(observed_days.delete().where(*own).returning(observed_days)):
        days[row.day - first_day] = np.frombuffer(row.quarters, SECONDS)
    seconds = observed_between(connection, [camera], np.arange(first, end + 1) * QUARTER_S)[camera]
    days.flat[skipped : skipped + len(seconds)] = seconds
    if watched := np.flatnonzero(days.any(axis=1)).tolist():
        rows = [{"camera_id": camera, "day": first_day + each, "quarters": days[each].tobytes()} for each in watched]
        connection.execute(observed_days.insert(), rows)
