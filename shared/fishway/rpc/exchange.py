"""A stream to a service that keeps no state, which outlives any replica."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

import grpc

from fishway.core.errors import ServiceError, Unavailable
from fishway.core.patience import patiently
from fishway.rpc.channels import STREAM_DEADLINE_S, Link

Request = TypeVar("Request")
Reply = TypeVar("Reply")

MOST_UNANSWERED = 8


def exchange(
    link: Link, method: "grpc.StreamStreamMultiCallable[Request, Reply]", requests: Iterable[Request]
) -> Iterator[Reply]:
    """One reply a request, in order. When a call breaks, the next one is sent all that had no reply."""
    unanswered = _Unanswered(requests)
    call: Any = None

    def next_reply() -> Reply:
        nonlocal call
        try:
            with link.explained():
                call = call or method(unanswered.for_new_call(), timeout=STREAM_DEADLINE_S)
                reply: Reply | None = next(call, None)
            if reply is None:
                raise Unavailable("A service ended a stream early.")
        except ServiceError:
            call = None
            raise
        return reply

    try:
        while unanswered.wait_for_one():
            reply = patiently(next_reply, link.patience_s)
            unanswered.forget_oldest()
            yield reply
    finally:
        unanswered.close()
        if call:
            call.cancel()


class _Unanswered(Generic[Request]):
    """A thread of its own draws the requests, since drawing one may wait for a reply."""

    def __init__(self, requests: Iterable[Request]) -> None:
        self._changed, self._held = threading.Condition(), deque[Request]()
        self._answered = self._calls = 0
        self._has_ended = self._is_closed = False
        self._error: Exception | None = None
        threading.Thread(target=self._draw, args=(requests,), daemon=True).start()

    def wait_for_one(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._held or self._has_ended)
            if self._error and not self._held:
                raise self._error
            return bool(self._held)

    def forget_oldest(self) -> None:
        with self._changed:
            self._held.popleft()
            self._answered += 1
            if len(self._held) == MOST_UNANSWERED - 1:
                self._changed.notify_all()

    def for_new_call(self) -> Iterator[Request]:
        with self._changed:
            self._calls += 1
            self._changed.notify_all()
            return self._from(self._answered, self._calls)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _from(self, number: int, call: int) -> Iterator[Request]:
        while True:
            with self._changed:
                while call == self._calls and number - self._answered == len(self._held):
                    if self._has_ended or self._is_closed:
                        return
                    self._changed.wait()
                if call != self._calls:
                    return
                request = self._held[number - self._answered]
            yield request
            number += 1

    def _draw(self, requests: Iterable[Request]) -> None:
        try:
            for request in requests:
                with self._changed:
                    self._held.append(request)
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: len(self._held) < MOST_UNANSWERED or self._is_closed)
                    if self._is_closed:
                        break
        except Exception as error:  # it is the caller's, and is raised there
            self._error = error
        with self._changed:
            self._has_ended = True
            self._changed.notify_all()
