"""All the records of some files, sorted by event time in bounded memory."""

import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from math import inf
from pathlib import Path

from stream.errors import OutputError, SourceError
from stream.ordering.places import placed
from stream.records.internal import Received
from stream.records.outputs import DeadLetter
from stream.sources.files import read_files
from stream.sources.identity import identified
from stream.sources.rows import ReadOptions

# Writing a record out and reading it back adds a twentieth to its cost, so the first few stay in memory.
_HELD_BYTES, _BYTES_AN_OBJECT = 40 << 20, 1500


@dataclass(frozen=True)
class Input:
    """What to replay, and how fast."""

    paths: Sequence[Path]
    options: ReadOptions
    since: float = -inf
    until: float = inf
    speed: float | None = None


class Timeline:
    """Records of the same moment keep the order in which they were read."""

    def __init__(self, database: sqlite3.Connection, source: Input, records: Iterable[Received | DeadLetter]) -> None:
        self._database, self._digest = database, blake2b(digest_size=8)
        self.count = self.outside = 0
        self._held: list[Received | DeadLetter] = []
        self._room = _HELD_BYTES
        database.execute("PRAGMA journal_mode = OFF")
        # This also bounds the memory of the sort.
        database.execute("PRAGMA cache_size = -16384")
        database.execute("CREATE TABLE records (place REAL, record BLOB)")
        database.executemany("INSERT INTO records VALUES (?, ?)", self._rows(source, records))

    @property
    def digest(self) -> str:
        """The same for the same events, wherever their files lie."""
        return self._digest.hexdigest()

    def __iter__(self) -> Iterator[Received | DeadLetter]:
        in_order = self._database.execute("SELECT record FROM records ORDER BY place, rowid")
        return (self._held[own] if isinstance(own, int) else pickle.loads(own) for (own,) in in_order)

    def _rows(self, source: Input, records: Iterable[Received | DeadLetter]) -> Iterator[tuple[float, int | bytes]]:
        first, last, any_inside = inf, -inf, False
        for place, record in placed(records):
            if isinstance(record, Received):
                if not source.since <= place < source.until:
                    self.outside += 1
                    first, last = min(first, record.time), max(last, record.time)
                    continue
                any_inside = True
            self.count += 1
            content = (record.id, place, vars(record.event)) if isinstance(record, Received) else record
            self._digest.update(repr(content).encode(errors="backslashreplace"))
            yield place, self._stored(record)
        if self.outside and not any_inside:
            start, end = (f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S}" for time in (first, last))
            raise SourceError(
                f"--since and --until leave no event: they run from {start} to {end} UTC"
                + (", as events without times do" if start.startswith("1970") else "")
            )

    def _stored(self, record: Received | DeadLetter) -> int | bytes:
        self._room -= _BYTES_AN_OBJECT + 2 * characters(record)
        if self._room < 0:
            return pickle.dumps(record)
        self._held.append(record)
        return len(self._held) - 1


@contextmanager
def open_timeline(source: Input, on_bytes: Callable[[int], None]) -> Iterator[Timeline]:
    """Ids and missing times are settled first, since they depend on the order of the rows."""
    try:
        # The files of a database without a name have none either, so no text outlasts even a killed run.
        with closing(sqlite3.connect("")) as database:
            yield Timeline(database, source, identified(read_files(source.paths, source.options, on_bytes)))
    except sqlite3.Error as error:
        raise OutputError(f"cannot sort the events in the temporary folder: {error}; TMPDIR names another") from None


def characters(record: Received | DeadLetter) -> int:
    return record.size if isinstance(record, Received) else len(record.input)
