"""Delivers alert events to one webhook, in order and at least once. Each has its own thread and place in the store."""

import random
import time
from collections.abc import Callable
from threading import Event

import httpx
import structlog
from sqlalchemy import insert, select

from stream.credentials import Webhook
from stream.errors import UnavailableError
from stream.records.outputs import AlertEvent
from stream.store.database import Store
from stream.store.history import deliveries
from stream.webhooks.messages import request_for

log = structlog.get_logger()

_IDLE_SECONDS, _TIMEOUT_SECONDS = 0.25, 15
LONGEST_WAIT_SECONDS = 300
# These say that the event is at fault, not the endpoint. Trying it for ever would hold back all the later ones.
_REFUSALS, _TRIES_IF_REFUSED = (400, 413, 422), 5


class Courier:
    def __init__(self, store: Store, webhook: Webhook) -> None:
        """A new webhook gets the events from now on."""
        self._store, self._webhook, self._own = store, webhook, deliveries.c.webhook == webhook.name
        self._client = httpx.Client(timeout=_TIMEOUT_SECONDS)
        self._failures = self._refusals = 0
        with store.transaction() as ledger:
            if ledger.connection.scalar(select(deliveries.c.position).where(self._own)) is None:
                start = {"webhook": webhook.name, "position": ledger.writer.last_alert, "skipped": 0}
                ledger.connection.execute(insert(deliveries), start)

    def is_failing(self) -> bool:
        return self._failures > 0

    def run(self, has_turn: Callable[[], bool], stopping: Event) -> None:
        while not stopping.is_set():
            try:
                if has_turn():
                    seconds = self.step()
                else:
                    seconds, self._failures = _IDLE_SECONDS, 0
            except UnavailableError:
                seconds = 1
            stopping.wait(seconds)

    def step(self) -> float:
        """Tries the next event, read afresh in case a delete has changed it. Returns the seconds to wait."""
        with self._store.connection(writing=False) as connection:
            position = connection.execute(select(deliveries.c.position).where(self._own)).scalar_one()
        if not (entries := self._store.alerts_after(position, 1)):
            return _IDLE_SECONDS
        if expired := entries[0].position - position - 1:
            log.warning("events expired before a webhook took them", webhook=self._webhook.name, events=expired)
            self._record({"position": position + expired, "skipped": deliveries.c.skipped + expired})
        event = AlertEvent.model_validate_json(entries[0].event)
        failure, asked_wait = self._send(event) if self._webhook.wants(event.status) else (None, 0)
        given_up = self._refusals >= _TRIES_IF_REFUSED
        outcome: dict[str, object] = {"failure": failure, "failed_at": time.time() if failure else None}
        if failure:
            message = "a webhook refused an event, which is skipped" if given_up else "a webhook failed; trying again"
            log.warning(message, webhook=self._webhook.name, event_id=event.event_id, cause=failure)
            self._failures += 1
        if given_up or not failure:
            outcome |= {"position": entries[0].position, "skipped": deliveries.c.skipped + int(given_up)}
            self._failures = self._refusals = 0
        self._record(outcome)
        back_off = random.uniform(0.5, 1) * 2 ** min(self._failures, 10) if self._failures else 0
        return float(min(LONGEST_WAIT_SECONDS, max(asked_wait, back_off)))

    def _record(self, outcome: dict[str, object]) -> None:
        with self._store.connection() as connection:
            connection.execute(deliveries.update().where(self._own).values(outcome))

    def _send(self, event: AlertEvent) -> tuple[str | None, int]:
        """What went wrong, without the address, and how long the endpoint asks to be left alone."""
        body, headers = request_for(self._webhook, event)
        try:
            # Streamed, so that the answer's body is never read.
            with self._client.stream(
                "POST", str(self._webhook.url.get_secret_value()), content=body, headers=headers
            ) as answer:
                status, wait = answer.status_code, answer.headers.get("retry-after", "")[:6]
        except httpx.HTTPError as error:
            return type(error).__name__, 0
        self._refusals += status in _REFUSALS
        return None if httpx.codes.is_success(status) else f"HTTP {status}", int(wait) if wait.isdecimal() else 0
