"""Observing segments in parallel, and handing the results on in order."""

import ctypes
import multiprocessing
import os
import pickle
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import islice
from pathlib import Path

from fishway.ingest.coverage import Watched
from fishway.ingest.observer import Observer, Sighting
from fishway.ingest.segments import Segment

Observed = Iterator[Sighting | Watched]
SEGMENTS_AHEAD = 4  # a worker; finished ones wait on disk for the slowest
SPOOL_BATCH = 500
_SPAWN = multiprocessing.get_context("spawn")  # the only way on Windows, and the only safe one with threads or CUDA


class Progress:
    """How far each segment is read, and a request to stop. Both are shared with the workers."""

    def __init__(self, segments: int) -> None:
        self._read_s = _SPAWN.RawArray(ctypes.c_double, max(segments, 1))
        self._stopping = _SPAWN.RawValue(ctypes.c_bool, False)
        self.skipped_s = 0.0  # counted by an earlier run

    @property
    def read_s(self) -> float:
        return self.skipped_s + float(sum(self._read_s[:]))

    @property
    def stopping(self) -> bool:
        return bool(self._stopping.value)

    def stop(self) -> None:
        self._stopping.value = True

    def keep_going(self, segment: int, read_s: float) -> bool:
        self._read_s[segment] = read_s
        return not self._stopping.value


def observe_here(segments: Sequence[Segment], observer: Observer, progress: Progress) -> Generator[Observed]:
    """Each segment's results. The caller finishes with one before it takes the next."""
    for index, segment in enumerate(segments):
        yield iter(()) if progress.stopping else observer.observe(segment, partial(progress.keep_going, index))


def observe_in_workers(
    segments: Sequence[Segment], make_observer: Callable[[], Observer], progress: Progress, workers: int
) -> Generator[Observed]:
    """As `observe_here`. Results travel through files, so no process holds all of a long recording's."""
    with (
        tempfile.TemporaryDirectory(prefix="fishway-") as folder,
        ProcessPoolExecutor(workers, _SPAWN, _start_worker, (make_observer, progress)) as pool,
    ):

        def submit(index: int) -> Future[Path]:
            try:
                return pool.submit(_observe_to_file, index, segments[index], Path(folder, str(index)))
            except BrokenProcessPool as error:
                failed = Future[Path]()
                failed.set_exception(error)
                return failed

        # A worker that is still starting would die of Ctrl-C, unless it is born ignoring it.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        pending = deque(map(submit, range(min(workers * SEGMENTS_AHEAD, len(segments)))))
        signal.signal(signal.SIGINT, handler)
        try:
            for index, segment in enumerate(segments):
                if not progress.stopping and index + len(pending) < len(segments):
                    pending.append(submit(index + len(pending)))
                yield _read_back(pending.popleft(), segment) if pending else iter(())
        finally:
            if pending:  # the caller gave up, so the workers need not finish
                progress.stop()


_worker: tuple[Observer, Progress]


def _start_worker(make_observer: Callable[[], Observer], progress: Progress) -> None:
    global _worker
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: progress.stop())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _worker = make_observer(), progress


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _observe_to_file(index: int, segment: Segment, spool: Path) -> Path:
    observer, progress = _worker
    results = iter(()) if progress.stopping else observer.observe(segment, partial(progress.keep_going, index))
    with spool.open("wb") as file:
        while batch := list(islice(results, SPOOL_BATCH)):
            pickle.dump(batch, file)
    return spool


def _read_back(future: Future[Path], segment: Segment) -> Observed:
    try:
        spool = future.result()
    except (BrokenProcessPool, OSError) as error:
        reason = f"A worker stopped ({error}). Free some memory and disk space, or count it again with --workers 1."
        yield from (Watched(part.entry, part.start_s, part.start_s, (), reason, True) for part in segment.parts)
        return
    with spool.open("rb") as file:
        while file.peek(1):
            yield from pickle.load(file)
    spool.unlink()
