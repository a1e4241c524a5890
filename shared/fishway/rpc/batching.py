"""Running many cameras' requests through one model."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from fishway.rpc.metrics import StageMetrics

Request = TypeVar("Request")
Reply = TypeVar("Reply")

LARGEST_BATCH = 8


class Batcher(Generic[Request, Reply]):
    """Whoever finds the model free runs all that waits, so nobody waits for a batch to fill.

    Each stream has one request here at a time, which bounds the queue.
    """

    def __init__(self, stage: Callable[[Sequence[Request]], Iterable[Reply]], runners: int, metrics: StageMetrics):
        self._stage, self._free, self._metrics = stage, runners, metrics
        self._changed, self._waiting = threading.Condition(), deque[tuple[Request, Future[Reply]]]()

    def __call__(self, requests: Iterable[Request]) -> Iterator[Reply]:
        return map(self._answer, requests)

    def _answer(self, request: Request) -> Reply:
        reply = Future[Reply]()
        with self._metrics.waiting():
            with self._changed:
                self._waiting.append((request, reply))
            while batch := self._next_batch(reply):
                try:
                    self._run(batch)
                finally:
                    with self._changed:
                        self._free += 1
                        self._changed.notify_all()
            return reply.result()

    def _next_batch(self, own: Future[Reply]) -> list[tuple[Request, Future[Reply]]]:
        with self._changed:
            self._changed.wait_for(lambda: own.done() or (self._free and self._waiting))
            if own.done():
                return []
            self._free -= 1
            return [self._waiting.popleft() for _ in range(min(len(self._waiting), LARGEST_BATCH))]

    def _run(self, batch: list[tuple[Request, Future[Reply]]]) -> None:
        try:
            with self._metrics.working(len(batch)):
                replies = list(self._stage([request for request, _ in batch]))
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            for alone in batch if len(batch) > 1 else ():  # one camera's fault is not another's
                self._run([alone])
            return
        for (_, future), reply in zip(batch, replies, strict=True):
            future.set_result(reply)
