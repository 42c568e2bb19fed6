"""Keeps one record's failure from costing its neighbours their results."""

from collections.abc import Callable, Sequence

import structlog

from detectors.errors import TocsinError, first_line
from stream.records.internal import Received, Record
from stream.records.outputs import DeadLetter

Stage = Callable[[Sequence[Record]], list[Record]]

log = structlog.get_logger()


def run_isolated(name: str, stage: Stage, records: Sequence[Record]) -> list[Record]:
    """Runs a stateless stage. A batch that fails is halved until the record at fault stands alone."""
    try:
        return stage(records)
    except (TocsinError, OSError, MemoryError):
        # The machine's fault, not the record's: every other record would fail too.
        raise
    except Exception as error:
        if len(records) > 1:
            middle = len(records) // 2
            return run_isolated(name, stage, records[:middle]) + run_isolated(name, stage, records[middle:])
        if not records or isinstance(records[0], DeadLetter):
            raise
        received = records[0] if isinstance(records[0], Received) else records[0].received
        log.exception("a record failed", stage=name, origin=str(received.origin))
        content = received.event.model_dump_json(exclude_none=True)
        return [received.origin.dead_letter(content, name, f"{type(error).__name__}: {first_line(error)}")]
