"""Opens the store, migrates it, and hands out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, create_engine, delete, event, select
from sqlalchemy.exc import DatabaseError

from stream.errors import OutputError
from stream.records.outputs import AlertEvent
from stream.store import schema
from stream.store.ledger import Ledger

_MIGRATIONS = Path(__file__).with_name("migrations")


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        # Parameters hold users' text, which must not reach an error message or a log.
        self.engine = create_engine(URL.create("sqlite", database=str(path)), hide_parameters=True)
        event.listen(self.engine, "connect", _configure_sqlite)
        event.listen(self.engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
        config = Config()
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        with self._connection() as config.attributes["connection"]:
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise OutputError(f"{path} was written by a newer Tocsin; upgrade to open it") from None

    @contextmanager
    def transaction(self) -> Iterator[Ledger]:
        with self._connection() as connection:
            ledger = Ledger(connection)
            yield ledger
            ledger.flush()

    @contextmanager
    def unpublished_alerts(self) -> Iterator[list[AlertEvent]]:
        """Alert events in the order decided. They leave the store only if the block ends without an error."""
        with self._connection() as connection:
            rows = connection.execute(select(schema.outbox).order_by(schema.outbox.c.position)).all()
            yield [AlertEvent.model_validate_json(row.event) for row in rows]
            if rows:
                connection.execute(delete(schema.outbox).where(schema.outbox.c.position <= rows[-1].position))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except DatabaseError as error:
            raise OutputError(f"cannot write to {self._path}: {error.orig}") from None


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The driver would otherwise begin transactions only at the first write, and never for a migration.
    connection.isolation_level = None
    # secure_delete overwrites a deleted post's text, which would otherwise linger in free pages.
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "cache_size = -65536", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
