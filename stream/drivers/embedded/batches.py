"""Divides a file's records into batches, as fast as they can be read or at the pace of their times."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from more_itertools import constrained_batches

from stream.records.inputs import Feedback
from stream.records.internal import Received
from stream.records.outputs import DeadLetter

Batch = tuple[Received | DeadLetter, ...]
_CHARACTERS_A_RECORD = 1000


def batches(records: Iterable[Received | DeadLetter], size: int) -> Iterator[Batch]:
    """Decisions go in batches of their own, so that they bear on the very next post."""
    for _, run in groupby(records, is_feedback):
        yield from constrained_batches(run, size * _CHARACTERS_A_RECORD, size, _characters, strict=False)


def paced(records: Iterable[Received | DeadLetter], speed: float) -> Iterator[Batch]:
    """Each record alone, when its time comes at this many times the real speed."""
    started, first = time.monotonic(), None
    for record in records:
        if isinstance(record, Received):
            first = record.time if first is None else first
            time.sleep(max(0, started + (record.time - first) / speed - time.monotonic()))
        yield (replace(record, arrived=time.time()) if isinstance(record, Received) else record,)


def is_feedback(record: Received | DeadLetter) -> bool:
    return isinstance(record, Received) and isinstance(record.event, Feedback)


def _characters(record: Received | DeadLetter) -> int:
    return record.size if isinstance(record, Received) else len(record.input)
