"""The tables that a new ledger gets are those that the migrations make."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from entries import NOON_S, counted, passage, totals
from fishway.cli.wiring import at_start
from fishway.core.errors import ServiceError, Unavailable, UsageError
from fishway.results.ledger import schema
from fishway.results.ledger.database import upgrade
from fishway.results.ledger.service import Ledger


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def url(request):
    return request.getfixturevalue("postgres").new_database() if request.param == "PostgreSQL" else None


def test_the_migrations_make_the_schema(url):
    engine = create_engine(url.replace("://", "+psycopg://") if url else "sqlite://")
    with engine.begin() as connection:
        upgrade(connection)

        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION
    engine.dispose()


def test_replicas_that_start_together_share_one_ledger(url, tmp_path):
    with ThreadPoolExecutor(5) as pool:
        identities = set(pool.map(lambda _: at_start(lambda: Ledger(tmp_path, url)).survey().ledger, range(5)))

    assert len(identities) == 1


def test_a_file_that_is_no_ledger_is_named_and_left_alone(tmp_path):
    (tmp_path / "ledger.sqlite").write_bytes(b"a biologist's notes" * 100)

    with pytest.raises(ServiceError, match="is damaged"):
        Ledger(tmp_path)

    assert (tmp_path / "ledger.sqlite").read_bytes() == b"a biologist's notes" * 100


def test_a_replica_works_on_and_restarts_after_a_later_version_has_added_to_the_tables(url, tmp_path):
    running = Ledger(tmp_path, url)
    running.record([counted("a", [passage(5, start_s=NOON_S)])])
    with running.database.writing() as connection:
        connection.exec_driver_sql("ALTER TABLE passages ADD COLUMN weight_g FLOAT")
        connection.exec_driver_sql("CREATE TABLE tags (id TEXT)")
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    running.record([counted("b", [passage(5, start_s=None)], None)])

    assert totals(Ledger(tmp_path, url)) == (2, 0)


def test_a_migration_that_does_more_stops_the_earlier_version(url, tmp_path):
    running = Ledger(tmp_path, url)
    with running.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        connection.exec_driver_sql("UPDATE ledger SET oldest_revision = '9999'")

    with pytest.raises(Unavailable, match="Upgrade fishway"):
        running.record([counted("a")])
    with pytest.raises(UsageError, match="Upgrade fishway"):
        Ledger(tmp_path, url)
