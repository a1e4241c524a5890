"""Trying again while a service or a store is away."""

import logging
import random
import time
from collections.abc import Callable
from typing import TypeVar

from fishway.core.errors import ServiceError, Unavailable

Result = TypeVar("Result")

USUAL_PATIENCE_S = 30.0  # longer than a restart takes
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.05, 1.0

log = logging.getLogger(__name__)


def patiently(work: Callable[[], Result], limit_s: float = USUAL_PATIENCE_S) -> Result:
    began_s, pause_s = None, FIRST_PAUSE_S
    while True:
        try:
            return work()
        except Unavailable as error:
            if began_s is None:
                began_s = time.monotonic()
                log.warning("Trying again", extra={"cause": str(error)})
            if time.monotonic() - began_s >= limit_s:
                raise ServiceError(f"Gave up after {limit_s:.0f} s. {error}") from None
        time.sleep(pause_s * random.uniform(0.5, 1))  # so that many cameras do not all return at once
        pause_s = min(2 * pause_s, LONGEST_PAUSE_S)
