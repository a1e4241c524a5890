"""Where live track state is kept."""

import threading
import time
from typing import Protocol

from fishway.core.errors import Fenced

KEPT_S = 24 * 3600  # a timeline that is silent for longer resumes from its checkpoint


class TrackStore(Protocol):
    """Each method is one atomic step, may be repeated, and raises Fenced once a higher epoch has been taken."""

    kind: str

    def take(self, timeline: str, epoch: int) -> bytes:
        """Become the only writer. Gives what was last committed, which is empty if there is nothing."""

    def commit(self, timeline: str, epoch: int, held: bytes) -> None:
        """Also raises Fenced if the store has lost the timeline. Committing nothing drops it."""


def fenced(timeline: str) -> Fenced:
    return Fenced(f"The track state of {timeline} has been taken over by another stream, or lost.")


class MemoryStore:
    kind = "memory"

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, tuple[int, bytes, float]] = {}

    def take(self, timeline: str, epoch: int) -> bytes:
        with self._lock:
            now_s = time.monotonic()
            self._held = {key: entry for key, entry in self._held.items() if now_s - entry[2] < KEPT_S}
            last_epoch, held, _ = self._held.get(timeline, (epoch, b"", now_s))
            if last_epoch > epoch:
                raise fenced(timeline)
            self._held[timeline] = epoch, held, now_s
            return held

    def commit(self, timeline: str, epoch: int, held: bytes) -> None:
        with self._lock:
            if timeline not in self._held or self._held[timeline][0] != epoch:
                raise fenced(timeline)
            if held:
                self._held[timeline] = epoch, held, time.monotonic()
            else:
                del self._held[timeline]
