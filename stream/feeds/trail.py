"""What a follower remembers between runs: its cursor, and the ids that it has passed on. It holds no text."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from stream.errors import OutputError
from stream.settings import Settings

_TABLES = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS cursor (only INTEGER PRIMARY KEY, cursor TEXT);
CREATE TABLE IF NOT EXISTS followed (id TEXT PRIMARY KEY, post_id TEXT, expires_at REAL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_expiry ON followed (expires_at);
"""


class Trail:
    """Nothing lasts until `save`, so after a crash it is never ahead of what was delivered."""

    def __init__(self, database: sqlite3.Connection, retention_seconds: float) -> None:
        self._database, self._retention = database, retention_seconds
        database.executescript(_TABLES)

    def cursor(self) -> str | None:
        return next((cursor for (cursor,) in self._database.execute("SELECT cursor FROM cursor")), None)

    def post_of(self, own_id: str) -> str | None:
        """For a followed post, itself. For a comment, the post of its thread."""
        found = self._database.execute("SELECT post_id FROM followed WHERE id = ?", (own_id,))
        return next((post_id for (post_id,) in found), None)

    def add(self, own_id: str, post_id: str) -> None:
        # The store keeps a comment until its thread has been quiet for the retention, and a delete must find it.
        expires_at = time.time() + self._retention * (1 if own_id == post_id else 2)
        self._database.execute("INSERT OR IGNORE INTO followed VALUES (?, ?, ?)", (own_id, post_id, expires_at))

    def save(self, cursor: str | None) -> None:
        self._database.execute("REPLACE INTO cursor VALUES (0, ?)", (cursor,))
        self._database.execute("DELETE FROM followed WHERE expires_at < ?", (time.time(),))
        self._database.commit()


def follower_file(settings: Settings, ending: str) -> Path:
    folder = settings.home.expanduser() / "following"
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    return folder / f"{settings.topic_prefix}.{ending}"


@contextmanager
def open_trail(settings: Settings, feed_name: str) -> Iterator[Trail]:
    path = follower_file(settings, f"{feed_name}.sqlite")
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            yield Trail(database, settings.retention_seconds)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY":
            raise OutputError(f"another `tocsin follow` has {feed_name} and its cursor") from None
        raise OutputError(f"cannot keep the cursor in {path}: {error}") from None
