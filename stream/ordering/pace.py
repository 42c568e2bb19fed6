"""Holds records back until their time comes."""

import time
from collections.abc import Iterator, Sequence
from math import inf
from typing import TypeVar

from stream.ordering.places import happened_at
from stream.records.internal import Record, received_of
from stream.records.outputs import DeadLetter

RecordT = TypeVar("RecordT", bound=Record)
# Months may lie between two files, and decades after rows without times.
_LONGEST_PAUSE_SECONDS = 60


class Pace:
    """Keeps to its schedule: after a delay it catches up as fast as it can."""

    def __init__(self, speed: float | None) -> None:
        self._speed, self._event_time, self._due = speed, -inf, 0.0

    def portions(self, records: Sequence[RecordT]) -> Iterator[Sequence[RecordT]]:
        """The records in order, as many at once as are due."""
        start = 0
        for position, record in enumerate(records if self._speed else ()):
            if self._due_time(record) > time.monotonic():
                if position > start:
                    yield records[start:position]
                start = position
                time.sleep(max(0, self._due - time.monotonic()))
        yield records[start:]

    def _due_time(self, record: Record) -> float:
        if self._speed and not isinstance(record, DeadLetter):
            before, self._event_time = self._event_time, max(self._event_time, happened_at(received_of(record)))
            pause = min((self._event_time - before) / self._speed, _LONGEST_PAUSE_SECONDS)
            self._due = time.monotonic() if before == -inf else self._due + pause
        return self._due
