"""What the tracker tells Prometheus of its outboxes."""

import math
from collections.abc import Iterator

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from fishway.tracker.service import TimelineTracker

LABELS = ["site", "camera"]


class OutboxMetrics(Collector):
    def __init__(self, tracker: TimelineTracker) -> None:
        self._tracker = tracker

    def collect(self) -> Iterator[Metric]:
        passages = GaugeMetricFamily("fishway_outbox_passages", "Passages that the ledger lacks", labels=LABELS)
        seconds = GaugeMetricFamily("fishway_outbox_seconds", "Tracked time that the ledger lacks", labels=LABELS)
        # A stream that has been fenced off may not have ended yet.
        streams = sorted(self._tracker.streams.copy(), key=lambda stream: stream.opening.epoch)
        for camera, stream in {stream.opening.camera: stream for stream in streams}.items():
            if camera:
                waiting_s = stream.timeline.position_s - stream.outbox.from_s
                passages.add_metric([camera.site, camera.name], len(stream.outbox.passages))
                seconds.add_metric([camera.site, camera.name], waiting_s if math.isfinite(waiting_s) else 0)
        yield from (passages, seconds)
