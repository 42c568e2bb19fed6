"""Server-sent events. One task watches the store, however many subscribers there are."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from sse_starlette import ServerSentEvent

from stream.errors import UnavailableError
from stream.store import journal
from stream.store.database import Store

MOST_SUBSCRIBERS = 500
_SECONDS_BETWEEN_LOOKS = 0.1


class Broadcast:
    def __init__(self, store: Store) -> None:
        self._store, self._changed, self.subscribers = store, asyncio.Event(), 0
        self.stopping = False
        self._position, self._rankings = store.writer().last_alert, store.rankings()
        self._fresh: dict[int, list[journal.Entry]] = {}
        """What the latest look found, by the position that it follows. It is dropped at the next."""

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            self._fresh = {}
            if self.stopping:
                self._changed.set()
            with suppress(UnavailableError):
                entries, rankings = await asyncio.to_thread(self._look)
                if entries or rankings != self._rankings:
                    if entries:
                        self._fresh, self._position = {self._position: entries}, entries[-1].position
                    self._rankings, changed, self._changed = rankings, self._changed, asyncio.Event()
                    changed.set()

    async def subscribe(self, after: int | None) -> AsyncIterator[ServerSentEvent]:
        """It ends if the store is away. The subscriber then comes back with its last id."""
        self.subscribers += 1
        try:
            with suppress(UnavailableError):
                async for event in self._events(after):
                    yield event
        finally:
            self.subscribers -= 1

    async def _events(self, after: int | None) -> AsyncIterator[ServerSentEvent]:
        latest = (await asyncio.to_thread(self._store.writer)).last_alert
        position = latest if after is None else min(after, latest)
        sent: dict[str, bytes] = {}
        # It has an id, so that one who is cut off before the first alert still resumes from here.
        yield ServerSentEvent("{}", event="ready" if after in (None, position) else "gap", id=str(position), retry=1000)
        while not self.stopping:
            changed = self._changed
            while position < max(latest, self._position):
                known = max(latest, self._position)
                # What was stored before it subscribed may have been erased since the latest look.
                shared = self._fresh.get(position) if position >= latest else None
                entries = shared or await asyncio.to_thread(self._store.alerts_after, position)
                first = entries[0].position if entries else known + 1
                if first > position + 1:
                    position = first - 1
                    yield ServerSentEvent("{}", event="gap", id=str(position))
                for position, event in entries:
                    yield ServerSentEvent(event.decode(), event="alert", id=str(position))
            for name, ranking in self._rankings.items():
                if sent.get(name) != ranking:
                    sent[name] = ranking
                    yield ServerSentEvent(ranking.decode(), event="ranking")
            await changed.wait()

    def _look(self) -> tuple[list[journal.Entry], dict[str, bytes]]:
        return self._store.alerts_after(self._position), self._store.rankings()
