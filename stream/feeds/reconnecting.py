"""Keeps a feed connected."""

import random
import time
from collections.abc import Generator
from http import HTTPStatus

import httpx
import structlog
from websockets.exceptions import InvalidStatus, WebSocketException

from stream.errors import SourceError
from stream.feeds.feed import TICK_SECONDS, Feed, Gap
from stream.feeds.tally import Tally

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 60
_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)

log = structlog.get_logger()


def messages(feed: Feed, tally: Tally) -> Generator[bytes | None, None, None]:
    """For ever, with None at every tick of a quiet or lost feed. Raises only if trying again cannot help."""
    failures, has_worked = 0, False
    while True:
        cursor = feed.cursor
        try:
            for message in feed.connection():
                tally.failure, has_worked = None, True
                if isinstance(message, Gap):
                    tally.gaps += 1
                    log.warning("part of the feed is lost", cause=str(message))
                else:
                    yield message
        except (OSError, WebSocketException, httpx.HTTPError) as error:
            status = error.response.status_code if isinstance(error, InvalidStatus | httpx.HTTPStatusError) else None
            # An error's own words may quote the address or a header.
            tally.failure = f"HTTP {status}" if status else type(error).__name__
            # A wrong path is a mistake at the start, and a passing fault of the server later.
            if status in _REFUSALS or (status in (HTTPStatus.OK, HTTPStatus.NOT_FOUND) and not has_worked):
                raise SourceError(f"{feed.name} answers {tally.failure}; {feed.refusal_advice}") from None
        # A server that only repeats itself and hangs up is failing too.
        failures = failures + 1 if feed.cursor == cursor else 0
        seconds = back_off(failures)
        log.warning("the feed is down; trying again", cause=tally.failure, seconds=round(seconds, 1))
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            yield None
            time.sleep(min(left, TICK_SECONDS))
        tally.reconnections += 1


def back_off(failures: int) -> float:
    """Seconds to wait. Chance keeps a server's clients from all returning at once."""
    return random.uniform(0.5, 1) * min(_LONGEST_WAIT_SECONDS, _FIRST_WAIT_SECONDS * 2.0 ** min(failures, 16))
