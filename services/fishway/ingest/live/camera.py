"""One live camera's two threads."""

import logging
import math
import threading
from pathlib import Path

from fishway.core.addresses import StreamAddress
from fishway.core.errors import FishwayError
from fishway.core.records import Camera
from fishway.core.settings import Settings
from fishway.ingest.live.counter import Counter, Stages
from fishway.ingest.live.recorder import Recorder
from fishway.ingest.live.spool import Spool

RESTART_PAUSE_S = 5.0

log = logging.getLogger(__name__)


class LiveCamera:
    """Recording starts at once, and counting when `count` is called. Either may be killed at any moment."""

    def __init__(self, camera: Camera, source: StreamAddress | Path, settings: Settings) -> None:
        self.camera, self._source, self.settings = camera, source, settings
        self.spool = Spool(settings.data, camera, settings.spool)
        self.recorder = Recorder(camera, source, self.spool)
        self.counter: Counter | None = None
        self.failure: str | None = None  # why counting gave up
        self._finished, self.counted = threading.Event(), threading.Event()
        threading.Thread(target=self.recorder.run, name=f"record {camera}", daemon=True).start()

    def count(self, stages: Stages) -> None:
        self.counter = Counter(self.camera, str(self._source), self.settings, self.spool, stages)
        arguments = self.counter, stages.patience_s < math.inf
        threading.Thread(target=self._keep_counting, args=arguments, name=f"count {self.camera}", daemon=True).start()

    def finish(self) -> None:
        """Stop recording. `counted` is set once all that was recorded is in the ledger."""
        self.recorder.stop()
        self._finished.set()

    def _keep_counting(self, counter: Counter, gives_up: bool) -> None:
        while True:
            try:
                counter.run(self._finished.is_set)
                break
            except Exception as error:  # the spool and the ledger hold all that a fresh start needs
                is_known = isinstance(error, FishwayError)
                cause = str(error) if is_known else f"fishway has a fault: {error!r}. Please report it."
                log.error("Counting stopped", extra={"camera": self.camera, "cause": cause}, exc_info=not is_known)
                if gives_up or self._finished.wait(RESTART_PAUSE_S):
                    self.failure = cause
                    self.finish()
                    break
        self.spool.close()
        self.counted.set()
