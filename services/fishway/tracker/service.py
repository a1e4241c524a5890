"""The tracker stage: each batch is committed to the store before it is answered."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from fishway.core.errors import Fenced, ServiceError, Unavailable
from fishway.core.packing import pack, unpack
from fishway.core.records import Posting, Results
from fishway.core.tracking import Batch, Opening, Tracked
from fishway.tracker.checkpoints import Timeline
from fishway.tracker.outbox import Outbox
from fishway.tracker.stores import TrackStore

POSTING_PAUSE_S = 1.0  # after one that failed

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Held:
    position_s: float
    checkpoint: bytes
    outbox: Outbox


class TimelineTracker:
    """`results` is called only for live cameras. `streams` are the open ones, for the metrics."""

    def __init__(self, store: TrackStore, results: Callable[[], Results]) -> None:
        self._store, self._results, self._lock = store, cache(results), threading.Lock()
        self.streams: set[Stream] = set()

    def track(self, opening: Opening, batches: Iterable[Batch]) -> Iterator[Tracked]:
        with self._lock:  # the first call opens the ledger
            results = self._results() if opening.camera else None
        if results and results.survey(cameras=False).ledger != opening.ledger:
            raise ServiceError(
                "The tracker writes to another ledger than ingest does. Give both the same FISHWAY_SERVICES__RESULTS."
            )
        stream = Stream(opening, self._store, results)
        self.streams.add(stream)
        try:
            yield Tracked(stream.timeline.position_s, stream.safe_s, stream.timeline.open_since_s)
            yield from map(stream.step, batches)
        finally:
            self.streams.discard(stream)


class Stream:
    def __init__(self, opening: Opening, store: TrackStore, results: Results | None) -> None:
        self.opening, self._store, self._results = opening, store, results
        self.timeline = Timeline(opening.checkpoint, opening.preset, opening.least_score)
        self.safe_s = self.timeline.position_s
        self.outbox = Outbox(self.safe_s)
        self._next_posting_s = -math.inf
        if packed := store.take(opening.timeline, opening.epoch):
            held = unpack(packed, _Held)
            answered_s = math.inf if opening.answered_s is None else opening.answered_s
            # Redis may have gone back in time, and so may a ledger that was restored.
            follows_on = held.outbox.from_s <= self.safe_s or held.outbox.is_first
            if follows_on and self.safe_s <= held.position_s <= answered_s:
                self.timeline, self.outbox = Timeline(held.checkpoint, opening.preset, opening.least_score), held.outbox

    def step(self, batch: Batch) -> Tracked:
        opening, timeline = self.opening, self.timeline
        is_new = batch.until_s > timeline.position_s
        settled = list(timeline.advance(batch)) if is_new else []
        passages = [passage for each in settled for passage in each.passages]
        tracks = [track for each in settled for track in each.tracks if opening.wants_tracks]
        if is_new and opening.camera:
            self.outbox.add(opening.camera, batch, passages)

        checkpoint = timeline.checkpoint()
        held = b"" if batch.until_s == math.inf else pack(_Held(timeline.position_s, checkpoint, self.outbox))
        self._store.commit(opening.timeline, opening.epoch, held)
        if self._results and self.outbox.is_due(batch):
            self._post(self._results, checkpoint)
        elif batch.wants_checkpoint and not self._results:
            self.safe_s = timeline.position_s
        return Tracked(
            timeline.position_s,
            self.safe_s,
            timeline.open_since_s,
            tuple(tracks),
            tuple(passages),
            checkpoint if batch.wants_checkpoint else b"",
        )

    def _post(self, results: Results, checkpoint: bytes) -> None:
        """Tracking goes on while the ledger is away. The next commit clears what was delivered from the store."""
        camera, outbox, until_s = self.opening.camera, self.outbox, self.timeline.position_s
        if camera is None or time.monotonic() < self._next_posting_s:
            return
        contents = tuple(outbox.passages), tuple(outbox.gaps)
        try:
            results.record([Posting(camera, self.opening.epoch, outbox.from_s, until_s, *contents, checkpoint)])
        except Fenced:
            raise
        except Unavailable as error:
            if self._next_posting_s == -math.inf:
                log.warning("The outbox waits", extra={"camera": camera, "cause": str(error)})
            self._next_posting_s = time.monotonic() + POSTING_PAUSE_S
        else:
            self.outbox, self.safe_s, self._next_posting_s = Outbox(until_s), until_s, -math.inf
