"""The latest totals that the bridge has heard, and how far they can still be trusted."""

import logging
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from fishway.core.errors import ServiceError
from fishway.core.quality import Quality, Verdict
from fishway.rpc.channels import CALL_DEADLINE_S, Link
from fishway.v1 import counts_pb2, counts_pb2_grpc

LOST_AFTER_S = 5.0  # results speaks every second
RETRY_PAUSE_S = 0.5
UNREACHABLE = Verdict(Quality.BAD, "results unreachable")
UNLISTED = Verdict(Quality.BAD, "not in the ledger")
SIMULATED = Verdict(Quality.UNCERTAIN, "simulated")

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Snapshot:
    totals: Mapping[str, counts_pb2.Totals] = field(default_factory=dict)  # by resource name
    epoch: int = 0
    heard_s: float = -math.inf  # on the monotonic clock
    is_simulated: bool = False

    @property
    def is_connected(self) -> bool:
        return time.monotonic() - self.heard_s < LOST_AFTER_S

    def verdict(self, name: str, part: str | None = None) -> Verdict:
        """On a site's or a camera's totals, or on a part of them that has its own."""
        if not self.is_connected:
            return UNREACHABLE
        if (totals := self.totals.get(name)) is None:
            return UNLISTED
        judged = getattr(totals, part) if part else totals
        return Verdict(Quality(judged.quality) if judged.quality in tuple(Quality) else Quality.BAD, judged.reason)


class Follower:
    """A client of the read API, and of nothing else."""

    def __init__(self, link: Link) -> None:
        self._link, self._latest = link, Snapshot()

    def snapshot(self) -> Snapshot:
        return self._latest

    def run(self) -> None:
        stub, told = counts_pb2_grpc.CountsServiceStub(self._link.channel), False
        began_s = time.monotonic()
        while True:
            try:
                with self._link.explained():
                    for response in stub.WatchTotals(counts_pb2.WatchTotalsRequest(), timeout=CALL_DEADLINE_S):
                        named = {each.name: each for each in (*response.totals.sites, *response.totals.cameras)}
                        self._latest = Snapshot(named, response.totals.epoch, time.monotonic())
                        if told:
                            log.info("Results answers again")
                        told = False
            except ServiceError as error:
                if not told and time.monotonic() - max(began_s, self._latest.heard_s) >= LOST_AFTER_S:
                    log.warning("Results is unreachable, so every value is bad", extra={"cause": str(error)})
                    told = True
            time.sleep(RETRY_PAUSE_S)
