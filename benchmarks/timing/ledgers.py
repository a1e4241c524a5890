"""A ledger with a year of passages, spread evenly over two cameras, five species and both directions."""

import time
from contextlib import closing, contextmanager

import numpy as np
from sqlalchemy import text

from entries import EAST, describe, live
from fishway.core.calendars import QUARTER_S, QUARTERS_A_DAY
from fishway.core.records import Camera
from fishway.results.ledger import schema
from fishway.results.ledger.service import Ledger
from fishway.results.ledger.tallies import NUMBER

YEAR_S = 365 * 86_400
CAMERAS = (EAST, Camera("weir", "west"))
SPECIES, WAYS = ("unknown", "salmon", "trout", "eel", "lamprey"), ("up", "down")
KINDS = len(CAMERAS) * len(SPECIES) * len(WAYS)


@contextmanager
def filled(data, number, url=None):
    """The ledger, and the end of its year, which is late enough for the last hour to be full after the filling."""
    ledger, end_s = Ledger(data, url), int(time.time()) + 300
    with closing(ledger.database):
        fill(ledger, number, end_s)
        yield ledger, end_s


def choice(values, index):
    return f"CASE {index} % {len(values)} " + " ".join(f"WHEN {n} THEN '{v}'" for n, v in enumerate(values)) + " END"


def fill(ledger, number, end_s):
    """In bulk: passage n is of kind n % KINDS, and the sums are worked out to match."""
    start_s, step_s = end_s - YEAR_S, YEAR_S / (number + 1)
    describe(
        ledger, cameras=["east", "west"], total_of=["east", "west"], timezone="America/St_Johns", day_starts="6:00"
    )
    for camera in CAMERAS:
        live(ledger, start_s, end_s, camera=camera)
    is_sqlite = ledger.database.kind == "SQLite"
    counting = f"(WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT {number}) SELECT n FROM up)"
    numbers = counting if is_sqlite else f"generate_series(1, {number}) AS n"
    moment = f"{start_s} + n * CAST({step_s!r} AS DOUBLE PRECISION)"
    species, way = choice(SPECIES, "n / 2"), choice(WAYS, "n / 10")
    shared = {"sequence": "n", "id": "'p' || (1000000000000000 + n)", "camera_id": "1 + n % 2", "unix_s": moment}
    shared |= {"direction": way, "species": species, "confidence": "0.9", "length_px": "200", "stored_s": moment}
    own = {"run_id": "(SELECT id FROM runs)", "standing": "'counted'", "offset_s": moment, "track_id": "n"}
    own |= {"views": "'[[0, 0.4, 0.45, 0.6, 0.55]]'", "corrected_direction": way, "corrected_species": species}
    own |= {"doubt": "(CAST(n AS BIGINT) * 7919 % 1000003) / 1000003.0", "revision": "0"}
    own |= dict.fromkeys(("awaits_evidence", "has_picture", "is_reviewed"), "false")
    with ledger.database.writing() as connection:
        if not is_sqlite:
            connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
            connection.execute(text("SET LOCAL session_replication_role = replica"))  # no check of each foreign key
            connection.execute(text("SET LOCAL maintenance_work_mem = '1GB'"))
        for index in schema.passages.indexes:
            index.drop(connection)
        for table, columns in (("passages", shared | own), ("journal", shared | {"is_live": "true"})):
            values = ", ".join(columns.values())
            connection.execute(text(f"INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM {numbers}"))
        for index in schema.passages.indexes:
            index.create(connection)
        for kind in range(1, KINDS + 1):
            key = {"camera_id": 1 + kind % 2, "species": SPECIES[kind // 2 % 5], "direction": WAYS[kind // 10 % 2]}
            add_sums(connection, key, start_s + np.arange(kind, number + 1, KINDS) * step_s)
        connection.execute(schema.ledger.update().values(sequence=number, journalled=number))
        if not is_sqlite:
            connection.execute(text("ANALYZE"))


def add_sums(connection, key, times_s):
    figures = dict.fromkeys(("machine", "corrected", "totaliser", "site_totaliser"), len(times_s))
    connection.execute(schema.tallies.insert(), key | figures | {"is_live": True})
    first_day = int(times_s[0] // 86_400)
    quarters = (times_s // QUARTER_S).astype(int) - first_day * QUARTERS_A_DAY
    days = np.bincount(quarters, minlength=367 * QUARTERS_A_DAY).reshape(-1, QUARTERS_A_DAY)
    rows = [
        key | {"day": day, "quarters": np.array([own, own, 0 * own], NUMBER).tobytes()}
        for day, own in enumerate(days, first_day)
    ]
    connection.execute(schema.counted_days.insert(), rows)
