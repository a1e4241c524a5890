"""Reading a file while it is being written."""

import time
from collections.abc import Callable
from io import FileIO
from pathlib import Path

POLL_S = 0.2  # longer waits cost less, and add to a passage's delay


class Follower(FileIO):
    """It ends only once the writer has finished, and it cannot seek. So it reads the same now as later."""

    def __init__(self, path: Path, is_growing: Callable[[], bool]) -> None:
        super().__init__(path)
        self._is_growing = is_growing

    def seekable(self) -> bool:
        return False

    def read(self, size: int | None = -1, /) -> bytes:
        while True:
            may_grow = self._is_growing()  # asked first, since the last bytes may come between the two
            if (data := super().read(size)) or not may_grow:
                return data
            time.sleep(POLL_S)
