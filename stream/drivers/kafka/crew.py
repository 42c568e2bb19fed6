"""Scoring processes that are replaced when they die or hang, and that find the record at fault."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import ceil
from queue import SimpleQueue

import structlog

from detectors.errors import TocsinError, first_line
from stream.drivers import scoring
from stream.drivers.kafka.tasks import Result
from stream.drivers.kafka.wire import Incoming
from stream.drivers.processes import Processes
from stream.records.outputs import DeadLetter
from stream.settings import Settings

log = structlog.get_logger()

# Below this, another process costs more than it saves.
_SMALLEST_SHARE = 32


@dataclass(frozen=True)
class Job:
    task: Callable[[Sequence[Incoming]], list[Result]]
    give_up: Callable[[Incoming, str], DeadLetter]
    on_progress: Callable[[], None]


class _RecordFailedError(Exception):
    pass


class _Member:
    """One process, so that its death can be laid to the one task that it ran."""

    def __init__(self, settings: Settings, *, with_model: bool) -> None:
        self._settings, self._with_model = settings, with_model
        self._executor: Processes | None = None

    def start(self) -> Processes:
        if self._executor is None:
            self._executor = Processes(self._settings, 1)
            try:
                self._executor.submit(os.getpid).result()
                if self._with_model:
                    self._executor.submit(scoring.load_every_model, self._settings).result()
            except BrokenProcessPool:
                raise TocsinError("a scoring process was killed as it started; try fewer --workers") from None
        return self._executor

    def run(self, job: Job, items: Sequence[Incoming]) -> list[Result]:
        executor, seconds = self.start(), self._settings.stall_seconds / 2
        try:
            return executor.submit(job.task, items).result(seconds)
        except BrokenProcessPool:
            self.stop()
            raise _RecordFailedError("it killed its process") from None
        except TimeoutError:
            self.stop()
            raise _RecordFailedError(f"it took longer than {seconds:g} seconds") from None
        except (TocsinError, OSError):
            raise
        except Exception as error:
            raise _RecordFailedError(f"{type(error).__name__}: {first_line(error)}") from None

    def stop(self) -> None:
        executor, self._executor = self._executor, None
        if executor:
            executor.close()


class Crew:
    def __init__(self, settings: Settings, size: int, largest_share: int, *, with_model: bool) -> None:
        self.size, self._largest_share, self._closed = size, largest_share, False
        self._members = [_Member(settings, with_model=with_model) for _ in range(size)]
        self._idle: SimpleQueue[_Member] = SimpleQueue()
        self._threads = ThreadPoolExecutor(size)
        for member in self._members:
            self._idle.put(member)

    def start(self) -> None:
        list(self._threads.map(_Member.start, self._members))

    def run(self, job: Job, items: Sequence[Incoming], largest_share: int | None = None) -> list[Result]:
        """One result for each item, in order."""
        largest_share = largest_share or self._largest_share
        shares = max(ceil(len(items) / largest_share), min(self.size, len(items) // _SMALLEST_SHARE), 1)
        size = max(1, ceil(len(items) / shares))
        parts = [items[start : start + size] for start in range(0, len(items), size)]
        return list(chain.from_iterable(self._threads.map(partial(self._isolating, job), parts)))

    def close(self) -> None:
        self._closed = True
        for member in self._members:
            member.stop()

    def _isolating(self, job: Job, items: Sequence[Incoming], *, last_chance: bool = False) -> list[Result]:
        """A failed batch is halved. A single record is tried twice, as its process may have died of other causes."""
        member = self._idle.get()
        try:
            if self._closed:
                raise TocsinError("the worker is stopping")
            return member.run(job, items)
        except _RecordFailedError as failure:
            cause = str(failure)
        finally:
            self._idle.put(member)
            job.on_progress()
        log.warning("a batch failed; looking for the record at fault", records=len(items), cause=cause)
        if len(items) > 1:
            middle = len(items) // 2
            return self._isolating(job, items[:middle]) + self._isolating(job, items[middle:])
        return [job.give_up(items[0], cause)] if last_chance else self._isolating(job, items, last_chance=True)
