"""A pool of single-threaded processes that ends at once when told to, and fails when one of them dies."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from multiprocessing.connection import wait
from typing import Any, cast

from detectors.errors import ModelError, TocsinError
from stream.drivers.signals import uninterrupted
from stream.logs import configure_logs
from stream.settings import Settings

# Each process has a core; thread pools inside its libraries would only fight over it.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class Processes(ProcessPoolExecutor):
    """The standard pool waits for ever for the rest of a result whose process died while sending it."""

    def __init__(self, settings: Settings, size: int) -> None:
        os.environ.update(_ONE_THREAD)
        super().__init__(size, multiprocessing.get_context("spawn"), _start, (settings,))
        internals = cast(Any, self)
        self._members, self._results = internals._processes, internals._result_queue._writer
        self._closing = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def close(self) -> None:
        """They hold nothing worth waiting for, and one may be in the middle of a download."""
        self._closing.set()
        self._watcher.join()
        self.shutdown(cancel_futures=True)

    def _watch(self) -> None:
        while not self._closing.is_set():
            if wait([member.sentinel for member in list(self._members.values())], timeout=0):
                break
            self._closing.wait(0.5)
        for member in list(self._members.values()):
            member.kill()
        # With no writer left, the pool's read ends and it reports itself broken.
        self._results.close()


@contextmanager
def own_processes(settings: Settings, size: int) -> Iterator[Processes]:
    processes = Processes(settings, size)
    try:
        yield processes
    except BrokenProcessPool:
        raise TocsinError("a worker process was killed, most likely for memory; try fewer --workers") from None
    finally:
        with uninterrupted():
            processes.close()


def run_apart(settings: Settings, task: Callable[[], None], on_waiting: Callable[[], None]) -> None:
    """For a download or a compilation, whose memory should not stay with a long-lived process."""
    with closing(Processes(settings, 1)) as process:
        outcome = process.submit(task)
        while not futures.wait([outcome], timeout=1).done:
            on_waiting()
        try:
            outcome.result()
        except BrokenProcessPool:
            raise ModelError("compiling a model was stopped, most likely for memory") from None


def _start(settings: Settings) -> None:
    # Ctrl-C and a supervisor's signal to the process group are for the driver, which ends these processes itself.
    os.setpgid(0, 0)
    configure_logs(settings.log_level)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    # A pool's workers would otherwise wait for ever after the driver is killed.
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
