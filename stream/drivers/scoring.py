"""The processes that run the features and detect stages for either driver."""

import multiprocessing
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

from detectors.detector import Detector
from stream.logs import configure_logs
from stream.records.internal import Record
from stream.settings import Settings
from stream.stages.detect import detect, load_detector
from stream.stages.features import extract_features
from stream.stages.isolation import run_isolated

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


def load_model(settings: Settings) -> None:
    _detector(settings)


def run_features(records: Sequence[Record]) -> list[Record]:
    return run_isolated("features", extract_features, records)


def run_detect(settings: Settings, records: Sequence[Record]) -> list[Record]:
    return run_isolated("detect", partial(detect, _detector(settings)), records)


def run_both(settings: Settings, records: Sequence[Record]) -> list[Record]:
    return run_detect(settings, run_features(records))


@cache
def _detector(settings: Settings) -> Detector:
    return load_detector(settings, threads=1)


def _exit_with_parent() -> None:
    # A pool's workers would otherwise wait for ever after the driver is killed.
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
