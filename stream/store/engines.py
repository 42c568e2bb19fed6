"""Where a store is, and how each kind of database is connected to."""

import sqlite3
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError
from tenacity import retry, retry_if_exception, stop_after_delay, wait_random

from stream.errors import SettingsError
from stream.settings import Settings

# A lost server or network must end in an error, not in a wait without end.
_POSTGRES_TIMEOUTS = {"connect_timeout": "10", "keepalives_idle": "20", "tcp_user_timeout": "30000"}
# The server ends the transaction of a frozen worker, which would otherwise keep the writer's lock.
_IDLE_TRANSACTION = "60s"
_SQLITE_BUSY_SECONDS = 30


@dataclass(frozen=True)
class PostgresSchema:
    server: URL
    name: str

    def __str__(self) -> str:
        return f"PostgreSQL at {self.server.host or 'its socket'} (schema {self.name})"


Location = Path | PostgresSchema


def live_location(settings: Settings, name: str) -> Location:
    """The store behind the topics whose prefix is `name`: a file or a schema of its own."""
    if settings.database is None:
        return settings.home.expanduser() / f"{name}.sqlite"
    address = settings.database.get_secret_value()
    try:
        url = make_url(address.replace("postgres://", "postgresql://", 1))
    except (ArgumentError, ValueError):
        url = None
    # An unescaped @ in a password would put the rest of it in the host's name, and so in messages.
    if url and url.get_backend_name() == "postgresql" and address.count("@") <= 1:
        return PostgresSchema(
            url.set(drivername="postgresql+psycopg", query=_POSTGRES_TIMEOUTS | dict(url.query)), name
        )
    if url and url.drivername == "sqlite" and url.database and url.database != ":memory:":
        path = Path(url.database)
        return path.with_stem(path.stem + name.removeprefix(settings.topic_prefix))
    raise SettingsError(
        "database: give postgresql://USER:PASSWORD@HOST:PORT/NAME, with special characters percent-encoded, "
        "or sqlite:///FILE"
    )


def engine_for(location: Location, *, mostly_reading: bool) -> Engine:
    # Parameters hold users' text, which must not reach an error message or a log.
    if isinstance(location, Path):
        engine = create_engine(URL.create("sqlite", database=str(location)), hide_parameters=True)
        # Each connection has its own cache. A reader has many, and every write by another process empties them.
        event.listen(engine, "connect", partial(_configure_sqlite, 2 if mostly_reading else 64))
    else:
        engine = create_engine(location.server, hide_parameters=True)
    return engine


def begin(connection: Connection, location: Location, *, writing: bool) -> None:
    """The first statement of every transaction."""
    if isinstance(location, Path):
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
    else:
        own = {"search_path": f'"{location.name}"', "idle_in_transaction_session_timeout": _IDLE_TRANSACTION}
        connection.execute(select(*(func.set_config(name, value, True) for name, value in own.items())))


# The switch of a new file to WAL does not wait for a lock, whatever the busy timeout.
@retry(
    retry=retry_if_exception(lambda error: getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")),
    wait=wait_random(0, 0.05),
    stop=stop_after_delay(_SQLITE_BUSY_SECONDS),
    reraise=True,
)
def _configure_sqlite(cache_megabytes: int, connection: sqlite3.Connection, _: object) -> None:
    # The driver would otherwise begin transactions only at the first write, and never for a migration.
    connection.isolation_level = None
    # secure_delete overwrites a deleted post's text, which would otherwise linger in free pages.
    pragmas = (
        "journal_mode = WAL",
        "synchronous = NORMAL",
        f"cache_size = {-1024 * cache_megabytes}",
        "secure_delete = ON",
    )
    for pragma in (f"busy_timeout = {_SQLITE_BUSY_SECONDS * 1000}", *pragmas):
        connection.execute(f"PRAGMA {pragma}")
