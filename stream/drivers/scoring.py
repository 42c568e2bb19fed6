"""The processes that run the features and detect stages for either driver."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from detectors.detector import Detector
from detectors.errors import ModelError, TocsinError
from stream.drivers.signals import uninterrupted
from stream.knowledge import load_matcher
from stream.logs import configure_logs
from stream.records.internal import Record
from stream.settings import Settings
from stream.stages.detect import detect, load_detector
from stream.stages.features import extract_features
from stream.stages.isolation import run_isolated

if TYPE_CHECKING:
    from retrieval.bank.matcher import Matcher

GPU_BATCH_RECORDS = 2048
# Each process has a core; thread pools inside its libraries would only fight over it.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


def new_executor(settings: Settings, processes: int) -> ProcessPoolExecutor:
    os.environ.update(_ONE_THREAD)
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start, (settings,))


def _start(settings: Settings) -> None:
    # Ctrl-C and a supervisor's signal to the process group are for the driver, which ends these processes itself.
    os.setpgid(0, 0)
    configure_logs(settings.log_level)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


@contextmanager
def own_processes(settings: Settings, processes: int) -> Iterator[ProcessPoolExecutor]:
    executor, others = new_executor(settings, processes), set(multiprocessing.active_children())
    try:
        yield executor
    except BrokenProcessPool:
        raise TocsinError("a worker process was killed, most likely for memory; try fewer --workers") from None
    finally:
        # They hold nothing worth waiting for, and one may be in the middle of a download.
        with uninterrupted():
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            executor.shutdown(cancel_futures=True)


def run_apart(settings: Settings, task: Callable[[], None], on_waiting: Callable[[], None]) -> None:
    """For a download or a compilation, whose memory should not stay with a long-lived process."""
    with new_executor(settings, 1) as executor:
        outcome = executor.submit(task)
        while not wait([outcome], timeout=1).done:
            on_waiting()
        try:
            outcome.result()
        except BrokenProcessPool:
            raise ModelError("compiling a model was stopped, most likely for memory") from None


def load_model(settings: Settings, bank_revision: int = 0) -> None:
    _detector(settings)
    _matcher(settings, bank_revision)


def run_features(records: Sequence[Record]) -> list[Record]:
    return run_isolated("features", extract_features, records)


def run_detect(settings: Settings, bank_revision: int, records: Sequence[Record]) -> list[Record]:
    matcher = _matcher(settings, bank_revision)
    stage = partial(detect, _detector(settings), matcher=matcher, bank_revision=bank_revision)
    return run_isolated("detect", stage, records)


def run_both(settings: Settings, bank_revision: int, records: Sequence[Record]) -> list[Record]:
    return run_detect(settings, bank_revision, run_features(records))


@lru_cache(maxsize=1)
def _matcher(settings: Settings, bank_revision: int) -> "Matcher | None":
    return load_matcher(settings, threads=1) if bank_revision else None


@cache
def _detector(settings: Settings) -> Detector:
    return load_detector(settings, threads=1)


def _exit_with_parent() -> None:
    # A pool's workers would otherwise wait for ever after the driver is killed.
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
