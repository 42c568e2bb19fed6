"""Runs the features and detect stages on all cores, and returns the batches in their order."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from more_itertools import constrained_batches

from detectors.errors import TocsinError
from detectors.inference.device import Device, resolve_device
from stream.drivers import scoring
from stream.drivers.signals import uninterrupted
from stream.records.internal import Received, Record
from stream.records.outputs import DeadLetter
from stream.settings import Settings

ResultT = TypeVar("ResultT")

_CPU_BATCH_RECORDS = 256
_CHARACTERS_A_RECORD = 1000
_BATCHES_A_WORKER = 2


class ScoringPool:
    def __init__(self, executor: ProcessPoolExecutor, settings: Settings, workers: int) -> None:
        self._executor, self._workers = executor, workers
        self._settings = settings.model_copy(update={"device": resolve_device(settings.device)})
        # One process owns the GPU, so there the workers only extract features.
        self._on_gpu = self._settings.device is Device.CUDA

    def load_model(self) -> None:
        if self._on_gpu:
            scoring.load_model(self._settings)
        else:
            for loading in [self._submit(scoring.load_model, self._settings) for _ in range(self._workers)]:
                loading.result()

    def score(self, records: Iterable[Received | DeadLetter]) -> Iterator[list[Record]]:
        """Reads only a few batches ahead, so memory is bounded."""
        task = scoring.run_features if self._on_gpu else partial(scoring.run_both, self._settings)
        pending: deque[Future[list[Record]]] = deque()
        size = scoring.GPU_BATCH_RECORDS if self._on_gpu else _CPU_BATCH_RECORDS
        for batch in constrained_batches(records, size * _CHARACTERS_A_RECORD, size, _characters, strict=False):
            pending.append(self._submit(task, batch))
            while pending and (len(pending) > _BATCHES_A_WORKER * self._workers or pending[0].done()):
                yield self._finished(pending.popleft())
        yield from map(self._finished, pending)

    def _finished(self, future: Future[list[Record]]) -> list[Record]:
        return scoring.run_detect(self._settings, future.result()) if self._on_gpu else future.result()

    def _submit(self, task: Callable[[Any], ResultT], argument: Any) -> Future[ResultT]:
        # Submitting may start a worker, which must leave Ctrl-C to the driver.
        with uninterrupted():
            return self._executor.submit(task, argument)


@contextmanager
def scoring_pool(settings: Settings, workers: int) -> Iterator[ScoringPool]:
    executor = scoring.new_executor(settings, workers)
    others = set(multiprocessing.active_children())
    try:
        yield ScoringPool(executor, settings, workers)
    except BrokenProcessPool:
        raise TocsinError("a worker process was killed, most likely for memory; try fewer --workers") from None
    finally:
        # Workers hold nothing worth waiting for, and one may be in the middle of a download.
        with uninterrupted():
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            executor.shutdown(cancel_futures=True)


def _characters(record: Received | DeadLetter) -> int:
    return record.size if isinstance(record, Received) else len(record.input)
