"""The tables that a new ledger gets are those that the migrations make."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from fishway.cli.wiring import at_start
from fishway.core.errors import ServiceError, UsageError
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


def test_a_later_fishways_ledger_is_refused(ledger, tmp_path):
    with ledger.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(UsageError, match="Upgrade fishway"):
        ledger.database._migrate()
