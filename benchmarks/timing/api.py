"""The API that SCADA reads, as a client of `fishway run results` meets it."""

import threading
import time
from contextlib import ExitStack

import grpc
import numpy as np
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from entries import live, passage
from fishway.v1 import counts_pb2 as pb
from fishway.v1.counts_pb2_grpc import CountsServiceStub
from servers import Postgres
from suite import Suite
from timing.bench import waits_ms
from timing.ledgers import YEAR_S, filled
from timing.processes import peak_mb
from timing.tables import Waits

WATCHERS, WATCHED_FISH = 50, 15
OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]


def api(bench):
    """the SCADA API with 100,000 passages and a million; with --scale 10, ten million, which take 8 GB"""
    for kind in ("SQLite", "PostgreSQL"):
        table = Waits(f"The SCADA API, on {kind}")
        for number in bench.sizes(100_000):
            with bench.scratch() as folder, Suite(folder) as suite:
                url = suite.enter_context(Postgres(folder / "postgres")).url if kind == "PostgreSQL" else None
                with filled(suite.data, number, url) as (ledger, end_s):
                    server = suite.start("run", "results", FISHWAY_DATABASE_URL=url or "")
                    for job, taken_ms, beside in calls(server.address, ledger, number, end_s):
                        table.add(job, f"{number:,} passages", taken_ms, peak_mb(server), beside)


def calls(address, ledger, number, end_s):
    with ExitStack() as stack:
        channel, *others = (stack.enter_context(grpc.insecure_channel(address, OPTIONS)) for _ in range(WATCHERS + 1))
        stub, health = CountsServiceStub(channel), HealthStub(channel)
        times = {"start_time": {"seconds": end_s - YEAR_S}, "end_time": {"seconds": end_s}}
        year = pb.ListCountsRequest(parent="sites/weir", page_size=1000, **times)
        page = pb.ListPassagesRequest(start_time={"seconds": end_s - YEAR_S // 2})
        (site,) = stub.GetTotals(pb.GetTotalsRequest()).sites
        assert site.up + site.down == sum(day.up + day.down for day in stub.ListCounts(year).counts) == number
        empty = {"an empty call": waits_ms(lambda: health.Check(HealthCheckRequest()), 100)}
        yield "Totals", waits_ms(lambda: stub.GetTotals(pb.GetTotalsRequest()), 60), empty
        yield "A year by day", waits_ms(lambda: stub.ListCounts(year), 20), empty
        yield "A page of 100 passages", waits_ms(lambda: stub.ListPassages(page), 40), empty
        delays_ms, storing_ms = watch(others, ledger, number, end_s)
        yield f"A fish to {WATCHERS} watchers", delays_ms, {"storing it": storing_ms}


def watch(channels, ledger, after, end_s):
    """From just before this process stores each fish until each watcher has it, and until it is stored."""
    began_s, delays_s, storing_s = {}, [], []

    def follow(stream):
        for response in stream:
            if response.HasField("passage"):
                delays_s.append(time.perf_counter() - began_s[response.passage.id])
                if response.sequence == after + WATCHED_FISH:
                    return

    request = pb.WatchPassagesRequest(after_sequence=after)
    streams = [CountsServiceStub(channel).WatchPassages(request) for channel in channels]
    watchers = [threading.Thread(target=follow, args=[stream]) for stream in streams if next(stream)]
    for watcher in watchers:
        watcher.start()
    for number, pause_s in enumerate(np.random.default_rng(0).uniform(0.1, 0.3, WATCHED_FISH)):
        time.sleep(pause_s)
        fish = passage(end_s + number)
        began_s[fish.passage_id] = time.perf_counter()
        live(ledger, end_s + number, end_s + number + 1, [fish])
        storing_s.append(time.perf_counter() - began_s[fish.passage_id])
    for watcher in watchers:
        watcher.join()
    assert len(delays_s) == WATCHERS * WATCHED_FISH
    return 1000 * np.array(delays_s), 1000 * np.array(storing_s)
