"""One transaction's view of the store: rows are read once, changed in memory and written together."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, Connection, Executable, Table, bindparam, delete, insert, select
from sqlalchemy.dialects import postgresql, sqlite

from stream.records.outputs import AlertEvent, Ranking
from stream.store import history, journal, schema

RowT = TypeVar("RowT")
Key = tuple[str, ...]
_KEYS_A_QUERY = 500
# The database tries every combination of their parts.
_COMPOUND_KEYS_A_QUERY = 32


class Rows(Generic[RowT]):
    """The rows of one table, by primary key. A key that is not stored reads as a blank row.

    A row is written back if a field was assigned a new value, so lists are replaced, never changed in place.
    One that has become blank again is removed.
    """

    def __init__(self, connection: Connection, table: Table, row_type: Callable[..., RowT]) -> None:
        self._connection, self._table, self._row_type = connection, table, row_type
        self._rows: dict[Key, RowT] = {}
        self._stored: dict[Key, dict[str, Any]] = {}
        self._in_hand: dict[Key, RowT] = {}
        self._handled: dict[Key, RowT] = {}

    def preload(self, keys: Iterable[Key]) -> None:
        """Reads many rows in few queries."""
        wanted = [key for key in dict.fromkeys(keys) if key not in self._rows]
        step = _KEYS_A_QUERY if len(self._table.primary_key) == 1 else _COMPOUND_KEYS_A_QUERY
        for start in range(0, len(wanted), step):
            columns = zip(*wanted[start : start + step], strict=True)
            values = {column.name: list(set(own)) for column, own in zip(self._table.primary_key, columns, strict=True)}
            self._read(_by_keys(self._table), values)
        for key in wanted:
            self._keep(key, self._row_type(*key))

    def get(self, *key: str) -> RowT:
        if key not in self._rows:
            self.preload([key])
        row = self._in_hand[key] = self._rows[key]
        return row

    def where(
        self, *conditions: ColumnElement[bool], order: Iterable[ColumnElement[Any]] = (), limit: int | None = None
    ) -> list[RowT]:
        self._write(self._handled | self._in_hand)
        found = self._read(select(self._table).where(*conditions).order_by(*order).limit(limit))
        self._in_hand |= found
        return list(found.values())

    def put_down(self) -> None:
        """No row got so far will be changed without being got again, so `where` need check each only once more."""
        if self._in_hand:
            self._handled |= self._in_hand
            self._in_hand = {}

    def flush(self) -> None:
        self._write(self._rows)

    def _write(self, rows: dict[Key, RowT]) -> None:
        changed = {key: dict(vars(row)) for key, row in rows.items() if vars(row) != self._stored[key]}
        self._handled = {}
        blank = {key for key in changed if self._rows[key] == self._row_type(*key)}
        kept = [values for key, values in changed.items() if key not in blank]
        if kept:
            self._connection.execute(upsert(self._table, self._connection.dialect.name), kept)
        if blank:
            self._connection.execute(_delete(self._table), [changed[key] for key in blank])
        self._stored |= changed

    def _read(self, query: Executable, parameters: dict[str, Any] | None = None) -> dict[Key, RowT]:
        found = {tuple(row[: len(self._table.primary_key)]): row for row in self._connection.execute(query, parameters)}
        return {key: self._keep(key, self._row_type(*row)) for key, row in found.items()}

    def _keep(self, key: Key, row: RowT) -> RowT:
        if key not in self._rows:
            self._rows[key], self._stored[key] = row, dict(vars(row))
        return self._rows[key]


@cache
def _by_keys(table: Table) -> Executable:
    # A list for each column, because SQLite uses no index for a list of whole keys.
    return select(table).where(*(column.in_(bindparam(column.name, expanding=True)) for column in table.primary_key))


@cache
def _delete(table: Table) -> Executable:
    return delete(table).where(*(column == bindparam(column.name) for column in table.primary_key))


@cache
def upsert(table: Table, dialect: str) -> Executable:
    statement = sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)
    values = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values)


class Ledger:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.writer = schema.WriterRow(*connection.execute(select(schema.writer).with_for_update()).one())
        self.posts = Rows(connection, schema.posts, schema.PostRow)
        self.responses = Rows(connection, schema.responses, schema.ResponseRow)
        self.narratives = Rows(connection, schema.narratives, schema.NarrativeRow)
        self.authorships = Rows(connection, schema.authorships, schema.AuthorshipRow)
        self.claims = Rows(connection, schema.claims, schema.ClaimRow)
        self.links = Rows(connection, schema.links, schema.LinkRow)
        self.profiles = Rows(connection, schema.profiles, schema.ProfileRow)
        self.reviews = Rows(connection, history.reviews, history.ReviewRow)
        self.examples = Rows(connection, history.examples, history.ExampleRow)
        self.rankings: dict[str, Ranking] = {}
        self.deleted_posts: list[str] = []
        """Their words are removed from alert events, after every other change."""
        self.deleted_comments: set[tuple[str, str]] = set()
        self._alert_events: list[dict[str, Any]] = []
        self.erased_threads: list[str] = []
        """Posts whose responses are removed, after every other change."""

    def latest_profiles(self, count: int) -> Iterator[tuple[str, bool, dict[str, str]]]:
        """Of the lone posts and of the established narratives that were active last, oldest first."""
        self.narratives.flush()
        self.profiles.flush()
        narratives, profiles = schema.narratives, schema.profiles
        joined = select(profiles).join(narratives, narratives.c.id == profiles.c.narrative_id)
        latest = joined.order_by(narratives.c.active_at.desc()).limit(count)
        for established in (False, True):
            rows = self.connection.execute(latest.where(narratives.c.established == established)).all()
            yield from ((name, established, sketches) for name, sketches in reversed(rows))

    def put_down(self) -> None:
        """Between records. Without it, a batch of deletes would take time by the square of its size."""
        for rows in (self.posts, self.responses, self.narratives):
            rows.put_down()

    def record_alert(self, event: AlertEvent) -> int:
        """Returns its position."""
        self.writer.last_alert += 1
        self._alert_events.append(journal.row_of(event, self.writer.last_alert, self.writer.last_arrival))
        return self.writer.last_alert

    def flush(self) -> None:
        for rows in vars(self).values():
            if isinstance(rows, Rows):
                rows.flush()
        if self.erased_threads:
            thread = delete(schema.responses).where(schema.responses.c.post_id == bindparam("post"))
            self.connection.execute(thread, [{"post": post_id} for post_id in self.erased_threads])
        if self._alert_events:
            self.connection.execute(insert(history.alert_events), self._alert_events)
        journal.erase(self.connection, self.deleted_posts, self.deleted_comments)
        if self.rankings:
            latest = [{"list": name, "ranking": ranking.to_json()} for name, ranking in self.rankings.items()]
            self.connection.execute(upsert(history.rankings, self.connection.dialect.name), latest)
        self.connection.execute(schema.writer.update(), vars(self.writer))
