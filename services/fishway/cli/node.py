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
from fishway.cli.wiring import STAGES
from fishway.core.addresses import Address
from fishway.core.choices import Service
from fishway.core.errors import FishwayError
from fishway.core.settings import Settings
from fishway.rpc.metrics import serve_metrics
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
        credentials_for([address], settings.certs)
        self.wiring = wiring = Hosting(settings, services)
        if len(services) > 1:  # a service alone waits for the others, which may start in any order
            wiring.check(*STAGES)
        offers = [wiring.offer(service) for service in services]
        servicers = [servicer for _, own in offers for servicer in own]
        servicers.append(StatusServicer([status for status, _ in offers]))
        self._server = Server(servicers, address, settings.certs, settings.probe)
        if settings.metrics:
            serve_metrics(settings.metrics, settings.certs)
        self._cameras = self._start_cameras(replica) if Service.INGEST in services else []
        devices = {status.name: status.device for status, _ in offers if status.device}
        facts = {"address": address, "services": services, "devices": devices, "cameras": len(self._cameras)}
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

    def _start_cameras(self, replica: int | None) -> "list[LiveCamera]":
        from fishway.cli.cameras import start_counting, start_recording
        from fishway.ingest.live.metrics import CameraMetrics

        def count_all() -> None:
            try:
                for camera in cameras:
                    start_counting(self.wiring, camera)
            except FishwayError as error:
                self._failure = str(error)
                self.stopping.set()

        cameras = start_recording(self.wiring, replica)
        REGISTRY.register(CameraMetrics(cameras))
        threading.Thread(target=count_all, name="start counting", daemon=True).start()  # it waits for the detector
        return cameras
