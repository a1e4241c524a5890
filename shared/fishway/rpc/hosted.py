"""Each stage as a serving process holds it: shared between cameras, and measured."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from fishway.core.records import Entry, Results
from fishway.core.stages import Detector, Embedder, Enhancer, Tracker
from fishway.core.tracking import Batch, Opening, Tracked
from fishway.rpc.batching import Batcher
from fishway.rpc.metrics import StageMetrics


class HostedEnhancer:
    def __init__(self, enhancer: Enhancer, runners: int) -> None:
        self.enhance = Batcher(enhancer.enhance, runners, StageMetrics("enhancer"))


class HostedDetector:
    def __init__(self, detector: Detector, runners: int) -> None:
        self.describe, self.detect = detector.describe, Batcher(detector.detect, runners, StageMetrics("detector"))


class HostedEmbedder:
    def __init__(self, embedder: Embedder, runners: int) -> None:
        self.embed = Batcher(embedder.embed, runners, StageMetrics("embedder"))
        self.identify = Batcher(embedder.identify, runners, StageMetrics("species"))
        self.species_model = embedder.species_model


class HostedTracker:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._metrics = tracker, StageMetrics("tracker")

    def track(self, opening: Opening, batches: Iterable[Batch]) -> Iterator[Tracked]:
        def measured() -> Iterator[Batch]:
            for batch in batches:
                measuring.enter_context(self._metrics.waiting())
                measuring.enter_context(self._metrics.working(len(batch.observations)))
                yield batch

        with ExitStack() as measuring:
            for reply in self._tracker.track(opening, measured()):
                measuring.close()
                yield reply


class HostedResults:
    def __init__(self, results: Results) -> None:
        self._results, self._metrics = results, StageMetrics("results")
        self.claim, self.find_counted = results.claim, results.find_counted
        self.read_camera, self.survey = results.read_camera, results.survey

    def record(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            with self._metrics.waiting(), self._metrics.working(len(getattr(entry, "passages", ()))):
                self._results.record([entry])
