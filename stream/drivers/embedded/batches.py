"""Divides a file's records into batches."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from more_itertools import constrained_batches

from stream.ordering.timeline import characters
from stream.records.inputs import Feedback
from stream.records.internal import Received
from stream.records.outputs import DeadLetter

Batch = tuple[Received | DeadLetter, ...]
_CHARACTERS_A_RECORD = 1000


def batches(records: Iterable[Received | DeadLetter], size: int, *, skipped: int = 0) -> Iterator[Batch]:
    """Decisions go in batches of their own, so that they bear on the very next post.

    Batches end at the same records however many are `skipped`.
    """
    for _, run in groupby(records, is_feedback):
        for batch in constrained_batches(run, size * _CHARACTERS_A_RECORD, size, characters, strict=False):
            if len(batch) > skipped:
                yield batch[skipped:]
            skipped = max(0, skipped - len(batch))


def is_feedback(record: Received | DeadLetter) -> bool:
    return isinstance(record, Received) and isinstance(record.event, Feedback)
