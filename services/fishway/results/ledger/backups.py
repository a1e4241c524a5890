"""Backups. One is a data folder with an SQLite ledger, whichever database it was made from or goes back into."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, exists, func, select

from fishway.core.errors import ServiceError, Unavailable, UsageError
from fishway.core.safe_files import write_whole
from fishway.results.ledger import schema
from fishway.results.ledger.database import FILE_NAME, Database, allow_long_reading
from fishway.results.ledger.media import FOLDER_NAME
from fishway.results.ledger.position import WITNESS_NAME, Position, new_epoch, read_position

COPIED_AT_ONCE = 5000


def back_up(data: Path, url: str | None, folder: Path, with_clips: bool = True) -> Position:
    """The ledger is copied as it was at one moment. Its file comes last, so a backup that has one is complete."""
    _check_exists(data, url)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is already in use. Give each backup a new folder.")
    if folder.resolve().is_relative_to((data / FOLDER_NAME).resolve()):
        raise UsageError(f"{folder} is among the clips. Give a folder outside them.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as name, closing(Database(data, url)) as source:
        partial = Path(name)
        if url:
            _check_revision(source)
            with closing(Database(partial, None)) as copy, source.reading() as old, copy.writing() as new:
                _copy_tables(old, new)
        else:
            _copy_file(data / FILE_NAME, partial / FILE_NAME)
        with closing(Database(partial, None)) as copy:
            position = copy.position()
        if with_clips:
            _copy_clips(data, folder)
        (partial / FILE_NAME).replace(folder / FILE_NAME)
    return position


def restore(folder: Path, data: Path, url: str | None, replace: bool = False) -> tuple[Position, Path | None]:
    """In one transaction, so services may run on. Also gives where the ledger that it replaced is kept."""
    if not (folder / FILE_NAME).is_file():
        raise UsageError(f"{folder} is not a complete backup. Give a folder that `fishway backup` made.")
    if folder.resolve() == data.resolve():
        raise UsageError(f"{folder} is the data folder itself. Give a folder that `fishway backup` made.")
    data.mkdir(parents=True, exist_ok=True)
    aside = data / f"replaced-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}"
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=data) as name:
        for path in folder.glob(f"{FILE_NAME}*"):  # opening may migrate it, and the backup must stay as it is
            shutil.copyfile(path, Path(name) / path.name)
        _check_sound(Path(name) / FILE_NAME, folder / FILE_NAME, is_ledger=True)
        with closing(Database(Path(name), None)) as backup, closing(_target(data, url, replace, aside)) as target:
            _check_revision(backup)
            _check_revision(target)
            with backup.reading() as old, target.writing() as new:
                if new.scalar(select(exists().select_from(schema.cameras))):
                    if not replace:
                        raise _in_the_way(data, url)
                    aside.mkdir()
                    with closing(Database(aside, None)) as kept, kept.writing() as copy:
                        _copy_tables(new, copy)
                epoch = read_position(new).epoch
                _copy_tables(old, new)
                new_epoch(new, max(epoch, target.witnessed_epoch))
            position = target.position()
    _copy_clips(folder, data)
    (aside / WITNESS_NAME).unlink(missing_ok=True)
    return position, aside if aside.exists() else None


def change_epoch(data: Path, url: str | None) -> Position:
    _check_exists(data, url)
    with closing(Database(data, url)) as database:
        with database.writing() as connection:
            new_epoch(connection)
        return database.position()


def _check_exists(data: Path, url: str | None) -> None:
    if not url and not (data / FILE_NAME).exists():
        raise UsageError(f"{data} holds no ledger. Give --data the folder that fishway counts into.")


def _target(data: Path, url: str | None, replace: bool, aside: Path) -> Database:
    """A damaged file cannot be copied row by row, so it is moved."""
    try:
        if not url and (data / FILE_NAME).exists():
            _check_sound(data / FILE_NAME)
        return Database(data, url)
    except ServiceError as error:
        if url or isinstance(error, Unavailable):
            raise
        if not replace:
            raise _in_the_way(data, url) from None
    aside.mkdir()
    for path in data.glob(f"{FILE_NAME}*"):
        path.replace(aside / path.name)
    return Database(data, None)


def _in_the_way(data: Path, url: str | None) -> UsageError:
    place = "database_url" if url else data
    return UsageError(f"{place} already holds a ledger. Give --replace, which keeps a copy of it in {data}.")


def _check_revision(database: Database) -> None:
    if database.revision != schema.REVISION:
        raise UsageError("A later fishway has added to that ledger, and this one would lose what it added. Upgrade.")


def _copy_tables(source: Connection, target: Connection) -> None:
    for connection in (source, target):
        allow_long_reading(connection)  # it waits while the other one works
    tables = [table for table in schema.metadata.sorted_tables if table is not schema.ledger]
    for table in reversed(tables):
        target.execute(table.delete())
    for table in tables:
        rows = source.execute(select(table).execution_options(yield_per=COPIED_AT_ONCE)).mappings()
        for part in rows.partitions():
            target.execute(table.insert(), list(map(dict, part)))
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, serial.name), func.max(serial))))
    # Other writers are waiting for this very row, so it is changed and not replaced.
    target.execute(schema.ledger.update(), dict(source.execute(select(schema.ledger)).mappings().one()))


def _copy_file(source: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)
    except sqlite3.Error as error:
        raise ServiceError(f"{source} cannot be copied: {error}. Check the free space.") from None
    _check_sound(target, source)


def _check_sound(path: Path, named: Path | None = None, is_ledger: bool = False) -> None:
    try:
        with closing(sqlite3.connect(path)) as connection:
            (finding,) = connection.execute("PRAGMA quick_check(1)").fetchone()
            if is_ledger and not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'ledger'").fetchone():
                finding = "it has no tables of fishway's"
    except sqlite3.OperationalError as error:
        raise Unavailable(f"{named or path} cannot be read: {error}. Check its disk and permissions.") from None
    except sqlite3.DatabaseError as error:
        finding = str(error)
    if finding != "ok":
        raise ServiceError(f"{named or path} is damaged: {finding.splitlines()[-1]}. Use an earlier backup.")


def _copy_clips(source: Path, target: Path) -> None:
    for path in (source / FOLDER_NAME).glob("*/p*"):
        try:
            content = path.read_bytes()
        except FileNotFoundError:  # pruned meanwhile
            continue
        write_whole(target / path.relative_to(source), content)
