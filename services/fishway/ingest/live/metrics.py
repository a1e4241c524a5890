"""What ingest tells Prometheus of its cameras. docs/services.md lists the metrics."""

import math
import time
from collections.abc import Iterator, Sequence

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from fishway.ingest.live.camera import LiveCamera
from fishway.ingest.live.spool import FULL, UNREACHABLE
from fishway.ingest.looks import Effort

LABELS = ["site", "camera"]


class CameraMetrics(Collector):
    def __init__(self, cameras: Sequence[LiveCamera]) -> None:
        self._cameras, self._started_s = cameras, time.time()

    def collect(self) -> Iterator[Metric]:
        counters = {
            name: CounterMetricFamily(f"fishway_{name}", meaning, labels=LABELS)
            for name, meaning in (
                ("frames_decoded", "Frames decoded"),
                ("frames_gated", "Decoded frames that the detector was spared"),
                ("frames_lost", "Frames that were damaged, or had no room in the spool"),
                ("camera_connections", "Attempts to connect"),
            )
        }
        gauges = {
            name: GaugeMetricFamily(f"fishway_{name}", meaning, labels=LABELS)
            for name, meaning in (
                ("camera_healthy", "1 while the camera gives a picture in which fish can be seen"),
                ("lag_seconds", "How far tracking is behind the clock"),
                ("spool_bytes", "Footage on disk"),
                ("spool_uncounted_bytes", "Footage on disk that is not in the ledger yet"),
                ("spool_limit_bytes", "The most that the spool may hold"),
            )
        }
        faults = GaugeMetricFamily("fishway_camera_fault", "Why a camera is not healthy", labels=[*LABELS, "reason"])
        for live in self._cameras:
            labels, spool, recorder, counter = (
                [live.camera.site, live.camera.name],
                live.spool,
                live.recorder,
                live.counter,
            )
            effort, position_s = (counter.effort, counter.position_s) if counter else (Effort(), -math.inf)
            fault = UNREACHABLE if recorder.failure else FULL if spool.is_full else counter and counter.fault
            values = {
                "frames_decoded": effort.decoded,
                "frames_gated": effort.gated,
                "frames_lost": effort.damaged + recorder.dropped_frames,
                "camera_connections": recorder.connections,
                "camera_healthy": not fault and recorder.heard_s > -math.inf,
                "lag_seconds": max(time.time() - (position_s if position_s > -math.inf else self._started_s), 0),
                "spool_bytes": spool.size_bytes,
                "spool_uncounted_bytes": spool.uncounted_bytes,
                "spool_limit_bytes": spool.limit_bytes,
            }
            for name, value in values.items():
                (counters.get(name) or gauges[name]).add_metric(labels, float(value))
            if fault:
                faults.add_metric([*labels, fault], 1)
        yield from (*counters.values(), *gauges.values(), faults)
