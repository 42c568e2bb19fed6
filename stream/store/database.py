"""Opens the store, migrates it, and hands out transactions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, delete, func, inspect, select
from sqlalchemy.exc import DataError, DBAPIError
from sqlalchemy.schema import CreateSchema, DropSchema

from detectors.errors import first_line
from stream.errors import OutputError, UnavailableError
from stream.records.outputs import AlertEvent
from stream.store import schema
from stream.store.engines import Location, PostgresSchema, begin, engine_for
from stream.store.ledger import Ledger

_MIGRATIONS = Path(__file__).with_name("migrations")
_ALERTS_A_READ = 500


class Store:
    def __init__(self, location: Location) -> None:
        self.location, self.engine = location, engine_for(location)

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

    def unpublished_alerts(self) -> list[AlertEvent]:
        """The oldest ones, in the order decided. They stay until `mark_published`."""
        with self.connection() as connection:
            oldest = select(schema.outbox.c.event).order_by(schema.outbox.c.position).limit(_ALERTS_A_READ)
            return [AlertEvent.model_validate_json(event) for event in connection.scalars(oldest)]

    def mark_published(self, events: Sequence[AlertEvent]) -> None:
        with self.connection() as connection:
            published = schema.outbox.c.event_id.in_([event.event_id for event in events])
            connection.execute(delete(schema.outbox).where(published))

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


def open_store(location: Location) -> Store:
    if isinstance(location, Path):
        location.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    store = Store(location)
    store.migrate()
    return store
