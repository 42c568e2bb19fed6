"""Runs the features and detect stages on all cores, and returns the batches in their order."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from detectors.errors import TocsinError
from detectors.inference.device import Device, resolve_device
from stream.drivers import worker
from stream.drivers.signals import uninterrupted
from stream.records.internal import Received, Record
from stream.records.outputs import DeadLetter
from stream.settings import Settings

ResultT = TypeVar("ResultT")

_CPU_BATCH_RECORDS = 256
_GPU_BATCH_RECORDS = 2048
_CHARACTERS_A_RECORD = 1000
_BATCHES_A_WORKER = 2
# Each worker has a core; thread pools inside its libraries would only fight over it.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class ScoringPool:
    def __init__(self, executor: ProcessPoolExecutor, settings: Settings, workers: int) -> None:
        self._executor, self._workers = executor, workers
        self._settings = settings.model_copy(update={"device": resolve_device(settings.device)})
        # One process owns the GPU, so there the workers only extract features.
        self._on_gpu = self._settings.device is Device.CUDA

    def load_model(self) -> None:
        if self._on_gpu:
            worker.load_model(self._settings)
        else:
            for loading in [self._submit(worker.load_model, self._settings) for _ in range(self._workers)]:
                loading.result()

    def score(self, records: Iterable[Received | DeadLetter]) -> Iterator[list[Record]]:
        """Reads only a few batches ahead, so memory is bounded."""
        task = worker.run_features if self._on_gpu else partial(worker.run_both, self._settings)
        pending: deque[Future[list[Record]]] = deque()
        for batch in _batches(records, _GPU_BATCH_RECORDS if self._on_gpu else _CPU_BATCH_RECORDS):
            pending.append(self._submit(task, batch))
            while pending and (len(pending) > _BATCHES_A_WORKER * self._workers or pending[0].done()):
                yield self._finished(pending.popleft())
        yield from map(self._finished, pending)

    def _finished(self, future: Future[list[Record]]) -> list[Record]:
        return worker.run_detect(self._settings, future.result()) if self._on_gpu else future.result()

    def _submit(self, task: Callable[[Any], ResultT], argument: Any) -> Future[ResultT]:
        # Submitting may start a worker, which must leave Ctrl-C to the driver.
        with uninterrupted():
            return self._executor.submit(task, argument)


@contextmanager
def scoring_pool(settings: Settings, workers: int) -> Iterator[ScoringPool]:
    os.environ.update(_ONE_THREAD)
    executor = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), worker.start, (settings,))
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


def _batches(records: Iterable[Received | DeadLetter], size: int) -> Iterator[list[Record]]:
    """Up to `size` records a batch, and fewer when they are long."""
    batch: list[Record] = []
    characters = 0
    for record in records:
        batch.append(record)
        characters += record.size if isinstance(record, Received) else len(record.input)
        if len(batch) >= size or characters >= size * _CHARACTERS_A_RECORD:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
