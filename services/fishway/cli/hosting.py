"""The wiring of a process that serves: its own stages are shared between cameras, measured, and offered over gRPC."""

import logging
import math
import threading
import time
from collections.abc import Collection

import cv2
from prometheus_client import REGISTRY

from fishway.cli.wiring import Wiring, at_start, cores
from fishway.core.choices import Device, Enhancement, Service
from fishway.core.errors import ServiceError
from fishway.core.records import Results
from fishway.core.settings import Settings
from fishway.core.stages import Detector, Embedder, Enhancer, ServiceStatus, Tracker
from fishway.rpc import hosted, servicers
from fishway.rpc.metrics import DEVICE
from fishway.rpc.server import Servicer

PRUNED_EVERY_S = 3600

log = logging.getLogger(__name__)


class Hosting(Wiring):
    def __init__(self, settings: Settings, services: Collection[Service]) -> None:
        """A process is its own service, even where one file of settings names that service for all."""
        others = settings.services.model_copy(update=dict.fromkeys(services))
        super().__init__(settings.model_copy(update={"services": others}), patience_s=math.inf)
        self._enhancers: dict[Enhancement, Enhancer] = {}
        cv2.setNumThreads(1)

    def own_enhancer(self, method: Enhancement) -> Enhancer:
        if method not in self._enhancers:
            self._enhancers[method] = hosted.HostedEnhancer(super().own_enhancer(method), cores())
        return self._enhancers[method]

    def own_detector(self, least_score: float | None = None) -> Detector:
        detector = super().own_detector(least_score)
        return hosted.HostedDetector(detector, self._runners("detector", self.detector_model.device))

    def own_embedder(self) -> Embedder:
        return hosted.HostedEmbedder(super().own_embedder(), self._runners("embedder", self.embedder_model.device))

    def own_tracker(self) -> Tracker:
        from fishway.tracker.metrics import OutboxMetrics

        REGISTRY.register(OutboxMetrics(self.timeline_tracker))
        return hosted.HostedTracker(self.timeline_tracker)

    def own_results(self) -> Results:
        from fishway.results.ledger.sites import describe_sites
        from fishway.results.metrics import LedgerMetrics

        def describe() -> None:
            with self.ledger.database.writing() as connection:
                describe_sites(connection, self.settings.sites, self.settings.timezone)

        if self.settings.sites:
            at_start(describe)
        REGISTRY.register(LedgerMetrics(self.ledger))
        threading.Thread(target=self._keep_pruning, name="prune clips", daemon=True).start()
        return hosted.HostedResults(self.ledger)

    def offer(self, service: Service) -> tuple[ServiceStatus, list[Servicer]]:
        match service:
            case Service.ENHANCER:
                self.enhancer(Enhancement.MSRCR)
                return ServiceStatus(service, Device.CPU), [servicers.EnhancerServicer(self.enhancer)]
            case Service.DETECTOR:
                model = self.detector_model
                return ServiceStatus(service, model.device, model.digest), [servicers.DetectorServicer(self.detector)]
            case Service.EMBEDDER:
                model = self.embedder_model
                return ServiceStatus(service, model.device, model.digest), [servicers.EmbedderServicer(self.embedder)]
            case Service.TRACKER:
                return ServiceStatus(service, None, self.track_store.kind), [servicers.TrackerServicer(self.tracker)]
            case Service.RESULTS:
                from fishway.results.api.servicer import CountsServicer

                database = self.ledger.database
                offered: list[Servicer] = [servicers.ResultsServicer(self.results), CountsServicer(database)]
                return ServiceStatus(service, None, database.kind), offered
            case _:
                return ServiceStatus(service), []

    def _runners(self, stage: str, device: Device) -> int:
        """A GPU is fastest with one batch at a time."""
        DEVICE.labels(stage, device.value, self.settings.device.value).set(1)
        return 1 if device == Device.CUDA else cores()

    def _keep_pruning(self) -> None:
        while True:
            try:
                self.ledger.prune_clips(self.settings.clips)
            except (ServiceError, OSError) as error:
                log.warning("Old clips cannot be deleted", extra={"cause": str(error)})
            time.sleep(PRUNED_EVERY_S)
