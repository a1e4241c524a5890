"""CountsService."""

import math
import time
from collections.abc import Iterator
from itertools import islice

import grpc
from sqlalchemy import Connection

from fishway.core import quality
from fishway.core.calendars import edges_until
from fishway.core.errors import UsageError
from fishway.core.resource_names import parse_name
from fishway.results.api import messages
from fishway.results.api.feed import Feed, shared
from fishway.results.api.paging import Page
from fishway.results.ledger import journal
from fishway.results.ledger.counts import count_intervals, count_undated
from fishway.results.ledger.database import Database
from fishway.results.ledger.listing import list_passages, place_of
from fishway.results.ledger.position import Position, read_position
from fishway.results.ledger.sites import Site, SiteCamera, read_sites
from fishway.results.ledger.totals import read_totals
from fishway.rpc.guard import Refusal
from fishway.v1 import counts_pb2 as pb
from fishway.v1 import counts_pb2_grpc

HEARTBEAT_S = 2.0
TOTALS_EVERY_S, TOTALS_APART_S = 1.0, 0.2  # at the least and at the most
READ_AT_ONCE = 500  # from the journal

Context = grpc.ServicerContext


class CountsServicer(counts_pb2_grpc.CountsServiceServicer):
    name = "fishway.v1.CountsService"

    def __init__(self, database: Database) -> None:
        self._database, self._feed = database, Feed(database)
        self._shared_totals = shared(lambda name, *_when: self._totals(name), 128)
        self._latest_fish = shared(self._fish, 16)

    def add_to(self, server: grpc.Server) -> None:
        counts_pb2_grpc.add_CountsServiceServicer_to_server(self, server)

    def ListSites(self, request: pb.ListSitesRequest, context: Context) -> pb.ListSitesResponse:
        page = Page(request, str)
        with self._database.reading() as connection:
            rest = [site for site in read_sites(connection) if page.after is None or site.name > page.after]
        sites, token = page.cut(rest, lambda site: site.name)
        return pb.ListSitesResponse(sites=map(messages.site, sites), next_page_token=token)

    def ListCameras(self, request: pb.ListCamerasRequest, context: Context) -> pb.ListCamerasResponse:
        def key(own: SiteCamera) -> tuple[str, str]:
            return own.camera.site, own.camera.name

        page, now_s = Page(request, tuple[str, str]), time.time()
        with self._database.reading() as connection:
            _, every = _named(connection, request.parent)
        cameras, token = page.cut([each for each in every if page.after is None or key(each) > page.after], key)
        return pb.ListCamerasResponse(cameras=[messages.camera(each, now_s) for each in cameras], next_page_token=token)

    def GetTotals(self, request: pb.GetTotalsRequest, context: Context) -> pb.GetTotalsResponse:
        self._database.position()  # totals that have gone back are never given under the old epoch
        return self._totals(request.name)

    def WatchTotals(self, request: pb.WatchTotalsRequest, context: Context) -> Iterator[pb.WatchTotalsResponse]:
        with self._feed.watching():
            position = self._database.position()
            while context.is_active():
                tick = time.monotonic() // TOTALS_EVERY_S
                yield pb.WatchTotalsResponse(totals=self._shared_totals(request.name, position, tick))
                time.sleep(TOTALS_APART_S)
                position = self._feed.wait(position, (tick + 1) * TOTALS_EVERY_S - time.monotonic())

    def ListCounts(self, request: pb.ListCountsRequest, context: Context) -> pb.ListCountsResponse:
        page, now_s, (site, camera) = Page(request, int), time.time(), parse_name(request.parent)
        start_s, end_s = messages.seconds(request, "start_time", math.inf), messages.seconds(request, "end_time", now_s)
        if site is None or start_s >= end_s or request.interval not in pb.Interval.values():
            raise UsageError("Give a site or a camera as parent, a start_time before the end, and a known interval.")
        with self._database.reading() as connection:
            (own,), cameras = _named(connection, request.parent)
            ids = [each.id for each in (cameras if camera else own.added)]
            walk = own.calendar.hour_edges if request.interval == pb.INTERVAL_HOUR else own.calendar.day_edges
            every = edges_until(walk(start_s if page.after is None else page.after), end_s)
            edges_s = list(every if request.interval == pb.INTERVAL_SEASON else islice(every, page.size + 2))
            edges_s = [edges_s[0], edges_s[-1]] if request.interval == pb.INTERVAL_SEASON else edges_s
            counts, token = page.cut(count_intervals(connection, ids, edges_s), lambda count: int(count.end_s))
            undated = messages.undated(*count_undated(connection, ids)) if page.after is None else None
        verdicts = (quality.of_interval(each.start_s, each.end_s, each.observed_s, now_s) for each in counts)
        return pb.ListCountsResponse(
            counts=map(messages.count, counts, verdicts), next_page_token=token, undated=undated
        )

    def ListPassages(self, request: pb.ListPassagesRequest, context: Context) -> pb.ListPassagesResponse:
        page = Page(request, tuple[float, int])
        start_s = messages.seconds(request, "start_time", -math.inf)
        if start_s >= (end_s := messages.seconds(request, "end_time", math.inf)):
            raise UsageError("Give a start_time that is before the end_time.")
        with self._database.reading() as connection:
            cameras = {each.id: each.camera for each in _named(connection, request.parent)[1]}
            found = list_passages(connection, cameras, page.size + 1, page.after or (start_s, 0), end_s)
        rows, token = page.cut(found, place_of)
        passages = [messages.passage(row, cameras[row["camera_id"]]) for row in rows]
        return pb.ListPassagesResponse(passages=passages, next_page_token=token)

    def WatchPassages(self, request: pb.WatchPassagesRequest, context: Context) -> Iterator[pb.WatchPassagesResponse]:
        site, camera = parse_name(request.parent)
        with self._database.reading() as connection:
            _named(connection, request.parent)
        with self._feed.watching():
            start = latest = self._database.position()
            if request.epoch not in (0, start.epoch) or not 0 <= request.after_sequence <= start.sequence:
                raise _lost_history(start)
            sent, due_s = request.after_sequence, -math.inf
            while context.is_active():
                if time.monotonic() >= due_s:
                    yield pb.WatchPassagesResponse(epoch=start.epoch, sequence=sent)
                    due_s = time.monotonic() + HEARTBEAT_S
                if sent >= latest.sequence:
                    latest = self._feed.wait(latest, due_s - time.monotonic())
                    if latest[:2] != start[:2]:
                        raise _lost_history(latest)
                    continue
                # One that is catching up reads for itself, so that it does not hold up those that are not.
                read = self._fish if latest.sequence - sent > READ_AT_ONCE else self._latest_fish
                for own_site, own_camera, response in read(start._replace(sequence=sent), latest.sequence):
                    sent = response.sequence
                    if site in (None, own_site) and camera in (None, own_camera):
                        yield response
                        due_s = time.monotonic() + HEARTBEAT_S

    def _totals(self, name: str) -> pb.GetTotalsResponse:
        camera, now_s = parse_name(name)[1], time.time()
        with self._database.reading() as connection:
            position, every = read_position(connection), read_totals(connection, _named(connection, name)[0], now_s)
        response = pb.GetTotalsResponse(epoch=position.epoch, sequence=position.sequence)
        for totals in every:
            if camera in (None, totals.camera):
                (response.sites if totals.camera is None else response.cameras).append(messages.totals(totals, now_s))
        return response

    def _fish(self, after: Position, until: int) -> list[tuple[str, str, pb.WatchPassagesResponse]]:
        with self._database.reading() as connection:
            position = read_position(connection)
            rows = journal.read(connection, after.sequence, min(until - after.sequence, READ_AT_ONCE))
        if position[:2] != after[:2] or not rows:
            raise _lost_history(position)
        return [
            (
                row["site"],
                row["name"],
                pb.WatchPassagesResponse(epoch=after.epoch, sequence=row["sequence"], passage=messages.journalled(row)),
            )
            for row in rows
        ]


def _named(connection: Connection, name: str) -> tuple[list[Site], list[SiteCamera]]:
    site, camera = parse_name(name)
    sites = read_sites(connection, site)
    cameras = [each for own in sites for each in own.cameras if camera in (None, each.camera.name)]
    if site is not None and not cameras:
        raise Refusal(grpc.StatusCode.NOT_FOUND, f"The ledger has no {name[:300]}. ListCameras gives the names.")
    return sites, cameras


def _lost_history(position: Position) -> Refusal:
    return Refusal(
        grpc.StatusCode.OUT_OF_RANGE,
        f"The ledger is at sequence {position.sequence} of epoch {position.epoch}, and does not hold your place. "
        "It may have been restored. Discard what you derived from the stream, and start again from 0.",
    )
