"""The events that every platform's records become."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from stream.records.inputs import InvalidEventError

Fields = dict[str, Any]
Converter = Callable[[Fields], list[Fields]]


def converter(platform: str) -> Callable[[Converter], Converter]:
    """Makes a record of the wrong shape an InvalidEventError, so that a converter can just index into it."""

    def guard(convert: Converter) -> Converter:
        @wraps(convert)
        def guarded(record: Fields) -> list[Fields]:
            try:
                return convert(record)
            except KeyError as error:
                raise InvalidEventError(f"not a whole {platform} record: it has no {error}") from None
            except (AttributeError, IndexError, OverflowError, RecursionError, TypeError, ValueError) as error:
                raise InvalidEventError(f"not a {platform} record: a value is of the wrong kind ({error})") from None

        return guarded

    return guard


def present(**fields: Any) -> Fields:
    return {name: value for name, value in fields.items() if value is not None}


def author(author_id: Any, followers: Any, verified: Any = None, *, live: bool) -> Fields:
    """Only a live feed has the followers at posting time. A later count stays beside the author, unseen by models."""
    known, later = (followers, None) if live else (None, followers)
    return present(author=present(id=author_id, followers=known, verified=verified) or None, later_followers=later)


def post_or_comment(content: Fields, parent_id: Any, thread_id: Any = None) -> Fields:
    """Without a `thread_id`, the parent stands for the thread's post until `Threads` knows better."""
    if parent_id is None:
        return content | {"kind": "post"}
    return content | {"kind": "comment", "post_id": thread_id or parent_id, "parent_id": parent_id}


def engagement(action: str, own_id: Any, post_id: Any, time: Any) -> Fields:
    return present(kind="engagement", action=action, id=own_id, post_id=post_id, created_at=time)


def delete(own_id: Any, time: Any = None) -> Fields:
    return present(kind="delete", id=own_id, created_at=time)
