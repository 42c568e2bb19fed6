"""Runs the features and detect stages on all cores, and returns the batches in their order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from typing import Any, TypeVar

from more_itertools import constrained_batches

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
    def __init__(self, executor: ProcessPoolExecutor, settings: Settings, workers: int, bank_revision: int) -> None:
        self._executor, self._workers, self._bank_revision = executor, workers, bank_revision
        self._settings = settings.model_copy(update={"device": resolve_device(settings.device)})
        # One process owns the GPU, so there the workers only extract features.
        self._on_gpu = self._settings.device is Device.CUDA

    def load_model(self) -> None:
        if self._on_gpu:
            scoring.load_model(self._settings, self._bank_revision)
        else:
            load = partial(scoring.load_model, self._settings)
            for loading in [self._submit(load, self._bank_revision) for _ in range(self._workers)]:
                loading.result()

    def score(self, records: Iterable[Received | DeadLetter]) -> Iterator[list[Record]]:
        """Reads only a few batches ahead, so memory is bounded."""
        task = scoring.run_features if self._on_gpu else partial(scoring.run_both, self._settings, self._bank_revision)
        pending: deque[Future[list[Record]]] = deque()
        size = scoring.GPU_BATCH_RECORDS if self._on_gpu else _CPU_BATCH_RECORDS
        for batch in constrained_batches(records, size * _CHARACTERS_A_RECORD, size, _characters, strict=False):
            pending.append(self._submit(task, batch))
            while pending and (len(pending) > _BATCHES_A_WORKER * self._workers or pending[0].done()):
                yield self._finished(pending.popleft())
        yield from map(self._finished, pending)

    def _finished(self, future: Future[list[Record]]) -> list[Record]:
        records = future.result()
        return scoring.run_detect(self._settings, self._bank_revision, records) if self._on_gpu else records

    def _submit(self, task: Callable[[Any], ResultT], argument: Any) -> Future[ResultT]:
        # Submitting may start a worker, which must leave Ctrl-C to the driver.
        with uninterrupted():
            return self._executor.submit(task, argument)


def _characters(record: Received | DeadLetter) -> int:
    return record.size if isinstance(record, Received) else len(record.input)
