"""Counting one camera's spool into the ledger, from wherever the ledger says that counting stopped."""

import logging
import math
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial

from fishway.core.errors import Unavailable
from fishway.core.patience import patiently
from fishway.core.records import Camera, Results
from fishway.core.settings import Settings
from fishway.core.setups import Setup
from fishway.core.stages import Embedder, Tracker
from fishway.core.tracking import Batch, Opening, Tracked
from fishway.ingest.live.batches import SpoolReader
from fishway.ingest.live.errands import Errands
from fishway.ingest.live.spool import STOPPED, Spool
from fishway.ingest.looks import Effort
from fishway.ingest.observer import Observer
from fishway.ingest.recipes import Models, whole_recipe
from fishway.ingest.sieve import Sieve
from fishway.ingest.tracking import Rewound, Tracking

MOST_UNSAFE_BATCHES = 300  # about a second each; beyond that, the footage waits in the spool

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Stages:
    observer: Observer
    embedder: Embedder
    tracker: Tracker
    results: Results
    models: Callable[[], Models]  # a service may be given another
    patience_s: float


class Counter:
    def __init__(self, camera: Camera, source: str, settings: Settings, spool: Spool, stages: Stages) -> None:
        self._camera, self._source, self._settings, self._spool, self._stages = camera, source, settings, spool, stages
        self.effort = Effort()
        self.position_s = -math.inf
        self.fault: str | None = None  # why the latest time was not observed
        self._errands = Errands(camera, spool, stages.results, stages.embedder, self.effort, settings.clips.save)

    def run(self, is_finished: Callable[[], bool]) -> None:
        while True:
            try:
                if self._count(patiently(self._read_setup, self._stages.patience_s), is_finished):
                    return
                log.info("A camera has a new set-up", extra={"camera": self._camera})
            except Rewound as news:
                log.info("The spool is read again", extra={"camera": self._camera, "cause": str(news)})

    def _count(self, setup: Setup | None, is_finished: Callable[[], bool]) -> bool:
        """Whether it got to the end. It leaves off when someone changes the set-up."""
        stages, settings = self._stages, self._settings.with_setup(setup)
        reader = SpoolReader(self._spool, replace(stages.observer, sieve=Sieve.of(settings)), settings, self.effort)
        with closing(Tracking(stages.tracker, partial(self._claim, settings), stages.patience_s)) as tracking:
            self.position_s = tracking.open().position_s
            for batch in reader.batches(self.position_s, is_finished):
                if batch.until_s <= self.position_s:
                    continue
                self._note(batch, reply := tracking.send(batch))
                if len(tracking.unsafe) > MOST_UNSAFE_BATCHES:
                    tracking.wait_until_safe()
                self._errands.run(reply)
                with suppress(Unavailable):
                    if not tracking.unsafe and self._read_setup() != setup:
                        return False
            tracking.wait_until_safe()
            patiently(partial(self._errands.send_evidence, self.position_s), stages.patience_s)
        return True

    def _read_setup(self) -> Setup | None:
        return self._stages.results.read_camera(self._camera, math.inf, awaiting_evidence=True).setup

    def _claim(self, settings: Settings) -> Opening:
        camera = self._camera
        claim = self._stages.results.claim(camera, self._source, whole_recipe(settings, self._stages.models()))
        # The answers to some batches may be lost, and with them the news of their passages.
        self._errands.expect_passages_by(max(self.position_s, claim.watermark_s))
        key, rules = f"{claim.ledger}:{camera}", (settings.preset, settings.least_score)
        return Opening(key, claim.epoch, *rules, claim.checkpoint, camera=camera, ledger=claim.ledger)

    def _note(self, batch: Batch, reply: Tracked) -> None:
        self.position_s = reply.position_s
        fault = next((gap.reason for gap in batch.gaps if gap.start_s < batch.until_s <= gap.end_s), None)
        if fault not in (self.fault, STOPPED):
            news = "A camera is not observed" if fault else "A camera is observed again"
            log.log(logging.WARNING if fault else logging.INFO, news, extra={"camera": self._camera, "cause": fault})
        self.fault = fault
        for passage in reply.passages:
            facts = {
                "direction": passage.direction,
                "species": passage.species,
                "crossed_s": round(passage.crossed_s, 3),
            }
            log.info("A fish passed", extra={"camera": self._camera, **facts})
