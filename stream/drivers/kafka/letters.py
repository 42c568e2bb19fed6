"""Lets a delete reach dead letters: each is replaced by one without its input, and compaction drops the first."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import delete, exists, select

from stream.drivers.kafka import wire
from stream.drivers.kafka.publisher import Outgoing, letter_key
from stream.drivers.kafka.topics import SEGMENT_SECONDS, Topic
from stream.drivers.kafka.wire import Incoming
from stream.records.fields import Id
from stream.records.outputs import DeadLetter
from stream.store.database import Store
from stream.store.history import letters
from stream.store.ledger import upsert
from stream.store.schema import REPLY, posts, responses

ERASED = "its post or comment has been deleted"
_LETTERS_A_ROUND = 1000
_IDS = TypeAdapter(tuple[Id, Id | None])


def is_erased(letter: DeadLetter | None) -> bool:
    return letter is not None and letter.cause == ERASED


def note_letters(store: Store, messages: Sequence[Incoming]) -> None:
    read = ((message, wire.letter_in(message.value)) for message in messages)
    new = [(message, letter) for message, letter in read if letter and not is_erased(letter)]
    rows = [row for message, letter in new if (row := _row(message, letter))]
    if rows:
        with store.connection() as connection:
            connection.execute(
                upsert(letters, connection.dialect.name), list({row["key"]: row for row in rows}.values())
            )
    store.count_dead_letters(len(new))


def erase_letters(
    store: Store, publish: Callable[[list[Outgoing]], None], now: float, retention_seconds: float
) -> bool:
    """True if more may remain. Each replacement is sent again later, as only a new message closes a segment."""
    post_deleted = exists().where(posts.c.id == letters.c.post_id, posts.c.deleted)
    comment = (responses.c.post_id == letters.c.post_id, responses.c.id == letters.c.comment_id)
    comment_deleted = exists().where(*comment, responses.c.kind == REPLY, responses.c.deleted)
    first_time = letters.c.erased_at.is_(None) & (post_deleted | comment_deleted)
    second_time = letters.c.erased_at < now - 1.1 * SEGMENT_SECONDS
    with store.connection(writing=False) as connection:
        due = select(*letters.c["key", "erased"]).where(first_time | second_time).limit(_LETTERS_A_ROUND)
        replacements = [Outgoing(Topic.DEAD_LETTERS, key, erased) for key, erased in connection.execute(due)]
    publish(replacements)
    with store.connection() as connection:
        sent = letters.c.key.in_([own.key for own in replacements])
        connection.execute(
            delete(letters).where((sent & second_time) | (letters.c.arrived_at < now - retention_seconds))
        )
        connection.execute(letters.update().where(sent).values(erased_at=now))
    return len(replacements) == _LETTERS_A_ROUND


def _row(message: Incoming, letter: DeadLetter) -> dict[str, Any] | None:
    fields = wire.fields_in(letter)
    named = {"post": (fields.get("id"), None), "comment": (fields.get("post_id"), fields.get("id"))}
    try:
        post_id, comment_id = _IDS.validate_python(named.get(str(fields.get("kind")), named["post"]))
    except ValidationError:
        return None
    erased = letter.model_copy(update={"input": "", "truncated": False, "cause": ERASED}).to_json()
    key = letter_key(message.value or b"")
    return {
        "key": key,
        "post_id": post_id,
        "comment_id": comment_id,
        "erased": erased,
        "erased_at": None,
        "arrived_at": message.timestamp,
    }
