"""Counting one camera's spool into the ledger, from wherever the ledger says that counting stopped."""

import logging
import math
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from fishway.core.errors import InputError, Unavailable
from fishway.core.passages import CLIP_REACH_S
from fishway.core.records import Camera, Evidence, PassageRecord, Results
from fishway.core.settings import Settings
from fishway.core.stages import Tracker
from fishway.core.tracking import Batch, Opening, Tracked
from fishway.ingest.evidence import cut_evidence
from fishway.ingest.live.batches import SpoolReader
from fishway.ingest.live.spool import STOPPED, Spool
from fishway.ingest.looks import Effort
from fishway.ingest.observer import Observer
from fishway.ingest.tracking import Tracking

MOST_UNSAFE_BATCHES = 300  # about a second each; beyond that, the footage waits in the spool
EVIDENCE_REACH_S = 24 * 3600.0  # how long ago a passage that awaits its evidence may have crossed
VIEW_REACH_S = 30.0  # from the crossing; footage is not read further for a better picture

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Stages:
    observer: Observer
    tracker: Tracker
    results: Results
    recipe: str
    patience_s: float


class Counter:
    def __init__(self, camera: Camera, source: str, settings: Settings, spool: Spool, stages: Stages) -> None:
        self._camera, self._source, self._settings, self._spool, self._stages = camera, source, settings, spool, stages
        self.effort = Effort()
        self.position_s = -math.inf
        self.fault: str | None = None  # why the latest time was not observed
        self._evidence_due_s: float | None = None  # once the ledger holds this much, some passages await evidence

    def run(self, is_finished: Callable[[], bool]) -> None:
        stages = self._stages
        reader = SpoolReader(self._spool, stages.observer, self._settings, self.effort)
        with closing(Tracking(stages.tracker, self._claim, stages.patience_s)) as tracking:
            self.position_s = tracking.open().position_s
            for batch in reader.batches(self.position_s, is_finished):
                if batch.until_s <= self.position_s:
                    continue
                self._note(batch, reply := tracking.send(batch))
                if len(tracking.unsafe) > MOST_UNSAFE_BATCHES:
                    tracking.wait_until_safe()
                if self._evidence_due_s is not None and reply.safe_s >= self._evidence_due_s:
                    self._cut_evidence(reply.safe_s)
                if self._evidence_due_s is None:
                    self._spool.release(reply.safe_s, min(reply.open_since_s, reply.safe_s) - CLIP_REACH_S)
                else:
                    self._spool.release(reply.safe_s, -math.inf)
            tracking.wait_until_safe()
            self._cut_evidence(self.position_s)

    def _claim(self) -> Opening:
        settings, camera = self._settings, self._camera
        claim = self._stages.results.claim(camera, self._source, self._stages.recipe)
        # The answers to some batches may be lost, and with them the news of their passages.
        self._evidence_due_s = max(self.position_s, claim.watermark_s)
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
        if reply.passages:
            self._evidence_due_s = min(reply.position_s, self._evidence_due_s or math.inf)

    def _cut_evidence(self, safe_s: float) -> None:
        results, since_s, tried = self._stages.results, safe_s - EVIDENCE_REACH_S, set[str]()
        with suppress(Unavailable):  # it is still due at the next batch
            while True:
                awaiting = results.read_camera(self._camera, since_s, awaiting_evidence=True).passages
                if not (fresh := [passage for passage in awaiting if passage.passage_id not in tried]):
                    break
                tried.update(passage.passage_id for passage in fresh)
                results.record(map(self._evidence, fresh))
            self._evidence_due_s = None if safe_s >= self.position_s else self.position_s

    def _evidence(self, passage: PassageRecord) -> Evidence:
        crossed_s = passage.offset_s
        near_s = [view.time_s for view in passage.views if abs(view.time_s - crossed_s) < VIEW_REACH_S][:1]
        span_s = min([crossed_s - CLIP_REACH_S, *near_s]), max([crossed_s + CLIP_REACH_S, *near_s]) + 1
        with suppress(InputError):
            if videos := [self._spool.video(file) for file in self._spool.holding(*span_s)]:
                return next(cut_evidence(videos, span_s, [passage], self._settings.clips.save))
        return Evidence(passage.passage_id)
