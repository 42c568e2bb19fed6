import dataclasses
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Timer

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from stream.errors import OutputError, SettingsError
from stream.ranking.alerts import announce
from stream.settings import Settings
from stream.store import schema
from stream.store.database import open_store
from stream.store.engines import live_location
from stream.store.ledger import Rows
from tests.ranked import published


def test_the_migrations_build_the_schema(store):
    with store.connection() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_each_row_type_lists_its_tables_columns_in_order(store):
    with store.transaction() as ledger:
        for rows in [own for own in vars(ledger).values() if isinstance(own, Rows)]:
            assert [field.name for field in dataclasses.fields(rows._row_type)] == rows._table.columns.keys()


def test_a_failed_batch_leaves_neither_rows_nor_alerts(store):
    def fail():
        with store.transaction() as ledger:
            ledger.posts.get("a").text = "half done"
            announce(ledger, ledger.narratives.get("x"), "opened", 0)
            ledger.flush()
            raise RuntimeError

    with pytest.raises(RuntimeError):
        fail()
    with store.transaction() as ledger:
        assert ledger.posts.get("a").text is None
    assert published(store) == []


def test_an_alert_waits_under_the_same_id_until_it_is_published(store):
    def record():
        with store.transaction() as ledger:
            announce(ledger, ledger.narratives.get("x"), "updated", 0)

    record()
    stalled = store.unpublished_alerts()
    assert next(stalled) == next(store.unpublished_alerts()) == published(store)
    record()
    assert [event.revision for event in published(store)] == [2]
    record()
    # As a worker that lost its partition might, long after.
    assert [event.revision for events in stalled for event in events] == [3]
    assert published(store) == []


def test_any_text_is_stored_whole_and_ids_sort_as_in_python(store):
    ids = ["a", "B", "a\0", "a\x01", "a\x010", "a\0z", "\u00e9", "%_\\'", "\U0001f600" * 128]
    with store.transaction() as ledger:
        for post_id in ids:
            post = ledger.posts.get(post_id)
            post.text, post.reasons = post_id, [post_id]
            ledger.responses.get(post_id, "reply", post_id).text = post_id
    with store.transaction() as ledger:
        stored = ledger.posts.where(order=[schema.posts.c.id])
        assert [(post.id, post.text, post.reasons) for post in stored] == [(i, i, [i]) for i in sorted(ids)]
        assert [ledger.responses.get(i, "reply", i).text for i in ids] == ids


def test_a_new_file_that_another_worker_has_locked_is_waited_for(tmp_path):
    with closing(sqlite3.connect(tmp_path / "new.sqlite", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        Timer(0.3, other.rollback).start()
        with closing(open_store(tmp_path / "new.sqlite")) as store:
            assert store.identity()


def test_workers_that_start_together_migrate_once(location):
    with ThreadPoolExecutor(4) as threads:
        stores = list(threads.map(open_store, [location] * 4))
    assert len({store.identity() for store in stores} - {None}) == 1
    for store in stores:
        store.close()


@pytest.mark.parametrize(
    "address", ["mysql://me:hunter2@db/x", "postgresql://me:hun@ter2@db/x", "postgresql://me:hunter2/x", "hunter2"]
)
def test_a_bad_address_is_refused_without_showing_it(address):
    with pytest.raises(SettingsError) as refusal:
        live_location(Settings(database=address), "tocsin")
    assert "ter2" not in str(refusal.value)


@pytest.mark.parametrize("database", [None, "sqlite:///state.db", "postgres://me@db/x"])
def test_a_replay_never_shares_the_live_store(database):
    settings = Settings(database=database)
    assert live_location(settings, "tocsin") != live_location(settings, "tocsin.replay-a")


def test_a_store_from_a_newer_release_is_refused(tmp_path):
    open_store(tmp_path / "state").close()
    with closing(sqlite3.connect(tmp_path / "state")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(OutputError, match="newer Tocsin"):
        open_store(tmp_path / "state")
