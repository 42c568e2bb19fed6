"""Opens the store, migrates it, and hands out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from zlib import crc32

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, func, inspect, select
from sqlalchemy.exc import DataError, DBAPIError
from sqlalchemy.schema import CreateSchema, DropSchema

from detectors.errors import first_line
from stream.errors import OutputError, UnavailableError
from stream.records.outputs import AlertEvent
from stream.store import history, journal, schema
from stream.store.engines import Location, PostgresSchema, begin, engine_for
from stream.store.ledger import Ledger

_MIGRATIONS = Path(__file__).with_name("migrations")


class Store:
    def __init__(self, location: Location, *, mostly_reading: bool = False) -> None:
        self.location, self.engine = location, engine_for(location, mostly_reading=mostly_reading)

    def migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        with self.connection() as connection:
            if isinstance(self.location, PostgresSchema):
                # Workers start together; one migrates while the others wait.
                connection.execute(select(func.pg_advisory_xact_lock(crc32(self.location.name.encode()))))
                if not inspect(connection).has_schema(self.location.name):
                    connection.execute(CreateSchema(self.location.name))
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise OutputError(f"{self.location} was written by a newer Tocsin; upgrade to open it") from None

    def identity(self) -> str | None:
        """Random, and fixed when the store is made. None if it has not been."""
        if isinstance(self.location, Path) and not self.location.exists():
            return None
        with self.connection(writing=False) as connection:
            made = inspect(connection).has_table(schema.writer.name)
            return connection.scalar(select(schema.writer.c.store_id)) if made else None

    def writer(self) -> schema.WriterRow:
        """A copy, read without the lock."""
        with self.connection(writing=False) as connection:
            return schema.WriterRow(*connection.execute(select(schema.writer)).one())

    @contextmanager
    def transaction(self) -> Iterator[Ledger]:
        """One at a time, across all workers."""
        with self.connection() as connection:
            ledger = Ledger(connection)
            yield ledger
            ledger.flush()

    def alerts_after(self, position: int, most: int = 500) -> list[journal.Entry]:
        """The next few, in the order decided."""
        with self.connection(writing=False) as connection:
            return journal.after(connection, position, most)

    def unpublished_alerts(self) -> Iterator[list[AlertEvent]]:
        """Each batch counts as published once the next is asked for."""
        while entries := self.alerts_after(self.writer().last_published):
            yield [AlertEvent.model_validate_json(entry.event) for entry in entries]
            behind = schema.writer.c.last_published < entries[-1].position
            with self.connection() as connection:
                connection.execute(schema.writer.update().where(behind).values(last_published=entries[-1].position))

    def rankings(self) -> dict[str, bytes]:
        """Each list as last published."""
        with self.connection(writing=False) as connection:
            return dict(connection.execute(select(history.rankings).order_by(history.rankings.c.list)).all())

    def count_dead_letters(self, count: int) -> None:
        if count:
            with self.connection() as connection:
                connection.execute(schema.writer.update().values(dead_letters=schema.writer.c.dead_letters + count))

    def empty_log(self) -> None:
        """SQLite's write-ahead log keeps earlier versions of pages, and in them the text of deleted posts."""
        if isinstance(self.location, Path):
            # With a connection that does not wait: a long reader only puts it off until the next time.
            with closing(sqlite3.connect(self.location, timeout=0.1)) as connection, suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def erase(self) -> None:
        if isinstance(self.location, PostgresSchema):
            with self.connection() as connection:
                connection.execute(DropSchema(self.location.name, cascade=True, if_exists=True))
        else:
            for ending in ("", "-wal", "-shm"):
                Path(f"{self.location}{ending}").unlink(missing_ok=True)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def connection(self, *, writing: bool = True) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                begin(connection, self.location, writing=writing)
                yield connection
        except DataError:
            # A record's fault, which waiting would not cure.
            raise
        except DBAPIError as error:
            verb = "write to" if writing else "read"
            raise UnavailableError(f"cannot {verb} {self.location}: {first_line(error.orig or error)}") from None


def open_store(location: Location, *, mostly_reading: bool = False) -> Store:
    if isinstance(location, Path):
        location.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    store = Store(location, mostly_reading=mostly_reading)
    store.migrate()
    return store
