"""Where in event time each record of a file belongs."""

from collections.abc import Iterable, Iterator
from math import inf
from time import time as wall_clock

from stream.records.inputs import Delete, Feedback, Post
from stream.records.internal import Received
from stream.records.outputs import DeadLetter
from stream.sources.identity import stated_time


def happened_at(record: Received) -> float:
    """An edit's words were not there to be read until it was made."""
    event = record.event
    if isinstance(event, Post) and event.edited_at and event.edited_at.timestamp() <= wall_clock():
        return max(record.time, event.edited_at.timestamp())
    return record.time


def placed(records: Iterable[Received | DeadLetter]) -> Iterator[tuple[float, Received | DeadLetter]]:
    """Dead letters come first.

    A delete or a decision without a time follows all the rows above it, one of which it is about. Earlier files count
    only until its own states a time, so that files which cover the same hours still interleave.
    """
    latest, decided, timed_source = -inf, -inf, None
    for record in records:
        if isinstance(record, DeadLetter):
            yield -inf, record
            continue
        place, timed = happened_at(record), stated_time(record.event, wall_clock())[0] is not None
        if isinstance(record.event, Feedback):
            place = decided = place if timed else max(latest, decided)
        elif timed and record.origin.source != timed_source:
            latest, decided, timed_source = place, -inf, record.origin.source
        else:
            latest = max(latest, place)
            place = latest if isinstance(record.event, Delete) and not timed else place
        yield place, record
