"""Reads a feed, and delivers what it keeps at least once: the cursor is saved only after its batch is delivered."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import count
from threading import Event

import orjson
import structlog

from stream.errors import SourceError, UnavailableError
from stream.feeds.feed import Feed
from stream.feeds.reconnecting import back_off, messages
from stream.feeds.sieve import Filters, sift
from stream.feeds.tally import Skip, Tally
from stream.feeds.trail import Trail
from stream.records.inputs import InvalidEventError, parse_event
from stream.records.internal import Origin, Received
from stream.records.outputs import DeadLetter
from stream.sources.identity import stated_time
from stream.sources.lines import MAX_RECORD_CHARACTERS, TOO_LARGE

Deliver = Callable[[Sequence[Received | DeadLetter]], None]
"""Returns once they are safe. It is also called with none, several times a second, and may be repeated."""

_BATCH_SECONDS, _BATCH_RECORDS, _BATCH_BYTES = 0.25, 2048, 4 << 20
_SECONDS_BETWEEN_COUNTS = 10

log = structlog.get_logger()


class Follower:
    def __init__(self, feed: Feed, filters: Filters, trail: Trail, tally: Tally, stopping: Event) -> None:
        self._feed, self._filters, self._trail, self._tally, self._stopping = feed, filters, trail, tally, stopping

    def run(self, deliver: Deliver) -> None:
        counted_at = time.monotonic()
        with closing(messages(self._feed, self._tally)) as incoming:
            while not self._stopping.is_set():
                batch: list[Received | DeadLetter] = []
                try:
                    self._fill(batch, incoming)
                except SourceError:
                    # A server that has begun to refuse would not send a delete again.
                    self._deliver(deliver, batch)
                    raise
                self._deliver(deliver, batch)
                self._trail.save(self._feed.cursor)
                if time.monotonic() - counted_at >= _SECONDS_BETWEEN_COUNTS:
                    log.info("following", feed=self._feed.name, **self._tally.model_dump(exclude={"schema_version"}))
                    counted_at = time.monotonic()

    def _fill(self, batch: list[Received | DeadLetter], incoming: Iterator[bytes | None]) -> None:
        until, size = time.monotonic() + _BATCH_SECONDS, 0
        while time.monotonic() < until and len(batch) < _BATCH_RECORDS and size < _BATCH_BYTES:
            if (message := next(incoming)) is not None:
                batch += self._records(message)
                size += len(message)

    def _records(self, message: bytes) -> Iterator[Received | DeadLetter]:
        self._tally.messages += 1
        origin, now, content = Origin(self._feed.name, self._tally.messages), time.time(), message
        try:
            if len(message) > MAX_RECORD_CHARACTERS:
                raise InvalidEventError(TOO_LARGE)
            if not isinstance(record := orjson.loads(message), dict):
                raise InvalidEventError("not a JSON object")
            if not (events := self._feed.take(record)):
                self._tally.skip(Skip.OTHER_KIND)
            for fields in events:
                # In this shape, a delete can find its dead letter.
                content = orjson.dumps(fields)
                event = parse_event(fields)
                if event.id is None:
                    raise InvalidEventError("id: it has none")
                if reason := sift(event, self._filters, self._trail):
                    self._tally.skip(reason)
                    continue
                stated, future = stated_time(event, now)
                self._tally.events += 1
                yield Received(event, event.id, stated or now, origin, len(content), future_time=future, arrived=now)
        except (InvalidEventError, orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
            self._tally.dead_letters += 1
            cause = f"not JSON: {error.msg}" if isinstance(error, orjson.JSONDecodeError) else str(error)
            text = content[:MAX_RECORD_CHARACTERS].decode(errors="surrogateescape")
            yield origin.dead_letter(text, "read", cause, truncated=len(content) > MAX_RECORD_CHARACTERS)

    def _deliver(self, deliver: Deliver, batch: Sequence[Received | DeadLetter]) -> None:
        for failures in count(1):
            try:
                deliver(batch)
                return
            except UnavailableError as error:
                log.warning("cannot deliver; trying again", cause=str(error))
                if self._stopping.wait(back_off(failures)):
                    raise
