"""One process that runs some of the services until it is told to stop."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

from prometheus_client import REGISTRY

from fishway.cli.hosting import Hosting
from fishway.cli.scada import needing_the_extra
from fishway.core.addresses import Address
from fishway.core.choices import STAGES, Enhancement, Service
from fishway.core.errors import FishwayError, UsageError
from fishway.core.settings import Settings
from fishway.core.stages import ServiceStatus
from fishway.rpc.channels import Link
from fishway.rpc.metrics import note_expiry, serve_metrics
from fishway.rpc.server import Server
from fishway.rpc.servicers import StatusServicer
from fishway.rpc.tls import credentials_for

if TYPE_CHECKING:
    from fishway.ingest.live.camera import LiveCamera

LAST_COUNT_S = 15.0  # at a stop; what is left stays in the spool for the next start

log = logging.getLogger(__name__)


class Node:
    def __init__(self, settings: Settings, services: Sequence[Service], address: Address, replica: int | None) -> None:
        """`replica` picks ingest's cameras; None takes them all."""
        self.stopping = threading.Event()
        self._failure: str | None = None
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.stopping.set())
        if own := credentials_for([address], settings.certs):
            note_expiry(own)
        self.wiring = wiring = Hosting(settings, services)
        if len(services) > 1:  # a service alone waits for the others, which may start in any order
            wiring.check(*STAGES)
        offers = [wiring.offer(service) for service in services if service != Service.SCADA]
        if Service.SCADA in services:  # before health is served, so that a probe finds it listening
            offers.append((self._start_bridge(address if Service.RESULTS in services else None), []))
        servicers = [servicer for _, own in offers for servicer in own]
        servicers.append(StatusServicer([status for status, _ in offers]))
        self._server = Server(servicers, address, settings.certs, settings.probe)
        if settings.metrics:
            serve_metrics(settings.metrics, settings.certs)
        has_page = Service.RESULTS in services and (len(services) > 1 or "page" in settings.model_fields_set)
        self.page = self._start_page() if has_page else None
        self._cameras = self._start_cameras(replica) if Service.INGEST in services else []
        devices = {status.name: status.device for status, _ in offers if status.device}
        names = [status.name for status, _ in offers]
        facts = {
            "address": address,
            "services": names,
            "page": self.page,
            "devices": devices,
            "cameras": len(self._cameras),
        }
        log.info("Serving", extra=facts)

    def finish_counting(self) -> None:
        cameras, self._cameras = self._cameras, []
        for camera in cameras:
            camera.finish()
        deadline_s = time.monotonic() + LAST_COUNT_S
        for camera in cameras if not self._failure else ():
            if not camera.counted.wait(max(deadline_s - time.monotonic(), 0)):
                log.warning("Some footage stays in the spool", extra={"camera": camera.camera})

    def stop(self) -> NoReturn:
        self.finish_counting()
        self._server.drain()
        log.info("Stopped")
        if self._failure:
            print(f"Error: {self._failure}", file=sys.stderr)
        sys.stdout.flush()
        os._exit(2 if self._failure else 0)  # threads that wait for a silent camera or service must not hold it up

    def _fail(self, message: str) -> None:
        self._failure = message
        self.stopping.set()

    def _start_page(self) -> str:
        from fishway.results.page.server import PageServer
        from fishway.tracker.line_check import check_line

        settings = self.wiring.settings
        return PageServer(self.wiring.ledger, settings, self.wiring.enhancer(Enhancement.MSRCP), check_line).address

    def _start_bridge(self, own_results: Address | None) -> ServiceStatus:
        """It is a client of the read API even when this process serves that."""
        with needing_the_extra():
            from fishway.scada.bridge import Bridge

        def link() -> Link:
            if own_results is None:
                if named := self.wiring.link(Service.RESULTS):
                    return named
                raise UsageError("The bridge has nothing to read. Set FISHWAY_SERVICES__RESULTS to HOST:PORT.")
            is_everywhere = own_results.ip and own_results.ip.is_unspecified
            near = Address("127.0.0.1", own_results.port) if is_everywhere else own_results
            return Link(Service.RESULTS, [near], settings.certs)

        settings = self.wiring.settings
        return ServiceStatus(Service.SCADA, None, Bridge(settings, link, self._fail).addresses)

    def _start_cameras(self, replica: int | None) -> "list[LiveCamera]":
        from fishway.cli.cameras import start_counting, start_recording
        from fishway.ingest.live.metrics import CameraMetrics

        def count_all() -> None:
            try:
                for camera in cameras:
                    start_counting(self.wiring, camera)
            except FishwayError as error:
                self._fail(str(error))

        cameras = start_recording(self.wiring, replica)
        REGISTRY.register(CameraMetrics(cameras))
        threading.Thread(target=count_all, name="start counting", daemon=True).start()  # it waits for the detector
        return cameras
