"""Keeps one record's failure from costing its neighbours their results."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import structlog

from detectors.errors import TocsinError, first_line
from stream.records.internal import Record, received_of
from stream.records.outputs import DeadLetter

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

log = structlog.get_logger()


def run_isolated(
    name: str, stage: Callable[[Sequence[Record]], Sequence[ResultT]], records: Sequence[Record]
) -> list[ResultT | DeadLetter]:
    """Runs a stage that a failure leaves unchanged. The record at fault becomes a dead letter."""

    def dead_letter(record: Record, error: Exception) -> ResultT | DeadLetter:
        if isinstance(record, DeadLetter):
            raise error
        return received_of(record).dead_letter(name, f"{type(error).__name__}: {first_line(error)}")

    return each_or(name, stage, records, dead_letter)


def each_or(
    name: str,
    task: Callable[[Sequence[ItemT]], Sequence[ResultT]],
    items: Sequence[ItemT],
    instead: Callable[[ItemT, Exception], ResultT],
) -> list[ResultT]:
    """A failed batch is halved until the item at fault is alone."""
    try:
        return list(task(items))
    except (TocsinError, OSError, MemoryError):
        # The machine's fault, not the item's: every other would fail too.
        raise
    except Exception as error:
        if len(items) > 1:
            middle = len(items) // 2
            return each_or(name, task, items[:middle], instead) + each_or(name, task, items[middle:], instead)
        if not items:
            raise
        log.exception("a record failed", stage=name)
        return [instead(items[0], error)]
