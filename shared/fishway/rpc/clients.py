"""Each stage's Protocol, implemented by calling its service."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from fishway.core.arrays import Floats, Pixels
from fishway.core.choices import Enhancement
from fishway.core.detections import Detections, Frame
from fishway.core.errors import Unavailable
from fishway.core.passages import Identity
from fishway.core.patience import patiently
from fishway.core.records import ENTRY_NAMES, Camera, CameraLog, Claim, CountedFile, Entry, Survey
from fishway.core.stages import DetectorInput, Status
from fishway.core.tracking import Batch, Opening, Tracked
from fishway.rpc.channels import CALL_DEADLINE_S, CHECK_DEADLINE_S, STREAM_DEADLINE_S, Link
from fishway.rpc.exchange import exchange
from fishway.rpc.messages import from_message, plain, to_message
from fishway.v1 import (
    detector_pb2,
    detector_pb2_grpc,
    embedder_pb2,
    embedder_pb2_grpc,
    enhancer_pb2,
    enhancer_pb2_grpc,
    results_pb2,
    results_pb2_grpc,
    status_pb2,
    status_pb2_grpc,
    tracker_pb2,
    tracker_pb2_grpc,
)

DESCRIPTION_KEPT_S = 60  # the service may be given another model


class RemoteEnhancer:
    def __init__(self, link: Link, method: Enhancement) -> None:
        self._link, self._method, self._stub = link, method, enhancer_pb2_grpc.EnhancerServiceStub(link.channel)

    def enhance(self, pictures: Iterable[Pixels]) -> Iterator[Pixels]:
        requests = (to_message(enhancer_pb2.EnhanceRequest, picture=each, method=self._method) for each in pictures)
        return (plain(reply.picture) for reply in exchange(self._link, self._stub.Enhance, requests))


class RemoteDetector:
    def __init__(self, link: Link) -> None:
        self._link, self._stub = link, detector_pb2_grpc.DetectorServiceStub(link.channel)
        self._described = lru_cache(self._ask)

    def describe(self, width: int, height: int) -> DetectorInput:
        period = time.monotonic() // DESCRIPTION_KEPT_S
        return patiently(lambda: self._described(width, height, period), self._link.patience_s)

    def detect(self, frames: Iterable[Frame]) -> Iterator[Detections]:
        requests = (to_message(detector_pb2.DetectRequest, frame) for frame in frames)
        replies = exchange(self._link, self._stub.Detect, requests)
        return (from_message(Detections, reply.detections) for reply in replies)

    def _ask(self, width: int, height: int, _period: float) -> DetectorInput:
        with self._link.explained():
            request = detector_pb2.DescribeRequest(width=width, height=height)
            return from_message(DetectorInput, self._stub.Describe(request, timeout=CALL_DEADLINE_S))


class RemoteEmbedder:
    def __init__(self, link: Link) -> None:
        self._link, self._stub = link, embedder_pb2_grpc.EmbedderServiceStub(link.channel)

    def embed(self, batches: Iterable[Sequence[Pixels]]) -> Iterator[Floats]:
        requests = (to_message(embedder_pb2.EmbedRequest, crops=crops) for crops in batches)
        return (plain(reply.vectors) for reply in exchange(self._link, self._stub.Embed, requests))

    def identify(self, fish: Iterable[Sequence[Pixels]]) -> Iterator[Identity]:
        requests = (to_message(embedder_pb2.IdentifyRequest, crops=views) for views in fish)
        return (from_message(Identity, reply.identity) for reply in exchange(self._link, self._stub.Identify, requests))

    def species_model(self) -> str:
        def ask() -> str:
            with self._link.explained():
                return self._stub.GetSpeciesModel(embedder_pb2.GetSpeciesModelRequest(), timeout=CALL_DEADLINE_S).model

        return patiently(ask, self._link.patience_s)


class RemoteTracker:
    def __init__(self, link: Link) -> None:
        self._link, self._stub = link, tracker_pb2_grpc.TrackerServiceStub(link.channel)

    def track(self, opening: Opening, batches: Iterable[Batch]) -> Iterator[Tracked]:
        first = to_message(tracker_pb2.TrackRequest, opening=opening)
        rest = (to_message(tracker_pb2.TrackRequest, batch=batch) for batch in batches)
        with self._link.explained():
            for reply in self._stub.Track(chain([first], rest), timeout=STREAM_DEADLINE_S):
                yield from_message(Tracked, reply)


class RemoteResults:
    def __init__(self, link: Link) -> None:
        self._link, self._stub = link, results_pb2_grpc.ResultsServiceStub(link.channel)

    def record(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            request = to_message(results_pb2.RecordRequest, **{ENTRY_NAMES[type(entry)]: entry})
            with self._link.explained():
                if not list(self._stub.Record(iter([request]), timeout=CALL_DEADLINE_S)):
                    raise Unavailable("The results service ended a stream early.")

    def claim(self, camera: Camera, source: str, recipe: str) -> Claim:
        request = to_message(results_pb2.ClaimRequest, camera=camera, source=source, recipe=recipe)
        with self._link.explained():
            return from_message(Claim, self._stub.Claim(request, timeout=CALL_DEADLINE_S))

    def find_counted(self, ids: Iterable[str]) -> Iterator[CountedFile | None]:
        requests = (results_pb2.FindCountedRequest(id=each) for each in ids)
        for reply in exchange(self._link, self._stub.FindCounted, requests):
            yield from_message(CountedFile, reply.counted_file) if reply.HasField("counted_file") else None

    def read_camera(self, camera: Camera, since_s: float, awaiting_evidence: bool = False) -> CameraLog:
        fields = {"camera": camera, "since_s": since_s, "awaiting_evidence": awaiting_evidence}
        with self._link.explained():
            request = to_message(results_pb2.ReadCameraRequest, **fields)
            return from_message(CameraLog, self._stub.ReadCamera(request, timeout=CALL_DEADLINE_S))

    def survey(self, cameras: bool = True) -> Survey:
        with self._link.explained():
            request = results_pb2.SurveyRequest(cameras=cameras)
            return from_message(Survey, self._stub.Survey(request, timeout=CALL_DEADLINE_S))


def get_status(link: Link) -> Status:
    with link.explained():
        stub = status_pb2_grpc.StatusServiceStub(link.channel)
        return from_message(Status, stub.GetStatus(status_pb2.GetStatusRequest(), timeout=CHECK_DEADLINE_S))
