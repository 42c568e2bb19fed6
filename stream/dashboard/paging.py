"""Pages by key, so that a deep page costs as little as the first and new rows shift nothing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import orjson
from fastapi import HTTPException
from pydantic import BaseModel
from sqlalchemy import ColumnElement, Row, Select, Text, select, tuple_

from stream.ranking import clock
from stream.store import schema
from stream.store.database import Store

ItemT = TypeVar("ItemT", bound=BaseModel)
MOST_ITEMS = 500


class Page(BaseModel, Generic[ItemT]):
    items: list[ItemT]
    next: str | None = None
    """The cursor of the next page."""


@dataclass(frozen=True)
class Listing(Generic[ItemT]):
    query: Select[Any]
    order: Sequence[ColumnElement[Any]]
    """Highest first. Together they tell all rows apart."""
    view: Callable[[Sequence[Any], float], ItemT]
    """Is given a row and the event time now."""

    def page(self, store: Store, limit: int, cursor: str | None = None) -> Page[ItemT]:
        keys = (key.label(f"key_{place}") for place, key in enumerate(self.order))
        query = self.query.add_columns(*keys).order_by(*(key.desc() for key in self.order)).limit(limit + 1)
        if cursor:
            query = query.where(tuple_(*self.order) < self._decoded(cursor))
        with store.connection(writing=False) as connection:
            now = clock.now(schema.WriterRow(*connection.execute(select(schema.writer)).one()))
            rows: Sequence[Row[Any]] = connection.execute(query).all()
        last = rows[limit - 1][-len(self.order) :] if len(rows) > limit else None
        items = [self.view(row[: -len(self.order)], now) for row in rows[:limit]]
        return Page(items=items, next=urlsafe_b64encode(orjson.dumps(last)).decode() if last else None)

    def whole(self, store: Store) -> Iterator[list[ItemT]]:
        page = self.page(store, MOST_ITEMS)
        yield page.items
        while page.next:
            page = self.page(store, MOST_ITEMS, page.next)
            yield page.items

    def _decoded(self, cursor: str) -> tuple[Any, ...]:
        try:
            values = tuple(orjson.loads(urlsafe_b64decode(cursor)))
            if all(_fits(value, key) for value, key in zip(values, self.order, strict=True)):
                return values
        except (ValueError, TypeError):
            pass
        raise HTTPException(422, "cursor: give the `next` of an earlier page of the same list")


def _fits(value: object, key: ColumnElement[Any]) -> bool:
    if isinstance(key.type, Text):
        return isinstance(value, str)
    return type(value) is float or (type(value) is int and abs(value) < 2**63)
