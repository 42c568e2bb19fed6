"""Bluesky's Jetstream. Its cursor is a time in microseconds, and holds on any of its servers."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import orjson

from stream.feeds.addresses import parse_address
from stream.feeds.feed import Feed, Gap, Message, open_socket
from stream.sources.platforms.bluesky import ACTIONS, POSTS, events_of
from stream.sources.platforms.events import Fields

# Messages are not quite in order of time, nor in the same order on two servers.
_OVERLAP_MICROSECONDS = 5_000_000
_GAP_SECONDS = 60


class Bluesky(Feed):
    name = "bluesky"
    refusal_advice = "check --url, or pass --from-now if the saved cursor is too old for this server"

    def __init__(self, address: str) -> None:
        self._address = parse_address(address, ("ws", "wss"), "wss://HOST/subscribe")
        self._stuck_at: str | None = None

    def connection(self) -> Iterator[Message]:
        query: dict[str, list[str]] = {"wantedCollections": [POSTS, *ACTIONS]}
        if self.cursor:
            # A connection that keeps dropping within the overlap would never get past it.
            overlap = 0 if self.cursor == self._stuck_at else _OVERLAP_MICROSECONDS
            query["cursor"] = [str(int(self.cursor) - overlap)]
        with open_socket(str(self._address.copy_merge_params(query)), {}) as frames:
            while (first := next(frames)) is None:
                yield None
            self._stuck_at = self.cursor
            yield from chain(self._gap_before(first), [first], frames)

    def take(self, record: Fields) -> list[Fields]:
        if type(record.get("time_us")) is int:
            self.cursor = str(max(record["time_us"], int(self.cursor or 0)))
        return events_of(record)

    def _gap_before(self, first: bytes) -> Iterator[Gap]:
        """A server that no longer has the cursor's time begins later, and does not say so."""
        with suppress(ValueError, TypeError, KeyError):
            if self.cursor and (seconds := (orjson.loads(first)["time_us"] - int(self.cursor)) / 1e6) > _GAP_SECONDS:
                yield Gap(f"the server began {seconds:,.0f} seconds after the saved cursor")
