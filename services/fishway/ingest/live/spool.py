"""One camera's footage on disk: a run of short MPEG transport streams, each named for its start."""

import math
import re
import shutil
import threading
import time
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

import filelock

from fishway.core.digests import digest
from fishway.core.errors import InputError, UsageError
from fishway.core.records import Camera
from fishway.core.settings import SpoolSettings
from fishway.video.files import VideoFile, open_video, packets, probe_growing

STOPPED, UNREACHABLE, FULL = "ingest stopped", "camera unreachable", "spool full"
LEAD_S = 2.0  # the timestamp of a file's start, which leaves room for frames that are decoded early
RESERVED_BYTES = 200_000_000  # for the ledger, which may share the disk
RESUMED_SHARE = 0.8  # of the limit, so that a full spool does not record in scraps
CERTAIN_AFTER_S = 1.0
_NAME = re.compile(r"(\d+)(?:-after-([a-z-]+))?\.ts")


@dataclass(frozen=True, slots=True)
class SpoolFile:
    path: Path
    start_s: float
    after: str | None  # why the time before it was not recorded

    @property
    def seed_path(self) -> Path:
        return self.path.with_suffix(".seed")

    @property
    def origin_s(self) -> float:
        return LEAD_S - self.start_s


@dataclass(frozen=True, slots=True)
class Silence:
    """No file will start before `until_s`."""

    until_s: float
    reason: str


class Spool:
    """Shared by the recorder and the counter."""

    def __init__(self, data: Path, camera: Camera, settings: SpoolSettings) -> None:
        self.folder = data / "spool" / _file_name(camera.site) / _file_name(camera.name)
        self.limit_bytes, self._keep_s = settings.limit_gb * 1e9, settings.keep_minutes * 60
        self._owner, self._lock = filelock.FileLock(self.folder / "lock", thread_local=False), threading.RLock()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._owner.acquire(blocking=False)
        except filelock.Timeout:
            raise UsageError(f"Another fishway is recording {camera} in {data}. Stop it first.") from None
        except OSError as error:
            raise UsageError(f"Cannot write {self.folder}: {error.strerror}. Check --data.") from None
        named = filter(None, (_NAME.fullmatch(path.name) for path in self.folder.iterdir()))
        self._files = sorted(map(self._file, named), key=lambda file: file.start_s)
        self._sizes = {file: file.path.stat().st_size for file in self._files}
        self._writing: SpoolFile | None = None
        self._reason = STOPPED
        self._counted_s = -math.inf
        self._recorded_s = self._floor_s = _end_s(self._files[-1]) if self._files else -math.inf

    def close(self) -> None:
        self._owner.release()

    @property
    def size_bytes(self) -> int:
        with self._lock:
            return sum(self._sizes.values())

    @property
    def uncounted_bytes(self) -> int:
        with self._lock:
            return sum(size for index, size in enumerate(self._sizes.values()) if self._ends_s(index) > self._counted_s)

    @property
    def earliest_s(self) -> float:
        with self._lock:
            return self._files[0].start_s if self._files else time.time()

    @property
    def is_full(self) -> bool:
        return self._reason == FULL and not self._writing

    def has_room(self) -> bool:
        """Counted footage makes way. Uncounted footage never does, so it is new footage that is lost."""
        with self._lock:
            limit_bytes = self.limit_bytes * (RESUMED_SHARE if self.is_full else 1)
            while self.size_bytes > limit_bytes or shutil.disk_usage(self.folder).free < RESERVED_BYTES:
                if not self._delete_oldest(self._counted_s):
                    return False
            return True

    def begin(self, time_s: float) -> SpoolFile:
        """The next file, which starts then or as soon after as it may."""
        with self._lock:
            start_ms = math.floor(time_s * 1000)
            start_ms = (
                max(start_ms, math.ceil(self._floor_s * 1000) + 2) if time_s < self._floor_s + 0.003 else start_ms
            )
            after = "" if self._writing else f"-after-{self._reason.replace(' ', '-')}"
            named = _NAME.fullmatch(f"{start_ms}{after}.ts")
            assert named is not None
            file = self._file(named)
            file.path.touch()
            self._files.append(file)
            self._sizes[file], self._writing, self._floor_s = 0, file, file.start_s
            return file

    def note_written(self, size_bytes: int, time_s: float) -> None:
        with self._lock:
            if self._writing:
                self._sizes[self._writing] += size_bytes
            self._recorded_s = max(self._recorded_s, time_s)

    def fall_silent(self, reason: str) -> None:
        with self._lock:
            self._writing, self._reason, self._floor_s = None, reason, max(self._floor_s, self._recorded_s)

    def video(self, file: SpoolFile) -> VideoFile:
        """Its times are from 1970. Reading it waits for what is still to be written."""
        return probe_growing(file.path, file.origin_s, lambda: self._writing is file)

    def resume_at(self, position_s: float) -> SpoolFile | None:
        """The file that holds the position, if it is still there. Nothing new is recorded before the position."""
        with self._lock:
            self._floor_s = max(self._floor_s, position_s)
            index = self._index_after(position_s)
            return self._files[index - 1] if index else None

    def following(self, file: SpoolFile | None) -> SpoolFile | Silence | None:
        """None while a file that could not be read is still being written."""
        with self._lock:
            if (index := self._index_after(file.start_s if file else -math.inf)) < len(self._files):
                return self._files[index]
            if self._writing:
                return None
            self._floor_s = max(self._floor_s, time.time() - CERTAIN_AFTER_S)
            return Silence(self._floor_s, self._reason)

    def holding(self, start_s: float, end_s: float) -> list[SpoolFile]:
        with self._lock:
            return self._files[max(self._index_after(start_s) - 1, 0) : self._index_after(end_s)]

    def release(self, counted_s: float, needed_from_s: float) -> None:
        """All before `counted_s` is in the ledger. Footage from `needed_from_s` may yet give a picture or a clip."""
        with self._lock:
            self._counted_s = counted_s
            while self._delete_oldest(min(counted_s - self._keep_s, needed_from_s)):
                pass

    def _delete_oldest(self, ended_by_s: float) -> bool:
        if not self._files or self._ends_s(0) > ended_by_s:
            return False
        try:
            self._files[0].path.unlink(missing_ok=True)
            self._files[0].seed_path.unlink(missing_ok=True)
        except PermissionError:  # Windows deletes no file that is being read
            return False
        del self._sizes[self._files.pop(0)]
        return True

    def _ends_s(self, index: int) -> float:
        if index + 1 < len(self._files):
            return self._files[index + 1].start_s
        return math.inf if self._writing else self._recorded_s

    def _index_after(self, time_s: float) -> int:
        return bisect_right(self._files, time_s, key=lambda file: file.start_s)

    def _file(self, name: re.Match[str]) -> SpoolFile:
        return SpoolFile(self.folder / name[0], int(name[1]) / 1000, name[2] and name[2].replace("-", " "))


def _end_s(file: SpoolFile) -> float:
    try:
        with open_video(file.path) as (container, stream):
            stamps = [float(packet.pts * packet.time_base) for packet in packets(container, stream) if packet.pts]
    except InputError:
        stamps = []
    return max(stamps, default=LEAD_S) - file.origin_s


def _file_name(name: str) -> str:
    """Any name, as one that no system reads as a path. Long ones are kept apart by a digest."""
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '_', name)[:40]}-{digest(name, size=4)}"
