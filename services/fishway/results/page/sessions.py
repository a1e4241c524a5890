"""Who is signed in. It is held in memory, so a restart signs everyone out."""

import secrets
import threading
import time
from collections import deque
from typing import NamedTuple

from fishway.results.page.refusals import Refusal
from fishway.results.page.users import Users

COOKIE = "fishway_session"
IDLE_S = 12 * 3600
MOST_SESSIONS = 1000
MOST_FAILURES, FAILURES_WITHIN_S = 5, 60  # for one name from one address
HASHING_WAIT_S = 3


class _Session(NamedTuple):
    name: str
    hashed: str  # a new password, or the user's removal, ends the session
    used_s: float


class Sessions:
    def __init__(self, users: Users) -> None:
        self._users, self._open = users, dict[str, _Session]()
        self._failures = deque[tuple[float, str, str]]()
        self._hashing = threading.Lock()  # guesses take turns, which bounds their rate and their memory

    def begin(self, name: str, password: str, client: str) -> str:
        """Gives the session's token."""
        if not self._hashing.acquire(timeout=HASHING_WAIT_S):
            raise Refusal(429, "Too many are signing in at once. Try again in a moment.")
        try:
            now_s = time.monotonic()
            while self._failures and self._failures[0][0] < now_s - FAILURES_WITHIN_S:
                self._failures.popleft()
            if sum(failure[1:] == (name, client) for failure in self._failures) >= MOST_FAILURES:
                raise Refusal(429, "There have been too many wrong passwords. Wait a minute, and try again.")
            if not (hashed := self._users.verify(name, password)):
                self._failures.append((now_s, name, client))
                raise Refusal(401, "The name or the password is wrong. Try again.")
        finally:
            self._hashing.release()
        if len(known := self._open.copy()) >= MOST_SESSIONS:
            self.end(min(known, key=lambda token: known[token].used_s))
        self._open[token := secrets.token_urlsafe(32)] = _Session(name, hashed, now_s)
        return token

    def name_of(self, token: str) -> str | None:
        session, now_s = self._open.get(token), time.monotonic()
        if not session or now_s - session.used_s > IDLE_S or self._users.read().get(session.name) != session.hashed:
            self.end(token)
            return None
        self._open[token] = session._replace(used_s=now_s)
        return session.name

    def end(self, token: str) -> None:
        self._open.pop(token, None)
