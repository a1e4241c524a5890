"""Connecting to the ledger's database, and bringing its tables up to date."""

import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, exc, inspect, make_url, select, text

from fishway.core.errors import ServiceError, Unavailable, UsageError
from fishway.results.ledger import schema
from fishway.results.ledger.position import Position, Witness, new_epoch, read_position

FILE_NAME = "ledger.sqlite"
LOCK_WAIT_S = 10
MIGRATION_LOCK = 0x66697368  # any number that no other program uses


class Database:
    """SQLite in the data folder, unless a PostgreSQL address is given."""

    def __init__(self, data: Path, url: str | None) -> None:
        self.kind = "PostgreSQL" if url else "SQLite"
        self._place = "database_url" if url else str(data / FILE_NAME)
        self._engine = _postgresql(url) if url else _sqlite(data / FILE_NAME)
        self._witness = Witness(data)
        with self.reading() as connection:
            self.revision = _revision(connection)
        if self.revision != schema.REVISION:
            self.revision = self._migrate()
        self.position()

    def position(self) -> Position:
        """Reading it also notices a restore that was done by hand."""
        while True:
            known = self._witness.position  # taken first, so that a write meanwhile does not look like a loss
            with self.reading() as connection:
                position = read_position(connection)
            if not position.is_behind(known):
                self._witness.note(position)
                return position
            with self.writing():
                pass

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """All that is read through it is from one moment."""
        with self._explained(), self._engine.connect() as connection:
            is_sqlite = self.kind == "SQLite"
            connection.exec_driver_sql("BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. Writers take turns, so sequence numbers are in the order of commits."""
        with self._explained(), self._engine.begin() as connection:
            if self.kind == "SQLite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            row = connection.execute(select(schema.ledger).with_for_update()).one()
            self._check_version(row.oldest_revision, Unavailable)  # so that its clients move to a later replica
            if Position(row.identity, row.epoch, row.journalled).is_behind(known := self._witness.position):
                new_epoch(connection, known.epoch)
            yield connection

    @property
    def witnessed_epoch(self) -> int:
        return self._witness.position.epoch

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> str | None:
        """Replicas may start together, so one does it and the others wait."""
        with self._explained(), self._engine.begin() as connection:
            if self.kind == "SQLite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
            revision = _revision(connection)
            if revision is None:
                _create(connection)
            elif revision > schema.REVISION:
                self._check_version(connection.execute(select(schema.ledger.c.oldest_revision)).scalar_one())
            else:
                upgrade(connection)
            return _revision(connection)

    def _check_version(self, oldest_revision: str, refusal: type[Exception] = UsageError) -> None:
        if oldest_revision > schema.REVISION:
            raise refusal(f"The ledger at {self._place} needs a later fishway. Upgrade fishway.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            if "password authentication failed" in cause:
                raise ServiceError("PostgreSQL refuses the password. Correct it in database_url.") from None
            remedy = "its disk's free space and permissions" if self.kind == "SQLite" else "that the server runs"
            raise Unavailable(f"The ledger at {self._place} cannot be used: {cause}. Check {remedy}.") from None
        except exc.DatabaseError as error:
            if type(error) is not exc.DatabaseError:
                raise
            raise ServiceError(
                f"The ledger at {self._place} is damaged: {error.orig}. Restore a backup, or give another --data."
            ) from None


def allow_long_reading(connection: Connection) -> None:
    """PostgreSQL would take the pauses in reading a million passages for a client that has gone."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "fishway.results.ledger:migrations")
    command.upgrade(config, "head")


def _create(connection: Connection) -> None:
    """What the migrations would make. Loading Alembic would add a fifth of a second to a first count."""
    if taken := set(inspect(connection).get_table_names()) & set(schema.metadata.tables):
        raise UsageError(f"The database has a table {min(taken)} that is not fishway's. Give it an empty database.")
    schema.metadata.create_all(connection, checkfirst=False)
    start = {"sequence": 0, "journalled": 0, "epoch": int(time.time()), "oldest_revision": schema.REVISION}
    connection.execute(schema.ledger.insert().values(identity=secrets.token_hex(8), **start))
    connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": schema.REVISION})


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version")) or None


def _sqlite(path: Path) -> Engine:
    # An archived season. SQLite would otherwise want to write its log beside the file, even to read.
    if path.exists() and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
        address = f"{path.absolute().as_uri()}?immutable=1"
        return create_engine("sqlite://", creator=partial(sqlite3.connect, address, uri=True), poolclass=NullPool)
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": LOCK_WAIT_S})

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")  # readers do not wait for the writer
        connection.execute("PRAGMA synchronous = FULL")  # footage is deleted once its count is committed

    return engine


def _postgresql(url: str) -> Engine:
    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        address = None
    # A password's bare @ leaves its rest in the host, which errors name.
    if address is None or address.get_backend_name() not in ("postgres", "postgresql") or url.count("@") > 1:
        raise UsageError(
            "database_url is not right. Write postgresql://USER:PASSWORD@HOST:5432/NAME, "
            "with any symbols in the password percent-encoded."
        )
    # A writer that is paused or cut off must not keep the lock from the others.
    limits = f"-c lock_timeout={LOCK_WAIT_S}s -c idle_in_transaction_session_timeout={LOCK_WAIT_S}s"
    timeouts = {"connect_timeout": 5, "keepalives_idle": 5, "keepalives_interval": 2, "tcp_user_timeout": 10_000}
    return create_engine(
        address.set(drivername="postgresql+psycopg"), pool_pre_ping=True, connect_args={"options": limits, **timeouts}
    )
