"""A stage's Faust agent. This file alone decides when an offset is committed.

For each batch:

1. Take raw messages, by size or deadline. Faust decodes and acknowledges nothing.
2. Drop those fetched before the latest rebalance: the partition's owner reads them again from the committed offset.
3. Process the batch off the event loop, and wait for the broker to acknowledge every result.
4. Only then commit the offsets.
5. On any error that reaches this file, stop the worker. Unwinding into Faust would skip the batch.

A crash before step 4 repeats the batch, which every stage allows.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import faust
from faust.transport.consumer import Consumer
from faust.types import TP, AppT, EventT, Message, StreamT

from stream.drivers.kafka import metrics
from stream.drivers.kafka.faust_app import new_app
from stream.drivers.kafka.handlers import Handler
from stream.drivers.kafka.topics import READ_BY, Names
from stream.drivers.kafka.wire import Incoming
from stream.records.internal import Origin
from stream.settings import Settings

_BATCHES_QUEUED = 8
_SECONDS_BETWEEN_CHORES = 1


class _Stamped(faust.Schema[Any, Any]):
    """Leaves the bytes in the message, and gives the event the number of the rebalance that it was fetched under."""

    def loads_key(self, app: AppT, message: Message, **_: Any) -> Any:
        return None

    def loads_value(self, app: AppT, message: Message, **_: Any) -> Any:
        return app.rebalancing_count


class Agent:
    def __init__(
        self, settings: Settings, names: Names, handler: Handler, held_back: Callable[[], bool], folder: Path
    ) -> None:
        self._handler, self._pulse, self._held_back = handler, handler.pulse, held_back
        self._batch_seconds, self._turn = settings.batch_seconds, asyncio.Lock()
        self._failure: asyncio.Future[None] = asyncio.Future()
        stage = self._pulse.stage
        self._app = new_app(settings, names(stage), _BATCHES_QUEUED * handler.most_messages, folder)
        # Faust's own acknowledgements can pass over a message skipped in a rebalance, and stall at a gap in offsets.
        topic = self._app.topic(*map(names, READ_BY[stage]), schema=_Stamped(), acks=False)
        self._app.agent(topic, name=stage)(self._consume)

    async def run(self) -> None:
        """Ends only by raising."""
        await self._app.start()
        while True:
            await asyncio.wait([self._failure], timeout=_SECONDS_BETWEEN_CHORES)
            if self._failure.done():
                self._failure.result()
            if self._app.crashed or self._app.should_stop:
                raise RuntimeError(f"Faust stopped: {self._app.crash_reason!r}")
            joined = self._app.rebalancing_count and not self._app.rebalancing
            self._pulse.partitions = set(self._app.consumer.assignment()) if joined else None

    async def keep_house(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_CHORES)
            async with self._turn:
                if self._pulse.partitions and not self._pulse.stopping.is_set():
                    await asyncio.to_thread(self._handler.keep_house)

    async def stop(self) -> None:
        """Finishes and commits the batch in hand, takes no other, and leaves the group."""
        await self._turn.acquire()
        await self._app.stop()

    async def _consume(self, stream: StreamT[Any]) -> None:
        async for events in stream.noack_take(self._handler.most_messages, within=self._batch_seconds):  # type: ignore[attr-defined]
            try:
                await self._step(events)
            except Exception as error:
                self._failure.set_exception(error)
                await asyncio.Future()

    async def _step(self, events: Sequence[EventT[Any]]) -> None:
        while self._held_back():
            self._pulse.beat()
            await asyncio.sleep(self._batch_seconds)
        async with self._turn:
            rebalance = self._app.rebalancing_count
            messages = [event.message for event in events if event.value == rebalance]
            if not messages:
                return
            self._pulse.busy, started = True, time.monotonic()
            records = await asyncio.to_thread(self._handler.handle, list(map(_incoming, messages)))
            self._observe(records, time.monotonic() - started, min(message.timestamp for message in messages))
            if self._app.rebalancing_count == rebalance:
                await self._commit({message.tp: message.offset + 1 for message in messages})
            self._pulse.busy = False
            self._pulse.beat()

    async def _commit(self, offsets: dict[TP, int]) -> None:
        # Faust has no public way to commit given offsets. A commit that a rebalance refuses only repeats the batch.
        await cast(Consumer, self._app.consumer)._commit(offsets)

    def _observe(self, records: int, seconds: float, oldest_timestamp: float) -> None:
        stage = self._pulse.stage
        metrics.RECORDS.labels(stage).inc(records)
        metrics.BATCH_RECORDS.labels(stage).observe(records)
        metrics.BATCH_SECONDS.labels(stage).observe(seconds)
        metrics.LATENCY.labels(stage).observe(max(0, time.time() - oldest_timestamp))


def _incoming(message: Message) -> Incoming:
    return Incoming(Origin(f"{message.topic}:{message.partition}", message.offset), message.value, message.timestamp)
