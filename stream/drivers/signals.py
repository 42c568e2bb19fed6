"""Holds back Ctrl-C where stopping halfway would do harm."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Delivers a stop signal after the block. Processes started inside it never receive Ctrl-C."""
    received: list[int] = []
    # The mask is for child processes, which inherit it. It covers this thread only, hence the handlers too.
    with _handling(received.append):
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    if received:
        signal.raise_signal(received[0])


@contextmanager
def stopping_on_signal() -> Iterator[Event]:
    """The first stop signal sets the event, for a loop to end in good order. The second does not wait."""
    stopping = Event()

    def stop(_: int) -> None:
        if stopping.is_set():
            raise KeyboardInterrupt
        # The interrupted thread may hold the event's lock.
        Thread(target=stopping.set).start()

    with _handling(stop):
        yield stopping


@contextmanager
def _handling(handle: Callable[[int], None]) -> Iterator[None]:
    handlers = {number: signal.signal(number, lambda number, _: handle(number)) for number in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
