"""The metrics that every stage has, and the port that Prometheus reads them from."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import prometheus_client
from prometheus_client import Counter, Gauge, Histogram

from fishway.core.addresses import Address
from fishway.core.errors import UsageError
from fishway.rpc.tls import AUTHORITY, CERTIFICATE, KEY, Credentials, credentials_for

prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_SIZES = (0, 1, 2, 4, 8, 16, 32, 128, 2048)
_LATENCY = Histogram("fishway_stage_latency_seconds", "From a request to its reply", ["stage"], buckets=_SECONDS)
_BATCH = Histogram("fishway_stage_batch_size", "Items worked on together", ["stage"], buckets=_SIZES)
_DEPTH = Gauge("fishway_stage_queue_depth", "Requests that have no reply yet", ["stage"])
_BUSY = Counter("fishway_stage_busy_seconds", "Time spent working", ["stage"])
DEVICE = Gauge("fishway_stage_device", "1 for the device really in use", ["stage", "device", "wanted"])


class StageMetrics:
    def __init__(self, stage: str) -> None:
        self._latency, self._batch = _LATENCY.labels(stage), _BATCH.labels(stage)
        self._depth, self._busy = _DEPTH.labels(stage), _BUSY.labels(stage)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        with self._depth.track_inprogress(), self._latency.time():
            yield

    @contextmanager
    def working(self, size: int) -> Iterator[None]:
        self._batch.observe(size)
        began_s = time.perf_counter()
        try:
            yield
        finally:
            self._busy.inc(time.perf_counter() - began_s)


def note_expiry(own: Credentials) -> None:
    Gauge("fishway_certificate_expiry_seconds", "When those in use end").set(own.expiry.timestamp())


def serve_metrics(address: Address, certs: Path | None) -> None:
    """They hold the counts, so off loopback they too need a client's certificate."""
    own = None if address.is_loopback else credentials_for([address], certs)
    files = [str(own.folder / name) if own else None for name in (CERTIFICATE, KEY, AUTHORITY)]
    try:
        prometheus_client.start_http_server(
            address.port,
            address.host.strip("[]"),
            certfile=files[0],
            keyfile=files[1],
            client_cafile=files[2],
            client_auth_required=bool(own),
        )
    except OSError as error:
        raise UsageError(f"Cannot serve metrics on {address}: {error.strerror}. Choose another address.") from None
