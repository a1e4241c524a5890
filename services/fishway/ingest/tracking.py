"""Sending a timeline to the tracker, whatever becomes of the tracker meanwhile."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from fishway.core.errors import ServiceError, Unavailable
from fishway.core.patience import patiently
from fishway.core.stages import Tracker
from fishway.core.tracking import Batch, Opening, Tracked

RENEWED_AFTER_S = 40.0  # a stream never moves to a new replica by itself


class Rewound(ServiceError):
    """The batches that the tracker needs are no longer kept."""


class Tracking:
    """Keeps each batch until the tracker says that it is safe. `opening` gives a higher epoch each time."""

    def __init__(self, tracker: Tracker, opening: Callable[[], Opening], patience_s: float) -> None:
        self._tracker, self._opening, self._patience_s = tracker, opening, patience_s
        self._queue: SimpleQueue[Batch | None] = SimpleQueue()
        self._replies: Iterator[Tracked] | None = None
        self._opened_s = self._forgotten_s = -math.inf
        self.unsafe = deque[Batch]()

    def open(self) -> Tracked:
        """Where the timeline stands. The caller goes on from there, though what came before may not be safe yet."""
        standing = patiently(self._open, self._patience_s)
        self._forgotten_s = standing.position_s
        return standing

    def send(self, batch: Batch) -> Tracked:
        if not self.unsafe and time.monotonic() - self._opened_s > RENEWED_AFTER_S:
            self.close()
        self.unsafe.append(batch)
        return patiently(self._deliver, self._patience_s)

    def wait_until_safe(self) -> None:
        def ask_again() -> None:
            if self.unsafe:
                self._deliver()
            if self.unsafe:
                raise Unavailable("The tracker cannot reach the ledger. Check the results service.")

        patiently(ask_again, self._patience_s)

    def close(self) -> None:
        self._queue.put(None)
        self._replies = None

    def _open(self) -> Tracked:
        self.close()
        self._queue = SimpleQueue()
        replies = self._tracker.track(self._opening(), iter(self._queue.get, None))
        standing = next(replies)
        self._replies, self._opened_s = replies, time.monotonic()
        return standing

    def _deliver(self) -> Tracked:
        try:
            if self._replies is None:
                position_s = self._open().position_s
                if position_s < self._forgotten_s:
                    raise Rewound("The ledger has gone back in time, so counting must resume from its watermark.")
                for batch in list(self.unsafe)[:-1]:
                    if batch.until_s > position_s:
                        self._exchange(batch)
            reply = self._exchange(self.unsafe[-1])
        except ServiceError:
            self.close()
            raise
        while self.unsafe and self.unsafe[0].until_s <= reply.safe_s:
            self._forgotten_s = self.unsafe.popleft().until_s
        return reply

    def _exchange(self, batch: Batch) -> Tracked:
        assert self._replies is not None
        self._queue.put(batch)
        return next(self._replies)
