"""CountsService over real gRPC, on SQLite and PostgreSQL."""

import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import islice

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from entries import NOON_S, counted, decide, describe, live, passage
from fishway.core.addresses import Address
from fishway.core.gaps import Gap
from fishway.core.passages import Direction
from fishway.core.records import Camera
from fishway.results.api import feed, servicer
from fishway.results.ledger.corrections import Review
from fishway.results.ledger.position import new_epoch
from fishway.rpc.server import Server
from fishway.v1 import counts_pb2 as pb
from fishway.v1.counts_pb2_grpc import CountsServiceStub
from servers import HOST, Link, Postgres, free_port

Code = grpc.StatusCode
WEST = Camera("weir", "west")


@pytest.fixture
def port(ledger, monkeypatch):
    monkeypatch.setattr(servicer, "HEARTBEAT_S", 0.1)
    monkeypatch.setattr("fishway.rpc.server.DRAIN_S", 0)
    server = Server([servicer.CountsServicer(ledger.database)], Address(HOST, number := free_port()), None)
    yield number
    server.drain()


@pytest.fixture
def connect():
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    with ExitStack() as channels:
        yield lambda port: channels.enter_context(grpc.insecure_channel(f"{HOST}:{port}", options))


@pytest.fixture
def api(port, connect):
    return CountsServiceStub(connect(port))


def moment(unix_s):
    return datetime.fromtimestamp(unix_s, UTC)


def pages(method, request, field):
    while True:
        response = method(request)
        yield from getattr(response, field)
        if not response.next_page_token:
            return
        request.page_token = response.next_page_token


def watch(api, **fields):
    return api.WatchPassages(pb.WatchPassagesRequest(**fields), timeout=60)


def next_fish(stream, number):
    return list(islice((each for each in stream if each.HasField("passage")), number))


def code_of(call):
    with pytest.raises(grpc.RpcError) as refusal:
        call()
    return refusal.value.code()


def test_sites_and_cameras_are_listed_with_their_settings(api, ledger):
    describe(ledger, cameras=["west", "east"], timezone="Europe/Oslo", day_starts="6:00")
    describe(ledger, "大坝")

    sites = list(pages(api.ListSites, pb.ListSitesRequest(page_size=1), "sites"))
    cameras = list(pages(api.ListCameras, pb.ListCamerasRequest(page_size=2), "cameras"))

    weir = pb.Site(name="sites/weir", time_zone="Europe/Oslo", day_starts="06:00", total_of=[cameras[1].name])
    assert (sites[0], [site.name for site in sites[1:]]) == (weir, ["sites/大坝"])
    assert [(each.name, each.in_site_total, each.reason) for each in cameras] == [
        ("sites/weir/cameras/east", False, "not counted yet"),
        ("sites/weir/cameras/west", True, "not counted yet"),
        ("sites/大坝/cameras/east", True, "not counted yet"),
    ]


def test_totals_carry_their_times_and_follow_a_correction_and_a_blind_camera(api, ledger):
    now_s = round(time.time())
    live(ledger, now_s - 90_000, now_s, fish := [passage(now_s - 80), passage(now_s - 4000, "down")])
    stream = api.WatchTotals(pb.WatchTotalsRequest(name="sites/weir"), timeout=60)

    (site,) = next(stream).totals.sites
    assert (site.up, site.down, site.last_hour.up, site.last_hour.down) == (1, 1, 1, 0)
    assert {site.quality, site.today.quality, site.last_hour.quality} == {pb.QUALITY_GOOD}
    assert site.counted_until_time.seconds == now_s <= site.source_time.seconds + 1

    decide(ledger, Review(fish[0].passage_id, "Ann", Direction.DOWN, "eel"))
    live(ledger, now_s, now_s + 2, gaps=[Gap(now_s, now_s + 2, "black picture")])

    site = next(each.totals.sites[0] for each in stream if each.totals.sites[0].quality == pb.QUALITY_BAD)
    assert (site.up, site.corrected_up, site.corrected_down, site.last_hour.reason) == (1, 0, 2, "black picture")
    alone = api.GetTotals(pb.GetTotalsRequest(name="sites/weir/cameras/east"))
    assert (len(alone.sites), alone.cameras[0].species, alone.sequence) == (0, site.species, 2)


def test_counts_follow_the_sites_clock_and_show_unobserved_and_undated_time(api, ledger):
    describe(ledger, timezone="America/St_Johns")
    start_s = datetime(2025, 11, 2, 2, 30, tzinfo=UTC).timestamp()  # midnight, before the clocks go back
    fish = [passage(start_s + offset_s) for offset_s in (-1, 0, 25 * 3600 - 1, 25 * 3600)]
    live(ledger, start_s - 60, start_s + 26 * 3600, fish, [Gap(start_s + 100, start_s + 200, "black picture")])
    ledger.record([counted("a", [passage(5, start_s=None)], None, gaps=(Gap(10, 20, "black picture"),))])
    asked = {"parent": "sites/weir", "start_time": moment(start_s + 5), "end_time": moment(start_s + 3 * 86_400)}

    days, hours, season = (
        list(pages(api.ListCounts, pb.ListCountsRequest(interval=interval, page_size=size, **asked), "counts"))
        for interval, size in ((pb.INTERVAL_DAY, 2), (pb.INTERVAL_HOUR, 25), (pb.INTERVAL_SEASON, 1))
    )

    assert [(day.up, day.observed_s, day.quality) for day in days] == [
        (2, 25 * 3600 - 100, pb.QUALITY_GOOD),
        (1, 3600, pb.QUALITY_UNCERTAIN),
        (0, 0, pb.QUALITY_BAD),
    ]
    assert [hour.start_time.seconds - start_s for hour in hours] == [3600 * number for number in range(72)]
    assert sum(hour.up for hour in hours) == season[0].up == 3
    undated = api.ListCounts(pb.ListCountsRequest(**asked)).undated
    assert (undated.up, undated.observed_s) == (1, 50)


def test_passages_are_paged_in_order_across_cameras_and_ties(api, ledger):
    east, west = ([passage(NOON_S + second // 2, name=(name, second)) for second in range(7)] for name in "ew")
    undated = [passage(second, start_s=None) for second in range(4)]
    live(ledger, NOON_S, NOON_S + 9, east)
    live(ledger, NOON_S, NOON_S + 9, west, camera=WEST)
    ledger.record([counted("a", undated, None)])
    decide(ledger, Review(undated[0].passage_id, "Ann", None, "unknown"))

    listed = list(pages(api.ListPassages, pb.ListPassagesRequest(page_size=3), "passages"))

    expected = undated + sorted(east + west, key=lambda each: each.unix_s)
    assert [each.id for each in listed] == [each.passage_id for each in expected]
    assert listed[0].correction == pb.Correction(species="unknown", reviewed=True)
    times = {"start_time": moment(NOON_S + 1), "end_time": moment(NOON_S + 2)}
    some = api.ListPassages(pb.ListPassagesRequest(parent="sites/weir/cameras/west", **times)).passages
    assert [each.id for each in some] == [each.passage_id for each in west[2:4]]


def test_wrong_requests_get_their_statuses(api, ledger):
    describe(ledger, cameras=["east", "west"])
    token = api.ListCameras(pb.ListCamerasRequest(page_size=1)).next_page_token

    for call in (
        lambda: api.GetTotals(pb.GetTotalsRequest(name="weir")),
        lambda: api.ListCameras(pb.ListCamerasRequest(parent="sites/weir", page_token=token)),
        lambda: api.ListSites(pb.ListSitesRequest(page_token="é")),
        lambda: api.ListSites(pb.ListSitesRequest(page_size=-1)),
        lambda: api.ListCounts(pb.ListCountsRequest(parent="sites/weir")),
        lambda: api.ListCounts(pb.ListCountsRequest(parent="sites/weir", start_time={"seconds": -(10**11)})),
    ):
        assert code_of(call) == Code.INVALID_ARGUMENT
    assert code_of(lambda: api.GetTotals(pb.GetTotalsRequest(name="sites/weir/cameras/north"))) == Code.NOT_FOUND
    assert code_of(lambda: next(watch(api, parent="sites/dam"))) == Code.NOT_FOUND
    assert code_of(lambda: next(watch(api, after_sequence=1))) == Code.OUT_OF_RANGE


def test_a_watcher_gets_each_fish_once_through_a_backlog_and_a_recount(api, ledger, monkeypatch):
    monkeypatch.setattr(servicer, "READ_AT_ONCE", 4)
    file = counted("a", [passage(5 * number, start_s=NOON_S) for number in range(10)])
    ledger.record([file])
    every = watch(api)

    assert [each.passage.id for each in next_fish(every, 10)] == [each.passage_id for each in file.passages]
    ledger.record([file])
    live(ledger, 0, 10, [passage(1)], camera=WEST)

    (last,) = next_fish(every, 1)
    assert (last.sequence, last.passage.camera, last.passage.live) == (11, "sites/weir/cameras/west", True)
    assert next_fish(watch(api, parent=last.passage.camera), 1) == [last]
    beat = next(each for each in watch(api, parent="sites/weir/cameras/east") if each.sequence == 11)
    assert not beat.HasField("passage")


def test_a_link_that_drops_silently_shows_in_the_heartbeats_and_resuming_delivers_the_three_fish(port, connect, ledger):
    live(ledger, 0, 10, [passage(1)])
    with Link(port) as link:
        stream = watch(CountsServiceStub(connect(link.port)))
        (last,) = next_fish(stream, 1)
        assert [each.HasField("passage") for each in islice(stream, 3)] == [False] * 3
        link.silence()
        live(ledger, 10, 20, missed := [passage(11), passage(12), passage(13)])

        heard = []
        with pytest.raises(grpc.RpcError), closing_after(1, stream):
            heard.extend(stream)
        assert not any(each.HasField("passage") for each in heard)

        link.mend()
        stream = watch(CountsServiceStub(connect(link.port)), after_sequence=last.sequence, epoch=last.epoch)
        assert [each.passage.id for each in next_fish(stream, 3)] == [each.passage_id for each in missed]
        assert next(stream) == pb.WatchPassagesResponse(epoch=last.epoch, sequence=4)


@contextmanager
def closing_after(silence_s, stream):
    timer = threading.Timer(silence_s, stream.cancel)
    timer.start()
    yield
    timer.cancel()


def test_a_new_epoch_ends_the_watchers_and_refuses_their_places(api, ledger):
    live(ledger, 0, 10, [passage(1)])
    stream = watch(api)
    (last,) = next_fish(stream, 1)

    with ledger.database.writing() as connection:
        new_epoch(connection)

    assert code_of(lambda: list(stream)) == Code.OUT_OF_RANGE
    assert code_of(lambda: next(watch(api, after_sequence=1, epoch=last.epoch))) == Code.OUT_OF_RANGE
    assert next_fish(watch(api), 1)[0].epoch > last.epoch


@pytest.mark.parametrize("ledger", ["SQLite"], indirect=True)
def test_with_more_subscribers_than_there_is_room_for_health_and_totals_still_answer(port, connect, monkeypatch):
    monkeypatch.setattr(servicer, "HEARTBEAT_S", 30)
    clients = [CountsServiceStub(connect(port)) for _ in range(4)]
    streams = []
    for number in range(feed.MOST_WATCHERS):
        streams.append(clients[number % 4].WatchPassages(pb.WatchPassagesRequest()))
        next(streams[-1])

    assert {code_of(lambda: next(watch(clients[0]))) for _ in range(600)} == {Code.RESOURCE_EXHAUSTED}
    health = health_pb2_grpc.HealthStub(connect(port)).Check(health_pb2.HealthCheckRequest(), timeout=30)
    assert health.status == health_pb2.HealthCheckResponse.SERVING
    assert clients[0].GetTotals(pb.GetTotalsRequest(), timeout=30).epoch


def test_a_clip_counted_twice_through_the_service_shows_once_and_heartbeats_stop_with_the_database(
    suite, clip, connect, tmp_path
):
    with Postgres(tmp_path / "postgres") as postgres:
        results = suite.start("run", "results", FISHWAY_DATABASE_URL=postgres.url)
        api = CountsServiceStub(connect(results.port))
        stream = api.WatchPassages(pb.WatchPassagesRequest(), timeout=300)

        for upstream in ("right", "left"):
            ran = suite.command("count", clip, "--upstream", upstream, FISHWAY_SERVICES__RESULTS=results.address)
            assert ran.returncode == 0, ran.stderr

        (site,) = api.GetTotals(pb.GetTotalsRequest()).sites
        assert (site.up, site.down, site.corrected_up, site.corrected_down) == (2, 1, 1, 2)
        assert site.reason == "recordings only"
        assert [each.sequence for each in next_fish(stream, 3)] == [1, 2, 3]
        postgres.stop()
        assert code_of(lambda: next_fish(stream, 1)) == Code.UNAVAILABLE
