"""Runs the features and detect stages on all cores, and returns the batches in their order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from detectors.inference.device import Device, resolve_device
from stream.drivers import scoring
from stream.drivers.embedded.batches import Batch, is_feedback
from stream.drivers.scoring import Banks
from stream.drivers.signals import uninterrupted
from stream.records.inputs import Delete
from stream.records.internal import Received, Record
from stream.settings import Settings

ResultT = TypeVar("ResultT")

_CPU_BATCH_RECORDS = 256
_BATCHES_A_WORKER = 2


class ScoringPool:
    def __init__(self, executor: ProcessPoolExecutor, settings: Settings, workers: int) -> None:
        self._executor, self._workers = executor, workers
        self._settings = settings.model_copy(update={"device": resolve_device(settings.device)})
        # One process owns the GPU, so there the workers only extract features.
        self._on_gpu = self._settings.device is Device.CUDA
        self.batch_records = scoring.GPU_BATCH_RECORDS if self._on_gpu else _CPU_BATCH_RECORDS

    @contextmanager
    def loading_model(self, banks: Banks) -> Iterator[None]:
        """The workers load it while the block runs."""
        load = partial(scoring.load_model, self._settings)
        loads = [] if self._on_gpu else [self._submit(load, banks) for _ in range(self._workers)]
        if self._on_gpu:
            load(banks)
        yield
        for own in loads:
            own.result()

    def score(self, batches: Iterable[Batch], banks_now: Callable[[], Banks], *, ahead: bool) -> Iterator[list[Record]]:
        """Reads only a few batches ahead, so memory is bounded. The caller ranks each before it asks for the next."""
        pending: deque[tuple[Future[list[Record]], Banks]] = deque()
        for batch in batches:
            banks = banks_now()
            alone = not ahead or _may_change_bank(batch, banks)
            task = (
                partial(scoring.run_features, self._settings)
                if self._on_gpu
                else partial(scoring.run_both, self._settings, banks)
            )
            pending.append((self._submit(task, batch), banks))
            while pending and (alone or len(pending) > _BATCHES_A_WORKER * self._workers or pending[0][0].done()):
                yield self._finished(*pending.popleft())
        yield from (self._finished(*own) for own in pending)

    def _finished(self, future: Future[list[Record]], banks: Banks) -> list[Record]:
        records = future.result()
        return scoring.run_detect(self._settings, banks, records) if self._on_gpu else records

    def _submit(self, task: Callable[[Any], ResultT], argument: Any) -> Future[ResultT]:
        # Submitting may start a worker, which must leave Ctrl-C to the driver.
        with uninterrupted():
            return self._executor.submit(task, argument)


def _may_change_bank(batch: Batch, banks: Banks) -> bool:
    """Nothing is scored past such a batch until it is ranked, or results would depend on timing."""
    deletes = (isinstance(record, Received) and isinstance(record.event, Delete) for record in batch)
    return is_feedback(batch[0]) or (banks.own > 0 and any(deletes))
