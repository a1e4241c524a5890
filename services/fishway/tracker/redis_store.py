"""Track state in Redis: one hash a timeline, with its epoch and what was last committed."""

from collections.abc import Iterator
from contextlib import contextmanager

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from fishway.core.errors import ServiceError, Unavailable, UsageError
from fishway.tracker.stores import KEPT_S, fenced

KEY_PREFIX = "fishway:track:"
TIMEOUT_S = 3.0

_TAKE = """
if tonumber(redis.call('HGET', KEYS[1], 'epoch') or ARGV[1]) > tonumber(ARGV[1]) then return false end
redis.call('HSET', KEYS[1], 'epoch', ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
return redis.call('HGET', KEYS[1], 'held') or ''
"""
# It overwrites and never adds, so a write that is resent after a lost reply changes nothing.
_COMMIT = """
if redis.call('HGET', KEYS[1], 'epoch') ~= ARGV[1] then return false end
if ARGV[3] == '' then return redis.call('DEL', KEYS[1]) end
redis.call('HSET', KEYS[1], 'held', ARGV[3])
return redis.call('EXPIRE', KEYS[1], ARGV[2])
"""


class RedisStore:
    kind = "Redis"

    def __init__(self, url: str) -> None:
        try:
            self._client = redis.Redis.from_url(
                url, socket_timeout=TIMEOUT_S, socket_connect_timeout=TIMEOUT_S, retry=Retry(NoBackoff(), 1)
            )
        except ValueError:
            raise UsageError(
                "redis_url is not right. Write redis://:PASSWORD@HOST:6379, or rediss:// for TLS, "
                "with any symbols in the password percent-encoded."
            ) from None
        self._take, self._commit = map(self._client.register_script, (_TAKE, _COMMIT))

    def check(self) -> None:
        with _explained():
            self._client.ping()

    def take(self, timeline: str, epoch: int) -> bytes:
        with _explained():
            held: bytes | None = self._take([KEY_PREFIX + timeline], [epoch, KEPT_S])
        if held is None:
            raise fenced(timeline)
        return held

    def commit(self, timeline: str, epoch: int, held: bytes) -> None:
        with _explained():
            if self._commit([KEY_PREFIX + timeline], [epoch, KEPT_S, held]) is None:
                raise fenced(timeline)


@contextmanager
def _explained() -> Iterator[None]:
    """The library's own messages name the host, which in a mistyped address is part of the password."""
    try:
        yield
    except redis.AuthenticationError:
        raise ServiceError("Redis refuses the password. Correct it in redis_url.") from None
    except redis.ResponseError as error:
        raise Unavailable(f"Redis refuses the write: {error}. Check its memory and its disk.") from None
    except redis.RedisError as error:
        cause = type(error.__context__ or error).__name__
        raise Unavailable(f"Redis cannot be reached ({cause}). Check redis_url, and that the server runs.") from None
