"""Keeps one record's failure from costing its neighbours their results."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import structlog

from detectors.errors import TocsinError, first_line
from stream.records.internal import Record, received_of
from stream.records.outputs import DeadLetter

ResultT = TypeVar("ResultT")

log = structlog.get_logger()


def run_isolated(
    name: str, stage: Callable[[Sequence[Record]], Sequence[ResultT]], records: Sequence[Record]
) -> list[ResultT | DeadLetter]:
    """Runs a stage that a failure leaves unchanged. A failed batch is halved until the record at fault is alone."""
    try:
        return list(stage(records))
    except (TocsinError, OSError, MemoryError):
        # The machine's fault, not the record's: every other record would fail too.
        raise
    except Exception as error:
        if len(records) > 1:
            middle = len(records) // 2
            return run_isolated(name, stage, records[:middle]) + run_isolated(name, stage, records[middle:])
        if not records or isinstance(records[0], DeadLetter):
            raise
        received = received_of(records[0])
        log.exception("a record failed", stage=name, origin=str(received.origin))
        return [received.dead_letter(name, f"{type(error).__name__}: {first_line(error)}")]
