"""What a stage is doing, as its probes and its watchdog see it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event
from typing import TypeVar

import structlog
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_when_event_set, wait_exponential

from stream.drivers.kafka.topics import Stage
from stream.errors import UnavailableError

ResultT = TypeVar("ResultT")

log = structlog.get_logger()


@dataclass
class Pulse:
    stage: Stage
    stall_seconds: float
    stopping: Event
    busy: bool = False
    partitions: set[tuple[str, int]] | None = None
    """Those assigned to this worker; None while it joins its group."""
    waiting_for: str | None = None
    broker_answers: bool = True
    _beat_at: float = field(default_factory=time.monotonic)

    def beat(self) -> None:
        """The stage has made progress, has nothing to do, or waits for something that a restart would not cure."""
        self._beat_at = time.monotonic()

    @property
    def silent_seconds(self) -> float:
        return time.monotonic() - self._beat_at

    @property
    def stuck(self) -> bool:
        return self.silent_seconds > self.stall_seconds

    @property
    def trouble(self) -> str | None:
        """Why the stage is not ready, if it is not."""
        reasons = {
            "stopping": self.stopping.is_set(),
            "stuck": self.stuck,
            self.waiting_for: self.waiting_for is not None,
            "cannot reach Kafka": not self.broker_answers,
            "joining its consumer group": self.partitions is None,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def patiently(self, action: Callable[[], ResultT]) -> ResultT:
        """Repeats an idempotent action for as long as the store or the broker is away."""
        result = Retrying(
            retry=retry_if_exception_type(UnavailableError),
            wait=wait_exponential(0.25, max=3),
            stop=stop_when_event_set(self.stopping),
            before_sleep=self._note_outage,
            reraise=True,
        )(action)
        if self.waiting_for:
            log.info("the outage is over", stage=self.stage)
        self.waiting_for = None
        self.beat()
        return result

    def _note_outage(self, attempt: RetryCallState) -> None:
        cause = str(attempt.outcome and attempt.outcome.exception())
        if cause != self.waiting_for:
            log.warning("waiting, with nothing lost", stage=self.stage, cause=cause)
        self.waiting_for = cause
        self.beat()
