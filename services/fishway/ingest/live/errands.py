"""What a live camera gives the ledger besides its count: pictures and clips, footage for audits, and its live view."""

import math
import time
from collections import Counter
from contextlib import suppress

import av

from fishway.core import audit_windows
from fishway.core.audit_windows import MARGIN_S, WINDOW_S
from fishway.core.errors import InputError, Unavailable
from fishway.core.jpeg import to_jpeg
from fishway.core.passages import CLIP_REACH_S
from fishway.core.records import Camera, Evidence, KeptWindow, PassageRecord, Results, Snapshot
from fishway.core.stages import Embedder
from fishway.core.tracking import Tracked
from fishway.ingest.evidence import VIEWS_WITHIN_S, portray, with_clips
from fishway.ingest.live.spool import Spool
from fishway.ingest.looks import Effort
from fishway.video.excerpts import excerpts
from fishway.video.files import Orientation, VideoFile
from fishway.video.scaling import Scaler

EVIDENCE_REACH_S = 24 * 3600.0  # how long ago a passage that awaits its evidence may have crossed
VIEW_REACH_S = 30.0  # from the crossing; footage is not read further for a better picture
WINDOW_SETTLED_S = 15.0  # after its end, when its fish are in the ledger
LARGEST_WINDOW_BYTES = 50_000_000  # encoding a minute would hold the count up
SNAPSHOT_EVERY_S, SNAPSHOT_WIDTH_PX = 4.0, 960


class Errands:
    """Each is asked of the ledger or sent to it again after a failure, so none needs state that outlives a crash."""

    def __init__(
        self, camera: Camera, spool: Spool, results: Results, embedder: Embedder, effort: Effort, saves_clips: bool
    ) -> None:
        self._camera, self._spool, self._results, self._embedder = camera, spool, results, embedder
        self._effort, self._saves_clips = effort, saves_clips
        self._evidence_due_s = math.inf  # once the ledger holds this much, some passages await evidence
        self._sampled_s: float | None = None  # the audit windows that end by then are dealt with
        self._snapshot_due_s = -math.inf

    def expect_passages_by(self, time_s: float) -> None:
        self._evidence_due_s = min(self._evidence_due_s, time_s)

    def run(self, reply: Tracked) -> None:
        """After each batch. Then the spool may delete what none of them needs."""
        if reply.passages:
            self.expect_passages_by(reply.position_s)
        if reply.safe_s > -math.inf:
            with suppress(Unavailable):  # they are still due at the next batch
                if reply.safe_s >= self._evidence_due_s:
                    self.send_evidence(reply.safe_s)
                    self._evidence_due_s = math.inf if reply.safe_s >= reply.position_s else reply.position_s
                if reply.safe_s >= reply.position_s:  # the ledger has just answered, so it will not keep us waiting
                    self._send_windows(reply.safe_s - WINDOW_SETTLED_S)
                    self._send_snapshot()
        needed_from_s = -math.inf
        if self._evidence_due_s == math.inf and self._sampled_s is not None:
            needed_from_s = min(reply.open_since_s - CLIP_REACH_S, self._sampled_s - WINDOW_S - MARGIN_S)
        self._spool.release(reply.safe_s, needed_from_s)

    def send_evidence(self, safe_s: float) -> None:
        tried = set[str]()
        while True:
            awaiting = self._results.read_camera(self._camera, safe_s - EVIDENCE_REACH_S, True).passages
            if not (fresh := [passage for passage in awaiting if passage.passage_id not in tried]):
                return
            tried.update(passage.passage_id for passage in fresh)
            self._results.record(map(self._evidence, fresh))

    def _evidence(self, passage: PassageRecord) -> Evidence:
        crossed_s = passage.offset_s
        best_s = [view.time_s for view in passage.views if abs(view.time_s - crossed_s) < VIEW_REACH_S][:1]
        reach_s = max(CLIP_REACH_S, VIEWS_WITHIN_S) + 0.5
        span_s = min([crossed_s, *best_s]) - reach_s, max([crossed_s, *best_s]) + reach_s
        with suppress(InputError):
            if videos := self._videos(*span_s):
                evidence = portray(videos, span_s, [passage], self._embedder)
                return next(with_clips(videos, [passage], evidence)) if self._saves_clips else evidence[0]
        return Evidence(passage.passage_id)

    def _send_windows(self, until_s: float) -> None:
        if self._sampled_s is None:  # those around a stop may not have been sent
            self._sampled_s = max(self._spool.earliest_s, until_s - EVIDENCE_REACH_S)
        if windows := audit_windows.windows_ended(self._sampled_s, until_s):
            times_s = [each.offset_s for each in self._results.read_camera(self._camera, windows[0]).passages]
            numbers = Counter(map(audit_windows.window_start, times_s))
            kept = (start_s for start_s in windows if audit_windows.is_kept(self._camera, start_s, numbers[start_s]))
            self._results.record(filter(None, (self._window(start_s, numbers[start_s]) for start_s in kept)))
        self._sampled_s = max(self._sampled_s, until_s)

    def _window(self, start_s: int, passages: int) -> KeptWindow | None:
        span_s, probability = (
            (start_s - MARGIN_S, start_s + WINDOW_S + MARGIN_S),
            audit_windows.keep_probability(passages),
        )
        with suppress(InputError, av.FFmpegError):
            for _, excerpt in excerpts(self._videos(*span_s), [span_s]):
                return KeptWindow(
                    self._camera, start_s, start_s + WINDOW_S, probability, *excerpt.as_mp4(LARGEST_WINDOW_BYTES)
                )
        return None

    def _send_snapshot(self) -> None:
        if (frame := self._effort.latest) and time.monotonic() >= self._snapshot_due_s:
            self._effort.latest, self._snapshot_due_s = None, time.monotonic() + SNAPSHOT_EVERY_S
            width = min(frame.width, SNAPSHOT_WIDTH_PX)
            picture = Scaler(Orientation(), width, round(frame.height * width / frame.width))(frame)
            self._results.record([Snapshot(self._camera, to_jpeg(picture))])

    def _videos(self, start_s: float, end_s: float) -> list[VideoFile]:
        return [self._spool.video(file) for file in self._spool.holding(start_s, end_s)]
