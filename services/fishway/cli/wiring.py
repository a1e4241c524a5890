"""Building the stages that the settings ask for: each is its service if one is named, and otherwise an object here.

Imports wait until they are needed, so that a count loads no gRPC and a tracker no model.
"""

import os
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from fishway.core.choices import Device, Enhancement, Preset, Service
from fishway.core.digests import file_digest
from fishway.core.errors import ServiceError, UsageError
from fishway.core.patience import USUAL_PATIENCE_S, patiently
from fishway.core.records import Results
from fishway.core.settings import Settings
from fishway.core.stages import Detector, DetectorInput, Embedder, Enhancer, Tracker

if TYPE_CHECKING:
    from fishway.inference.model import Model
    from fishway.ingest.observer import Observer
    from fishway.ingest.recipes import Models
    from fishway.results.ledger.service import Ledger
    from fishway.rpc.channels import Link
    from fishway.tracker.service import TimelineTracker
    from fishway.tracker.stores import TrackStore

Result = TypeVar("Result")

FIRST_CONTACT_S = 3.0
USUAL_SIZE = (1280, 720)  # for questions that come before any picture


class Wiring:
    def __init__(self, settings: Settings, patience_s: float = USUAL_PATIENCE_S) -> None:
        self.settings, self.patience_s = settings, patience_s
        self._links: dict[Service, Link] = {}

    def link(self, service: Service) -> "Link | None":
        if service not in self._links and (addresses := self.settings.services.of(service)):
            from fishway.rpc.channels import Link

            self._links[service] = Link(service, addresses, self.settings.certs, self.patience_s)
        return self._links.get(service)

    def check(self, *services: Service) -> None:
        """A service that is named must answer. There is no falling back on an object here."""
        for service in services:
            if link := self.link(service):
                at_start(partial(link.check, f"fishway.v1.{service.title()}Service"))

    def enhancer(self, method: Enhancement) -> Enhancer:
        if link := self.link(Service.ENHANCER):
            from fishway.rpc.clients import RemoteEnhancer

            return RemoteEnhancer(link, method)
        return self.own_enhancer(method)

    @cached_property
    def detector(self) -> Detector:
        if link := self.link(Service.DETECTOR):
            from fishway.rpc.clients import RemoteDetector

            return RemoteDetector(link)
        return self.own_detector()

    @cached_property
    def embedder(self) -> Embedder:
        if link := self.link(Service.EMBEDDER):
            from fishway.rpc.clients import RemoteEmbedder

            return RemoteEmbedder(link)
        return self.own_embedder()

    @cached_property
    def tracker(self) -> Tracker:
        if link := self.link(Service.TRACKER):
            from fishway.rpc.clients import RemoteTracker

            return RemoteTracker(link)
        return self.own_tracker()

    @cached_property
    def results(self) -> Results:
        if link := self.link(Service.RESULTS):
            from fishway.rpc.clients import RemoteResults

            return RemoteResults(link)
        return self.own_results()

    def own_enhancer(self, method: Enhancement) -> Enhancer:
        from fishway.enhancer.retinex import RetinexEnhancer

        return RetinexEnhancer("msrcp" if method == Enhancement.MSRCP else "msrcr")

    def own_detector(self, least_score: float | None = None) -> Detector:
        from fishway.detector.heatmap import HeatmapDetector
        from fishway.detector.rcnn import RcnnDetector, is_rcnn
        from fishway.detector.yolo import YoloDetector
        from fishway.inference.inputs import DETECTOR_KIND, KIND_KEY

        model = self.detector_model
        if (kind := model.metadata.get(KIND_KEY)) not in (None, DETECTOR_KIND):
            raise UsageError(f"{model.path} is fishway's {kind}, not a detector. Give --detector a detector's file.")
        reader = HeatmapDetector if kind else RcnnDetector if is_rcnn(model) else YoloDetector
        return reader(model) if least_score is None else reader(model, least_score)

    def own_embedder(self) -> Embedder:
        from fishway.embedder.appearance import AppearanceEmbedder

        if self.settings.species is None:
            return AppearanceEmbedder(self.embedder_model)
        from fishway.embedder.species import SpeciesModel

        return AppearanceEmbedder(self.embedder_model, SpeciesModel(self.settings.species, self.settings.device))

    def own_tracker(self) -> Tracker:
        return self.timeline_tracker

    def own_results(self) -> Results:
        return self.ledger

    @cached_property
    def detector_model(self) -> "Model":
        from fishway.detector.heatmap import shipped_model
        from fishway.inference.model import Model

        own, device = self.settings.detector, self.settings.device
        return Model(own, device) if own else shipped_model(device)

    @cached_property
    def embedder_model(self) -> "Model":
        from fishway.embedder.appearance import SHIPPED_MODEL
        from fishway.inference.model import Model

        return Model(SHIPPED_MODEL, self.settings.device)

    @cached_property
    def track_store(self) -> "TrackStore":
        if self.settings.redis_url:
            from fishway.tracker.redis_store import RedisStore

            store = RedisStore(self.settings.redis_url.get_secret_value())
            at_start(store.check)
            return store
        from fishway.tracker.stores import MemoryStore

        return MemoryStore()

    @cached_property
    def timeline_tracker(self) -> "TimelineTracker":
        from fishway.tracker.service import TimelineTracker

        return TimelineTracker(self.track_store, lambda: self.results)

    @cached_property
    def ledger(self) -> "Ledger":
        from fishway.results.ledger.service import Ledger

        url = self.settings.database_url
        return at_start(lambda: Ledger(self.settings.data, url.get_secret_value() if url else None))

    @property
    def has_ledger(self) -> bool:
        """So that only reading makes none."""
        from fishway.results.ledger.database import FILE_NAME

        settings = self.settings
        return bool(settings.services.results or settings.database_url) or os.path.exists(settings.data / FILE_NAME)  # noqa: PTH110

    def observer(self, settings: Settings) -> "Observer":
        """For one camera, whose geometry those settings hold."""
        import cv2

        from fishway.ingest.observer import Observer
        from fishway.ingest.sieve import Sieve

        cv2.setNumThreads(1)  # workers and cameras are the units of parallel work
        enhancer = None if settings.enhancement == Enhancement.NONE else self.enhancer(settings.enhancement)
        every_frame, on_gpu = settings.preset == Preset.PAPER, settings.device == Device.CUDA
        return Observer(self.detector, self.embedder, enhancer, Sieve.of(settings), every_frame, on_gpu)

    def described_detector(self) -> DetectorInput:
        described = self.detector.describe(*USUAL_SIZE)
        self._check_model(Service.DETECTOR, "--detector", self.settings.detector, described.model)
        if self.settings.device not in (Device.AUTO, described.device):
            raise UsageError(
                f"--device is {self.settings.device}, but the detector service runs on {described.device}. "
                "Give --device to that service."
            )
        return described

    def models(self) -> "Models":
        from fishway.ingest.recipes import Models

        return Models(self.described_detector().model, self.species_model())

    def species_model(self) -> str:
        running = self.embedder.species_model()
        self._check_model(Service.EMBEDDER, "--species", self.settings.species, running)
        return running

    def _check_model(self, service: Service, flag: str, file: Path | None, running: str) -> None:
        if self.link(service) and file and not (file.is_file() and file_digest(file) == running):
            raise UsageError(f"The {service} service does not run {file}. Start it with {flag} {file}.")


def make_observer(settings: Settings) -> "Observer":
    """As each worker does."""
    return Wiring(settings).observer(settings)


def at_start(work: Callable[[], Result]) -> Result:
    """What cannot be reached at the start is a fault of the settings."""
    try:
        return patiently(work, FIRST_CONTACT_S)
    except ServiceError as error:
        raise UsageError(str(error)) from None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
