"""Each contract, served by an object of its stage's Protocol."""

import math
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from typing import Any

import grpc

from fishway.core.arrays import Pixels
from fishway.core.choices import Enhancement
from fishway.core.detections import Frame
from fishway.core.errors import UsageError
from fishway.core.records import ENTRY_NAMES, Camera, CountedFile, Entry, Posting, Results
from fishway.core.stages import LONGEST_SIDE_PX, Detector, Embedder, Enhancer, ServiceStatus, Tracker
from fishway.core.tracking import Batch, Opening
from fishway.rpc.limits import MOST_CROPS
from fishway.rpc.messages import from_message, plain, to_message
from fishway.v1 import (
    common_pb2,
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

Context = grpc.ServicerContext


class EnhancerServicer(enhancer_pb2_grpc.EnhancerServiceServicer):
    name = "fishway.v1.EnhancerService"

    def __init__(self, enhancer_for: Callable[[Enhancement], Enhancer]) -> None:
        self._enhancer_for = enhancer_for

    def add_to(self, server: grpc.Server) -> None:
        enhancer_pb2_grpc.add_EnhancerServiceServicer_to_server(self, server)

    def Enhance(
        self, request_iterator: Iterator[enhancer_pb2.EnhanceRequest], context: Context
    ) -> Iterator[enhancer_pb2.EnhanceResponse]:
        for request in request_iterator:
            method = Enhancement.MSRCP if request.method == enhancer_pb2.ENHANCEMENT_MSRCP else Enhancement.MSRCR
            (picture,) = self._enhancer_for(method).enhance([_picture(request.picture)])
            yield to_message(enhancer_pb2.EnhanceResponse, picture=picture)


class DetectorServicer(detector_pb2_grpc.DetectorServiceServicer):
    name = "fishway.v1.DetectorService"

    def __init__(self, detector: Detector) -> None:
        self._detector = detector

    def add_to(self, server: grpc.Server) -> None:
        detector_pb2_grpc.add_DetectorServiceServicer_to_server(self, server)

    def Describe(self, request: detector_pb2.DescribeRequest, context: Context) -> detector_pb2.DescribeResponse:
        if not (request.width and request.height):
            raise UsageError("Give the width and the height of the camera's pictures.")
        return to_message(detector_pb2.DescribeResponse, self._detector.describe(request.width, request.height))

    def Detect(
        self, request_iterator: Iterator[detector_pb2.DetectRequest], context: Context
    ) -> Iterator[detector_pb2.DetectResponse]:
        for found in self._detector.detect(map(_frame, request_iterator)):
            yield to_message(detector_pb2.DetectResponse, detections=found)


class EmbedderServicer(embedder_pb2_grpc.EmbedderServiceServicer):
    name = "fishway.v1.EmbedderService"

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def add_to(self, server: grpc.Server) -> None:
        embedder_pb2_grpc.add_EmbedderServiceServicer_to_server(self, server)

    def Embed(
        self, request_iterator: Iterator[embedder_pb2.EmbedRequest], context: Context
    ) -> Iterator[embedder_pb2.EmbedResponse]:
        for vectors in self._embedder.embed(map(_crops, request_iterator)):
            yield to_message(embedder_pb2.EmbedResponse, vectors=vectors)

    def Identify(
        self, request_iterator: Iterator[embedder_pb2.IdentifyRequest], context: Context
    ) -> Iterator[embedder_pb2.IdentifyResponse]:
        for identity in self._embedder.identify(_crops(request, least=1) for request in request_iterator):
            yield to_message(embedder_pb2.IdentifyResponse, identity=identity)

    def GetSpeciesModel(
        self, request: embedder_pb2.GetSpeciesModelRequest, context: Context
    ) -> embedder_pb2.GetSpeciesModelResponse:
        return embedder_pb2.GetSpeciesModelResponse(model=self._embedder.species_model())


class TrackerServicer(tracker_pb2_grpc.TrackerServiceServicer):
    name = "fishway.v1.TrackerService"

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker

    def add_to(self, server: grpc.Server) -> None:
        tracker_pb2_grpc.add_TrackerServiceServicer_to_server(self, server)

    def Track(
        self, request_iterator: Iterator[tracker_pb2.TrackRequest], context: Context
    ) -> Iterator[tracker_pb2.TrackResponse]:
        if (first := next(request_iterator, None)) is None:
            return
        if not first.opening.timeline:
            raise UsageError("A stream's first message must be an opening that names its timeline.")
        for reply in self._tracker.track(from_message(Opening, first.opening), map(_batch, request_iterator)):
            yield to_message(tracker_pb2.TrackResponse, reply)


class ResultsServicer(results_pb2_grpc.ResultsServiceServicer):
    name = "fishway.v1.ResultsService"

    def __init__(self, results: Results) -> None:
        self._results = results

    def add_to(self, server: grpc.Server) -> None:
        results_pb2_grpc.add_ResultsServiceServicer_to_server(self, server)

    def Record(
        self, request_iterator: Iterator[results_pb2.RecordRequest], context: Context
    ) -> Iterator[results_pb2.RecordResponse]:
        for request in request_iterator:
            self._results.record([_entry(request)])
            yield results_pb2.RecordResponse()

    def Claim(self, request: results_pb2.ClaimRequest, context: Context) -> results_pb2.ClaimResponse:
        claim = self._results.claim(_camera(request.camera), request.source, request.recipe)
        return to_message(results_pb2.ClaimResponse, claim)

    def FindCounted(
        self, request_iterator: Iterator[results_pb2.FindCountedRequest], context: Context
    ) -> Iterator[results_pb2.FindCountedResponse]:
        for file in self._results.find_counted(request.id for request in request_iterator):
            yield to_message(results_pb2.FindCountedResponse, counted_file=file)

    def ReadCamera(self, request: results_pb2.ReadCameraRequest, context: Context) -> results_pb2.ReadCameraResponse:
        found = self._results.read_camera(_camera(request.camera), request.since_s, request.awaiting_evidence)
        return to_message(results_pb2.ReadCameraResponse, found)

    def Survey(self, request: results_pb2.SurveyRequest, context: Context) -> results_pb2.SurveyResponse:
        return to_message(results_pb2.SurveyResponse, self._results.survey(request.cameras))


class StatusServicer(status_pb2_grpc.StatusServiceServicer):
    name = "fishway.v1.StatusService"

    def __init__(self, services: Sequence[ServiceStatus]) -> None:
        self._status = to_message(status_pb2.GetStatusResponse, version=version("fishway"), services=services)

    def add_to(self, server: grpc.Server) -> None:
        status_pb2_grpc.add_StatusServiceServicer_to_server(self, server)

    def GetStatus(self, request: status_pb2.GetStatusRequest, context: Context) -> status_pb2.GetStatusResponse:
        return self._status


def _picture(tensor: common_pb2.Tensor) -> Pixels:
    shape = list(tensor.shape)
    if tensor.dtype != "uint8" or shape[2:] != [3] or not 0 < min(shape) <= max(shape) <= LONGEST_SIDE_PX:
        raise UsageError(f"A picture must be uint8 of shape (height, width, 3), at most {LONGEST_SIDE_PX} a side.")
    picture: Pixels = plain(tensor)
    return picture


def _frame(request: detector_pb2.DetectRequest) -> Frame:
    pixels, background = _picture(request.pixels), None
    if request.HasField("background") and (background := _picture(request.background)).shape != pixels.shape:
        raise UsageError("A background must have its picture's size.")
    return Frame(pixels, background, request.flows_vertically)


def _crops(request: embedder_pb2.EmbedRequest | embedder_pb2.IdentifyRequest, least: int = 0) -> list[Pixels]:
    if not least <= len(request.crops) <= MOST_CROPS:
        raise UsageError(f"Send from {least} to {MOST_CROPS} crops in a request.")
    return list(map(_picture, request.crops))


def _batch(request: tracker_pb2.TrackRequest) -> Batch:
    if not request.HasField("batch"):
        raise UsageError("Every message after the opening must be a batch.")
    batch = from_message(Batch, request.batch)
    if batch.observations and not (batch.scene and batch.observations[-1].time_s <= batch.until_s):
        raise UsageError("A batch with observations needs a scene, and an until_s that is not before the last of them.")
    return batch


def _entry(request: results_pb2.RecordRequest) -> Entry:
    kinds: dict[str | None, Any] = {name: kind for kind, name in ENTRY_NAMES.items()}
    if (name := request.WhichOneof("entry")) is None:
        raise UsageError("A request must hold an entry.")
    entry: Entry = from_message(kinds[name], getattr(request, name))
    if isinstance(entry, Posting | CountedFile) and not math.isfinite(entry.from_s + entry.until_s):
        raise UsageError("An entry's from_s and until_s must be finite numbers.")
    return entry


def _camera(message: common_pb2.Camera) -> Camera:
    if not (message.site and message.name):
        raise UsageError("Give the camera's site and its name.")
    return Camera(message.site, message.name)
