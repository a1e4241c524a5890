"""What results tells Prometheus. It is read from the ledger, so every replica says the same."""

from collections.abc import Iterator

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from fishway.core.errors import ServiceError
from fishway.core.passages import UNKNOWN_SPECIES, Direction
from fishway.core.records import Results

LABELS = ["site", "camera"]


class LedgerMetrics(Collector):
    def __init__(self, results: Results) -> None:
        self._results = results

    def collect(self) -> Iterator[Metric]:
        try:
            cameras = self._results.survey().cameras
        except ServiceError:
            cameras = None
        yield GaugeMetricFamily("fishway_ledger_up", "1 while the ledger answers", value=cameras is not None)
        kinds = [*LABELS, "species", "direction", "footage"]
        passages = CounterMetricFamily("fishway_passages", "The totalisers, which never go down", labels=kinds)
        counted = GaugeMetricFamily("fishway_counted_until_seconds", "A live camera's watermark", labels=LABELS)
        for standing in cameras or ():
            labels, numbers = [standing.camera.site, standing.camera.name], {}
            if standing.watermark_s is not None:
                counted.add_metric(labels, standing.watermark_s)
                # A series that first appears at 1 hides that fish from increase().
                numbers = {(UNKNOWN_SPECIES, direction, True): 0 for direction in Direction}
            numbers |= {(each.species, each.direction, each.is_live): each.totaliser for each in standing.tallies}
            for (species, direction, is_live), number in numbers.items():
                passages.add_metric([*labels, species, direction.value, "live" if is_live else "recorded"], number)
        yield from (passages, counted)
