"""The read API's speed with ten million passages, on SQLite and PostgreSQL: `python benchmarks/read_api.py`.

The passages are spread evenly over a year, two cameras, five species and both directions, so that no quarter hour is
empty. Each call is timed by a client of `fishway run results`. The watchers' fish are stored by this process.
"""

import argparse
import os
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import grpc
import numpy as np
from sqlalchemy import text

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from entries import EAST, describe, live, passage
from fishway.core.calendars import QUARTER_S, QUARTERS_A_DAY
from fishway.core.records import Camera
from fishway.results.ledger import schema
from fishway.results.ledger.service import Ledger
from fishway.results.ledger.tallies import NUMBER
from fishway.v1 import counts_pb2 as pb
from fishway.v1.counts_pb2_grpc import CountsServiceStub
from servers import Postgres
from suite import Suite

YEAR_S, WATCHERS, WATCHED_FISH = 365 * 86_400, 50, 40
CAMERAS = (EAST, Camera("weir", "west"))
SPECIES, WAYS = ("unknown", "salmon", "trout", "eel", "lamprey"), ("up", "down")
KINDS = len(CAMERAS) * len(SPECIES) * len(WAYS)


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
    own |= {"revision": "0"} | dict.fromkeys(("awaits_evidence", "has_picture", "is_reviewed"), "false")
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


def timed(call, times):
    call()
    taken_s = []
    for _ in range(times):
        began_s = time.perf_counter()
        call()
        taken_s.append(time.perf_counter() - began_s)
    return taken_s


def watch_delays(connect, ledger, after, end_s):
    """From just before each fish is stored until each watcher has it."""
    stored_s, delays_s = {}, []

    def follow(stream):
        for response in stream:
            if response.HasField("passage"):
                delays_s.append(time.perf_counter() - stored_s[response.passage.id])
                if response.sequence == after + WATCHED_FISH:
                    return

    streams = [connect().WatchPassages(pb.WatchPassagesRequest(after_sequence=after)) for _ in range(WATCHERS)]
    watchers = [threading.Thread(target=follow, args=[stream]) for stream in streams if next(stream)]
    for watcher in watchers:
        watcher.start()
    for number, pause_s in enumerate(np.random.default_rng(0).uniform(0.1, 0.3, WATCHED_FISH)):
        time.sleep(pause_s)
        fish = passage(end_s + number)
        stored_s[fish.passage_id] = time.perf_counter()
        live(ledger, end_s + number, end_s + number + 1, [fish])
    for watcher in watchers:
        watcher.join()
    assert len(delays_s) == WATCHERS * WATCHED_FISH
    return delays_s


def measure(kind, number, folder):
    with ExitStack() as stack:
        suite = stack.enter_context(Suite(folder))
        url = stack.enter_context(Postgres(folder / "postgres")).url if kind == "PostgreSQL" else None
        ledger, end_s = Ledger(suite.data, url), int(time.time()) + 300  # so the last hour is full after the filling
        stack.callback(ledger.database.close)
        fill(ledger, number, end_s)
        print(f"{kind}: filled in {time.time() + 300 - end_s:.0f} s", file=sys.stderr)
        address = suite.start("run", "results", FISHWAY_DATABASE_URL=url or "").address
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]

        def connect():
            return CountsServiceStub(stack.enter_context(grpc.insecure_channel(address, options)))

        api, times = connect(), {"start_time": {"seconds": end_s - YEAR_S}, "end_time": {"seconds": end_s}}
        year = pb.ListCountsRequest(parent="sites/weir", page_size=1000, **times)
        page = pb.ListPassagesRequest(start_time={"seconds": end_s - YEAR_S // 2})
        (site,) = api.GetTotals(pb.GetTotalsRequest()).sites
        assert site.up + site.down == sum(day.up + day.down for day in api.ListCounts(year).counts) == number
        for name, work in {
            "Totals": lambda: timed(lambda: api.GetTotals(pb.GetTotalsRequest()), 200),
            "A year by day": lambda: timed(lambda: api.ListCounts(year), 40),
            "A page of 100 passages": lambda: timed(lambda: api.ListPassages(page), 40),
            f"A fish to {WATCHERS} watchers": lambda: watch_delays(connect, ledger, number, end_s),
        }.items():
            figures = " | ".join(f"{each:.1f}" for each in 1000 * np.percentile(work(), [50, 95, 100]))
            print(f"| {kind} | {name} | {figures} | {os.getloadavg()[0]:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=10_000_000)
    parser.add_argument("--only", choices=["SQLite", "PostgreSQL"])
    arguments = parser.parse_args()
    print("| Ledger | Call | Median, ms | 95%, ms | Worst, ms | Load |\n|---|---|---|---|---|---|")
    for kind in [arguments.only] if arguments.only else ["SQLite", "PostgreSQL"]:
        with tempfile.TemporaryDirectory(prefix="fishway-read-api-") as name:  # about 8 GB
            measure(kind, arguments.passages, Path(name))
