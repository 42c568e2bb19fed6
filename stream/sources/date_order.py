"""Lets a date such as 13/02/2024 settle how its file means 01/02/2024."""

from collections.abc import Iterator
from itertools import chain

from stream.records.fields import DateOrder, orders_allowed
from stream.sources.rows import Row

_ROWS_AHEAD, _CHARACTERS_AHEAD = 10_000, 8_000_000


def with_date_order(rows: Iterator[Row]) -> Iterator[Row]:
    """Looks ahead from the first date in figures. If the dates there allow both orders or neither, nothing is set."""
    for row in rows:
        if not _orders(row):
            yield row
            continue
        ahead, size = [row], 0
        while len(ahead) < _ROWS_AHEAD and size < _CHARACTERS_AHEAD and (following := next(rows, None)):
            ahead.append(following)
            size += len(following.content)
        allowed = set(DateOrder).intersection(*filter(None, map(_orders, ahead)))
        order = allowed.pop() if len(allowed) == 1 else None
        yield from (own._replace(date_order=order) if order else own for own in chain(ahead, rows))


def _orders(row: Row) -> set[DateOrder] | None:
    time = row.fields.get("created_at") or row.fields.get("edited_at")
    return orders_allowed(time) if isinstance(time, str) else None
