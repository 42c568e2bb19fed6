"""Writes, reads and redacts the stored alert events."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from more_itertools import chunked
from sqlalchemy import Connection, bindparam, delete, select

from stream.records.outputs import AlertEvent
from stream.store.history import alert_events
from stream.store.schema import writer

_ROWS_A_QUERY = 500
_ERASED = "The post that it quoted has been deleted."


class Entry(NamedTuple):
    position: int
    event: bytes


def row_of(event: AlertEvent, position: int, arrived_at: float) -> dict[str, Any]:
    quoted = event.post_ids[0] if event.post_ids else None
    return {"position": position, "event": event.to_json(), "quoted_post": quoted, "arrived_at": arrived_at}


def after(connection: Connection, position: int, most: int) -> list[Entry]:
    later = select(*alert_events.c["position", "event"]).where(alert_events.c.position > position)
    return [Entry(*row) for row in connection.execute(later.order_by(alert_events.c.position).limit(most))]


def erase_claims(connection: Connection, post_ids: Sequence[str]) -> None:
    """An event's claim is its first post's text, and the reasons after the first cite that post's words."""
    for ids in chunked(post_ids, _ROWS_A_QUERY):
        quoting = select(*alert_events.c["position", "event"]).where(alert_events.c.quoted_post.in_(ids))
        if erased := [{"at": position, "event": _erased(event)} for position, event in connection.execute(quoting)]:
            one = alert_events.update().where(alert_events.c.position == bindparam("at"))
            connection.execute(one.values(quoted_post=None), erased)


def forget(connection: Connection, arrived_before: float) -> None:
    published = alert_events.c.position <= select(writer.c.last_published).scalar_subquery()
    connection.execute(delete(alert_events).where(alert_events.c.arrived_at < arrived_before, published))


def _erased(stored: bytes) -> bytes:
    event = AlertEvent.model_validate_json(stored)
    event.claim, event.reasons = "", [event.reasons[0], _ERASED]
    return event.to_json()
