"""How far the ledger has come, and noticing when it has gone back."""

import logging
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, select

from fishway.core.safe_files import write_whole
from fishway.results.ledger.schema import ledger

WITNESS_NAME = "ledger.witness"

log = logging.getLogger(__name__)


class Position(NamedTuple):
    identity: str
    epoch: int
    sequence: int  # the journal's last

    def is_behind(self, other: "Position") -> bool:
        return self.identity == other.identity and self < other


def read_position(connection: Connection) -> Position:
    return Position(*connection.execute(select(ledger.c.identity, ledger.c.epoch, ledger.c.journalled)).one())


def new_epoch(connection: Connection, after: int = 0) -> int:
    """With the clock in it, it is new even if all record of the one before is lost."""
    epoch = max(read_position(connection).epoch + 1, after + 1, int(time.time()))
    connection.execute(ledger.update().values(epoch=epoch))
    log.warning("The ledger may have gone back, so it has a new epoch", extra={"epoch": epoch})
    return epoch


class Witness:
    """The furthest position seen. It is kept outside the database, which a restore by hand replaces."""

    def __init__(self, data: Path) -> None:
        self._path, self._lock, self.position = data / WITNESS_NAME, threading.Lock(), Position("", 0, 0)
        with suppress(OSError, ValueError):
            identity, epoch, sequence = self._path.read_text().split()
            self.position = Position(identity, int(epoch), int(sequence))

    def note(self, position: Position) -> None:
        with self._lock, suppress(OSError):
            if position != self.position and not position.is_behind(self.position):
                self.position = position
                write_whole(self._path, " ".join(map(str, position)).encode())
