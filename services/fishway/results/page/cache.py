"""Files that are slow to make, kept up to a size. Those that have gone unused longest go first."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from fishway.core.errors import Unavailable
from fishway.core.safe_files import write_whole

MADE_AT_ONCE, MOST_WAITING = 2, 16  # so that the page never takes the cores from counting


class FileCache:
    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self._folder, self._limit_bytes = folder, limit_bytes
        self._makers = ThreadPoolExecutor(MADE_AT_ONCE, "page cache")
        self._making, self._lock = dict[str, Future[None]](), threading.Lock()

    def get(self, name: str, make: Callable[[], bytes]) -> Path:
        """A file that several ask for at once is made once."""
        path = self._folder / name
        with self._lock:
            with suppress(FileNotFoundError):
                _mark_used(path)
                return path
            if name not in self._making:
                if len(self._making) >= MOST_WAITING:
                    raise Unavailable("Too much video is being converted at once. Try again in a moment.")
                self._making[name] = self._makers.submit(self._add, path, make)
            making = self._making[name]
        making.result()
        return path

    def _add(self, path: Path, make: Callable[[], bytes]) -> None:
        try:
            write_whole(path, make())
            with self._lock:
                _mark_used(path)
                self._trim(path)
        except OSError as error:
            raise Unavailable(f"Cannot write to {self._folder}: {error.strerror}. Check its free space.") from None
        finally:
            with self._lock:
                del self._making[path.name]

    def _trim(self, newest: Path) -> None:
        files = {path: path.stat() for path in self._folder.glob("[!.]*")}
        excess = sum(facts.st_size for facts in files.values()) - self._limit_bytes
        for path in sorted(files.keys() - {newest}, key=lambda path: files[path].st_atime_ns):
            if excess > 0:
                with suppress(OSError):  # Windows keeps one that is being read
                    path.unlink()
                    excess -= files[path].st_size


def _mark_used(path: Path) -> None:
    """Its time of change stays, since a browser's tag for it is made from that."""
    os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
