"""One timeline's observations through the tracker, to a count for each of its files."""

import math
import secrets
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice

import numpy as np

from fishway.core.detections import Observation
from fishway.core.gaps import Gap, merge_gaps
from fishway.core.passages import Passage, Track
from fishway.core.patience import USUAL_PATIENCE_S
from fishway.core.records import PassageRecord, passage_id
from fishway.core.stages import Tracker
from fishway.core.tracking import Batch, Opening, Tracked
from fishway.ingest.coverage import MISSING, Watched
from fishway.ingest.observer import Sighting
from fishway.ingest.sources import Source, Stretch, basis_at_end
from fishway.ingest.tracking import Tracking

BATCH_ITEMS = 2000  # observations and boxes
MOST_UNSAFE_BATCHES = 10
GONE = "The file went away while it was being counted. Plug its drive in, and run the same command again."


class TimelineCount:
    """Fills each source's count, and hands a source to `store` with its basis once no open track can change it."""

    def __init__(self, stretches: list[Stretch], reused: int, opening: Opening, tracker: Tracker) -> None:
        self._stretches, self._reused = stretches, reused
        self._sources = [source for stretch in stretches for source in stretch.sources]
        done = [source for stretch in stretches[:reused] for source in stretch.sources]
        self._placed = [source for source in done if source.place.first_s < math.inf]
        self._closed = set(done)  # their passages are in the ledger already
        self._current = done.index(self._placed[-1]) if self._placed else -1
        self._last_s, checkpoint = (done[-1].place.last_s, done[-1].place.checkpoint) if done else (-math.inf, b"")
        self._opening = replace(opening, timeline=secrets.token_hex(8), checkpoint=checkpoint, answered_s=self._last_s)
        self._tracking = Tracking(tracker, self._next_opening, USUAL_PATIENCE_S)
        self._pending: list[Observation] = []
        self._pending_items = 0
        self._open_since_s = -math.inf
        self._is_repeatable = True

    def run(
        self,
        segments: Iterator[Iterable[Sighting | Watched]],
        store: Callable[[Source, str], None],
        is_stopping: Callable[[], bool],
    ) -> None:
        """`segments` are those of the stretches that are not reused."""
        unstored = deque[Stretch]()

        def store_final(basis: str) -> None:
            while unstored and not is_stopping() and unstored[0].sources[-1].place.last_s < self._open_since_s:
                for source in unstored.popleft().sources:
                    if not source.is_passing_failure:
                        store(source, basis if self._is_repeatable else "")

        with closing(self._tracking):
            for stretch in self._stretches[self._reused :]:
                for left, segment in zip(
                    range(stretch.segments, 0, -1), islice(segments, stretch.segments), strict=True
                ):
                    self._take(segment)
                    if left == 1:
                        place = stretch.sources[-1].place
                        place.last_s, place.checkpoint = self._last_s, self._opening.checkpoint
                        unstored.append(stretch)
                    store_final(stretch.basis)
            self._record(self._tracking.send(Batch(None, math.inf, settles=True)))
            store_final(basis_at_end(self._stretches))

    def _take(self, segment: Iterable[Sighting | Watched]) -> None:
        for item in segment:
            if isinstance(item, Watched):
                self._note(item)
                continue
            if self._pending_items >= BATCH_ITEMS:
                self._send(wants_checkpoint=len(self._tracking.unsafe) >= MOST_UNSAFE_BATCHES)
            seen = item.observation
            if item.entry != self._current:
                self._place(item.entry, seen.time_s)
            self._last_s = max(self._placed[-1].place.zero_s + seen.time_s, self._last_s + 1e-4)
            self._pending.append(Observation(self._last_s, seen.detections))
            self._pending_items += 1 + len(seen.detections)
        if self._pending:
            self._send(wants_checkpoint=True)

    def _place(self, entry: int, first_s: float) -> None:
        source, passed = self._sources[entry], self._sources[self._current + 1 : entry + 1]
        zero_s = (self._placed[-1].place.zero_s if self._placed else 0) + sum(each.advance_s for each in passed)
        if source.video:  # the file before may have run longer than it declared
            zero_s = max(zero_s, self._last_s + source.video.frame_s / 2 - first_s)
        source.place.first_s, source.place.zero_s, self._current = zero_s + first_s, zero_s, entry
        self._placed.append(source)

    def _note(self, watched: Watched) -> None:
        source = self._sources[watched.entry]
        count = source.count
        if watched.until_s > watched.from_s:
            skipped = [Gap(count.until_s, watched.from_s, MISSING)] if watched.from_s > count.until_s + 0.1 else []
            count.gaps, count.until_s = merge_gaps([*count.gaps, *skipped, *watched.gaps], math.inf), watched.until_s
        is_gone = not count.path.exists()
        count.failure = GONE if is_gone else count.failure or watched.failure
        if is_gone or watched.is_passing:
            source.is_passing_failure, self._is_repeatable = True, False

    def _send(self, wants_checkpoint: bool) -> None:
        batch = Batch(self._sources[0].count.scene, self._last_s, tuple(self._pending), (), False, wants_checkpoint)
        self._pending, self._pending_items = [], 0
        self._record(self._tracking.send(batch))

    def _next_opening(self) -> Opening:
        self._opening = replace(self._opening, epoch=self._opening.epoch + 1)
        return self._opening

    def _record(self, reply: Tracked) -> None:
        checkpoint = reply.checkpoint or self._opening.checkpoint
        self._opening = replace(self._opening, checkpoint=checkpoint, answered_s=reply.position_s)
        self._open_since_s = reply.open_since_s
        for passage in reply.passages:
            self._record_passage(passage)
        for track in reply.tracks:
            self._record_track(track)

    def _record_passage(self, passage: Passage) -> None:
        source, origin = (self._placed[self._index_at(time_s)] for time_s in (passage.crossed_s, passage.first_seen_s))
        if source not in self._closed:
            key = passage_id(passage, origin.fingerprint.id, origin.place.zero_s)
            record = PassageRecord.of(passage, key, source.place.zero_s, source.start_s, self._scale(source))
            source.count.passages.append(record)

    def _record_track(self, track: Track) -> None:
        indices = np.array([self._index_at(time_s) for time_s in track.times_s.tolist()])
        for index in np.unique(indices).tolist():
            rows, source = indices == index, self._placed[index]
            times_s, boxes = track.times_s[rows] - source.place.zero_s, track.boxes[rows] * self._scale(source)
            source.count.tracks.append(Track(track.track_id, times_s, boxes, track.scores[rows]))

    def _index_at(self, time_s: float) -> int:
        return max(bisect_right(self._placed, time_s, key=lambda source: source.place.first_s) - 1, 0)

    def _scale(self, source: Source) -> float:
        """Its pixels to one of the timeline's."""
        return source.count.scene.width / self._sources[0].count.scene.width
