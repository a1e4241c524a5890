"""Telling all of a process's watchers when the ledger has moved on, whichever process wrote to it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

import grpc

from fishway.core.errors import FishwayError, Unavailable
from fishway.results.ledger.database import Database
from fishway.results.ledger.position import Position
from fishway.rpc.guard import Refusal
from fishway.rpc.limits import MOST_STREAMS

POLL_S = 0.04
SILENT_AFTER_S = 5.0
MOST_WATCHERS = MOST_STREAMS // 2  # the rest are for the cameras, which watchers must never shut out

Answer = TypeVar("Answer")


class Feed:
    """One thread reads the ledger's position, and only while somebody watches."""

    def __init__(self, database: Database) -> None:
        self._database, self._news = database, threading.Condition()
        self._watchers, self._is_polling = 0, False
        self._position: Position | None = None
        self._trouble: str | None = None
        self._heard_s = 0.0

    @contextmanager
    def watching(self) -> Iterator[None]:
        with self._news:
            if self._watchers >= MOST_WATCHERS:
                message = f"This replica has its limit of {MOST_WATCHERS} watchers. Close some, or add a replica."
                raise Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, message)
            self._watchers += 1
            if not self._is_polling:
                self._is_polling, self._position, self._trouble, self._heard_s = True, None, None, time.monotonic()
                threading.Thread(target=self._poll, name="watch the ledger", daemon=True).start()
        try:
            yield
        finally:
            with self._news:
                self._watchers -= 1

    def wait(self, known: Position, limit_s: float) -> Position:
        """The position once it is beyond the known one, or that one at the limit. Raises if the ledger is away."""

        def news() -> Position | None:
            latest = self._position
            return latest if latest and latest != known and not latest.is_behind(known) else None

        with self._news:
            self._news.wait_for(lambda: self._trouble or news(), limit_s)
            if self._trouble or time.monotonic() - self._heard_s > SILENT_AFTER_S:
                raise Unavailable(self._trouble or "The ledger does not answer. Check its database.")
            return news() or known

    def _poll(self) -> None:
        while True:
            position, trouble = self._position, None
            try:
                position = self._database.position()
            except Exception as error:  # each watcher is told, and this thread must outlive any fault
                trouble = str(error) if isinstance(error, FishwayError) else f"The ledger has a fault: {error!r}."
            with self._news:
                if (position, trouble) != (self._position, self._trouble):
                    self._news.notify_all()
                self._position, self._trouble, self._heard_s = position, trouble, time.monotonic()
                if not self._watchers:
                    self._is_polling = False
                    return
            time.sleep(POLL_S)


def shared(read: Callable[..., Answer], kept: int) -> Callable[..., Answer]:
    """Watchers wake together and ask the same thing. The first reads it, and the others wait for that answer."""
    lock, remembered = threading.Lock(), lru_cache(kept)(read)

    def ask(*question: Any) -> Answer:
        with lock:
            return remembered(*question)

    return ask
