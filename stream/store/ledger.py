"""One transaction's view of the store: rows are read once, changed in memory and written together."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Generic, TypeVar

from sqlalchemy import ColumnElement, Connection, Executable, Table, bindparam, insert, select
from sqlalchemy.dialects import sqlite

from stream.records.outputs import AlertEvent
from stream.store import schema

RowT = TypeVar("RowT")
Key = tuple[str, ...]
_KEYS_A_QUERY = 500


class Rows(Generic[RowT]):
    """The rows of one table, by primary key. A key that is not stored reads as a blank row.

    A row is written back if a field was assigned a new value, so lists are replaced, never changed in place.
    """

    def __init__(self, connection: Connection, table: Table, row_type: Callable[..., RowT]) -> None:
        self._connection, self._table, self._row_type = connection, table, row_type
        self._rows: dict[Key, RowT] = {}
        self._stored: dict[Key, dict[str, Any]] = {}

    def preload(self, ids: Iterable[str]) -> None:
        """Reads many rows of a table with a one-column key in few queries."""
        (key_column,) = self._table.primary_key
        wanted = list(dict.fromkeys(ids))
        for start in range(0, len(wanted), _KEYS_A_QUERY):
            self._read(select(self._table).where(key_column.in_(wanted[start : start + _KEYS_A_QUERY])))
        for row_id in wanted:
            self._keep((row_id,), self._row_type(row_id))

    def get(self, *key: str) -> RowT:
        if key not in self._rows:
            self._read(_by_key(self._table), dict(zip(self._table.primary_key.columns.keys(), key, strict=True)))
            self._keep(key, self._row_type(*key))
        return self._rows[key]

    def where(
        self, *conditions: ColumnElement[bool], order: Iterable[ColumnElement[Any]] = (), limit: int | None = None
    ) -> list[RowT]:
        self.flush()
        return self._read(select(self._table).where(*conditions).order_by(*order).limit(limit))

    def flush(self) -> None:
        changed = {key: dict(vars(row)) for key, row in self._rows.items() if vars(row) != self._stored[key]}
        if changed:
            self._connection.execute(_upsert(self._table), list(changed.values()))
            self._stored |= changed

    def _read(self, query: Executable, parameters: dict[str, str] | None = None) -> list[RowT]:
        found = self._connection.execute(query, parameters)
        return [self._keep(tuple(row[: len(self._table.primary_key)]), self._row_type(*row)) for row in found]

    def _keep(self, key: Key, row: RowT) -> RowT:
        if key not in self._rows:
            self._rows[key], self._stored[key] = row, dict(vars(row))
        return self._rows[key]


@cache
def _by_key(table: Table) -> Executable:
    return select(table).where(*(column == bindparam(column.name) for column in table.primary_key))


@cache
def _upsert(table: Table) -> Executable:
    statement = sqlite.insert(table)
    values = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values)


class Ledger:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.posts = Rows(connection, schema.posts, schema.PostRow)
        self.tallies = Rows(connection, schema.tallies, schema.TallyRow)
        self.responses = Rows(connection, schema.responses, schema.ResponseRow)
        self.narratives = Rows(connection, schema.narratives, schema.NarrativeRow)
        self.authorships = Rows(connection, schema.authorships, schema.AuthorshipRow)
        self.alert_events: list[AlertEvent] = []

    def flush(self) -> None:
        for rows in (self.posts, self.tallies, self.responses, self.narratives, self.authorships):
            rows.flush()
        if self.alert_events:
            events = [{"alert_id": event.alert_id, "event": event.to_json()} for event in self.alert_events]
            self._connection.execute(insert(schema.outbox), events)
            self.alert_events.clear()
