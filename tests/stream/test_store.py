import dataclasses
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from stream.errors import OutputError
from stream.ranking.alerts import bring_up_to_date
from stream.store import schema
from stream.store.database import Store


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "100% state?.sqlite")) as store:
        yield store


def test_the_migrations_build_the_schema(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_each_row_type_lists_its_tables_columns_in_order(store):
    with store.transaction() as ledger:
        for rows in (ledger.posts, ledger.tallies, ledger.responses, ledger.narratives, ledger.authorships):
            assert [field.name for field in dataclasses.fields(rows._row_type)] == rows._table.columns.keys()


def test_a_failed_batch_leaves_neither_rows_nor_alerts(store):
    def fail():
        with store.transaction() as ledger:
            ledger.posts.get("a").text = "half done"
            ledger.alert_events.append(bring_up_to_date(ledger.narratives.get("x"), 0))
            ledger.flush()
            raise RuntimeError

    with pytest.raises(RuntimeError):
        fail()
    with store.transaction() as ledger:
        assert ledger.posts.get("a").text is None
    with store.unpublished_alerts() as events:
        assert events == []


def test_an_alert_waits_under_the_same_id_until_it_is_published(store):
    with store.transaction() as ledger:
        ledger.alert_events.append(alert := bring_up_to_date(ledger.narratives.get("x"), 0))
    with pytest.raises(OSError, match="full"), store.unpublished_alerts():
        raise OSError("full")
    with store.unpublished_alerts() as events:
        assert events == [alert]
    with store.unpublished_alerts() as events:
        assert events == []


def test_a_store_from_a_newer_release_is_refused(tmp_path):
    Store(tmp_path / "state").close()
    with closing(sqlite3.connect(tmp_path / "state")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(OutputError, match="newer Tocsin"):
        Store(tmp_path / "state")
