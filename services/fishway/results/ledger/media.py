"""Each passage's picture and clip, as files in the data folder."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from fishway.core.errors import UsageError
from fishway.core.records import Evidence
from fishway.core.safe_files import write_whole

FOLDER_NAME = "clips"
RESERVED_BYTES = 500_000_000  # pictures never take the disk's last space from the counts
MOST_PICTURES = 3
_PASSAGE_ID = re.compile(r"p[0-9a-f]{16}")


class Media:
    def __init__(self, data: Path) -> None:
        self._data = data

    def picture(self, passage: str) -> Path:
        if not _PASSAGE_ID.fullmatch(passage):
            raise UsageError("A passage's id is the letter p and 16 hexadecimal digits.")
        return self._data / FOLDER_NAME / passage[1:3] / f"{passage}.jpg"

    def pictures(self, passage: str) -> list[Path]:
        """Where each may be, with the best first."""
        best = self.picture(passage)
        return [best, *(best.with_stem(f"{passage}-{number}") for number in range(2, MOST_PICTURES + 1))]

    def snapshot(self, camera_id: int) -> Path:
        return self._data / FOLDER_NAME / "live" / f"{camera_id}.jpg"

    def clip(self, passage: str) -> Path:
        return self.picture(passage).with_suffix(".mp4")

    def write(self, evidence: Evidence) -> None:
        """Raises OSError if they cannot be kept."""
        if shutil.disk_usage(self._data).free < RESERVED_BYTES:
            raise OSError(f"{self._data} has under {RESERVED_BYTES / 1e6:.0f} MB free")
        passage = evidence.passage_id
        pictures = zip(self.pictures(passage), (evidence.picture, *evidence.other_pictures), strict=False)
        for path, content in (*pictures, (self.clip(passage), evidence.clip)):
            if content:
                write_whole(path, content)

    def delete(self, passages: Iterable[str]) -> None:
        for passage in passages:
            for path in (*self.pictures(passage), self.clip(passage)):
                path.unlink(missing_ok=True)
