"""A spool as the tracker's batches. They depend on the spool alone, so reading it again gives the same count."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from fishway.core.detections import Observation
from fishway.core.errors import InputError
from fishway.core.gaps import Gap
from fishway.core.packing import pack, unpack
from fishway.core.safe_files import write_whole
from fishway.core.setting_types import FourShares
from fishway.core.settings import Settings
from fishway.core.tracking import Batch
from fishway.ingest.coverage import LONGEST_FRAME_S, MISSING
from fishway.ingest.live.spool import STOPPED, Spool, SpoolFile
from fishway.ingest.looks import Effort
from fishway.ingest.observer import Carry, Observer
from fishway.ingest.segments import Part, Segment
from fishway.video.following import POLL_S

SETTLED_AFTER_S = 4.5  # of an outage: longer than any gap that the tracker bridges
STALE_BACKGROUND_S = 60.0
SILENCE_STEP_S = 2.0
JUST_BEFORE_S = 1e-3

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, eq=False)
class _Seed:
    """Kept beside the file that it starts, so that counting can resume there."""

    region: FourShares
    carry: Carry


class SpoolReader:
    def __init__(self, spool: Spool, observer: Observer, settings: Settings, effort: Effort) -> None:
        self._spool, self._observer, self._settings, self._effort = spool, observer, settings, effort
        self._carry = Carry()
        self._until_s = self._seen_s = -math.inf  # the end of the last batch, and the last observation

    def batches(self, position_s: float, is_finished: Callable[[], bool]) -> Iterator[Batch]:
        """From a little before the position. Once the recorder has finished, the last batch settles every track."""
        file, started_s = self._spool.resume_at(position_s), time.time()
        if file:
            yield from self._observed(file)
        self._until_s = max(self._until_s, position_s)
        while True:
            was_finished, following = is_finished(), self._spool.following(file)
            if isinstance(following, SpoolFile):
                file = following
                if self._until_s > -math.inf and (file.after or file.start_s - self._until_s > LONGEST_FRAME_S):
                    yield from self._outage(file.start_s - JUST_BEFORE_S, file.after or MISSING)
                yield from self._observed(file)
                continue
            if following and was_finished:
                if self._until_s > -math.inf:
                    end = Gap(self._until_s, math.nextafter(self._until_s, math.inf), STOPPED)
                    yield Batch(None, end.end_s, gaps=(end,), settles=True)
                return
            if following and following.until_s - (since_s := max(self._until_s, started_s)) >= SILENCE_STEP_S:
                self._until_s = self._until_s if self._until_s > -math.inf else since_s
                yield from self._outage(following.until_s, following.reason)
            time.sleep(POLL_S)

    def _outage(self, until_s: float, reason: str) -> Iterator[Batch]:
        if until_s > self._until_s:
            gap, self._until_s = Gap(self._until_s, until_s, reason), until_s
            yield Batch(None, until_s, gaps=(gap,), settles=until_s - self._seen_s > SETTLED_AFTER_S)

    def _observed(self, file: SpoolFile) -> Iterator[Batch]:
        try:
            video = self._spool.video(file)
        except InputError as error:  # its time becomes an outage
            log.warning("Spooled footage cannot be read", extra={"file": file.path, "cause": str(error)})
            return
        segment = Segment((Part(0, video, file.start_s - JUST_BEFORE_S, math.inf),), (), (video.width, video.height))
        scene = self._settings.scene(video.width, video.height, self._observer.wanted_input(video).class_names)
        watch, pending = self._observer.watch(segment, lambda _: True, self._seed(file), self._effort), []

        def batch(observations: list[Observation]) -> Batch:
            self._seen_s = observations[-1].time_s
            self._until_s = max(self._until_s, self._seen_s)
            return Batch(scene, self._seen_s, tuple(observations), watch.footage.coverage[-1].gaps_so_far)

        for sighting in watch.sightings:
            pending.append(sighting.observation)
            # The tracker settles at each whole second. One observation is held back, to carry the file's last gaps.
            if len(pending) > 2 and int(pending[-2].time_s) > int(pending[-3].time_s):
                yield batch(pending[:-1])
                pending = pending[-1:]
        if pending:
            yield batch(pending)
            self._carry = watch.carry

    def _seed(self, file: SpoolFile) -> Carry:
        region = self._settings.region
        with suppress(OSError, ValueError):
            seed = unpack(file.seed_path.read_bytes(), _Seed)
            return seed.carry if seed.region == region else Carry()
        carry = replace(self._carry, stillness=None) if file.after else self._carry
        carry = carry if file.start_s - self._seen_s < STALE_BACKGROUND_S else Carry()
        with suppress(OSError):  # on a full disk, a restart learns the background afresh
            write_whole(file.seed_path, pack(_Seed(region, carry)))
        return carry
