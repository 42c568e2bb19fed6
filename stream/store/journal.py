"""Writes, reads and redacts the stored alert events."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from more_itertools import chunked
from sqlalchemy import Column, Connection, bindparam, delete, select

from stream.records.outputs import AlertEvent
from stream.store.history import alert_events
from stream.store.schema import writer

_ROWS_A_QUERY = 500
_ERASED = "The post that it quoted has been deleted."


class Entry(NamedTuple):
    position: int
    event: bytes


def row_of(event: AlertEvent, position: int, arrived_at: float) -> dict[str, Any]:
    return {
        "position": position,
        "event": event.to_json(),
        "quoted_post": event.post_ids[0] if event.post_ids else None,
        "examined_post": event.examination.post_id if event.examination else None,
        "arrived_at": arrived_at,
    }


def after(connection: Connection, position: int, most: int) -> list[Entry]:
    later = select(*alert_events.c["position", "event"]).where(alert_events.c.position > position)
    return [Entry(*row) for row in connection.execute(later.order_by(alert_events.c.position).limit(most))]


def erase(connection: Connection, post_ids: Sequence[str], comments: Collection[tuple[str, str]]) -> None:
    """Removes the words of deleted posts, and of deleted comments, which are given with their posts' ids."""

    def without_comments(event: AlertEvent) -> None:
        if own := event.examination:
            own.viewpoints = [view for view in own.viewpoints if (own.post_id, view.comment_id) not in comments]

    _rewrite(connection, alert_events.c.quoted_post, post_ids, _without_claim, quoted_post=None)
    _rewrite(connection, alert_events.c.examined_post, post_ids, _without_examination, examined_post=None)
    _rewrite(connection, alert_events.c.examined_post, sorted({post_id for post_id, _ in comments}), without_comments)


def forget(connection: Connection, arrived_before: float) -> None:
    published = alert_events.c.position <= select(writer.c.last_published).scalar_subquery()
    connection.execute(delete(alert_events).where(alert_events.c.arrived_at < arrived_before, published))


def _rewrite(
    connection: Connection,
    column: Column[Any],
    ids: Sequence[str],
    change: Callable[[AlertEvent], None],
    **cleared: None,
) -> None:
    for some in chunked(ids, _ROWS_A_QUERY):
        stored = connection.execute(select(*alert_events.c["position", "event"]).where(column.in_(some))).all()
        events = {position: AlertEvent.model_validate_json(event) for position, event in stored}
        for event in events.values():
            change(event)
        if events:
            one = alert_events.update().where(alert_events.c.position == bindparam("at"))
            rows = [{"at": position, "event": event.to_json(), **cleared} for position, event in events.items()]
            connection.execute(one, rows)


def _without_claim(event: AlertEvent) -> None:
    """An event's claim is its first post's text, and the reasons after the first cite that post's words."""
    event.claim, event.reasons = "", [event.reasons[0], _ERASED]


def _without_examination(event: AlertEvent) -> None:
    event.examination = None
