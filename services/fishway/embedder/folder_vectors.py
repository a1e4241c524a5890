"""The vectors of picture files, remembered in the user's cache so that each is worked out once."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from fishway.core.arrays import Floats
from fishway.core.digests import digest
from fishway.core.errors import UsageError
from fishway.embedder.search_model import SearchModel, cache_folder
from fishway.inference.viewing import Reading

LOCKED_S = 60


def vectors_of(files: Sequence[Path], searcher: SearchModel, reading: Reading) -> dict[Path, Floats]:
    """For each file that can be read, in order. A file is known by its place, size and times."""
    store = cache_folder() / f"{searcher.model.digest}.sqlite"
    store.parent.mkdir(parents=True, exist_ok=True)
    keys = {file: _key(file) for file in files}
    try:
        with closing(sqlite3.connect(store, timeout=LOCKED_S)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
            rows = [cache.execute("SELECT vector FROM vectors WHERE key = ?", [keys[each]]).fetchone() for each in keys]
            known: dict[Path, Floats] = {
                file: np.frombuffer(row[0], np.float32) for file, row in zip(keys, rows, strict=True) if row
            }
            new = [file for file in keys if file not in known]
            for file, vector in reading.each(lambda picture: searcher.vector([picture]), new):
                known[file] = vector
                with cache:  # at once, so that an interrupted search loses nothing
                    cache.execute("REPLACE INTO vectors VALUES (?, ?)", [keys[file], vector.tobytes()])
    except sqlite3.Error as error:
        raise UsageError(f"The cache {store} cannot be used: {error}. Delete it, and check the free space.") from error
    return {file: known[file] for file in keys if file in known}


def _key(file: Path) -> str | None:
    try:
        status = file.stat()
    except OSError:
        return None  # matches no row, so reading the file reports the cause
    return digest(os.path.abspath(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns)  # noqa: PTH100
