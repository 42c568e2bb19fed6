"""What every feed has: a WebSocket, a cursor, and messages that become events."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from websockets.sync.client import ClientConnection, connect

from stream.sources.platforms.events import Fields

TICK_SECONDS, TIMEOUT_SECONDS = 0.1, 10
USER_AGENT = "tocsin"
_LARGEST_MESSAGE_BYTES, _MESSAGES_AHEAD = 16 << 20, 256
# The library's own log has the request's headers, and a traceback for every lost connection.
_SILENT = logging.Logger(__name__, logging.CRITICAL)


class Gap(str):
    """Says what the server could not give again."""


Message = bytes | Gap | None
"""None while the feed is quiet, so that its reader can attend to other things."""


class Feed(ABC):
    name: str
    """Without any credential, and fit to name a file."""
    cursor: str | None = None
    refusal_advice: str

    @abstractmethod
    def connection(self) -> Iterator[Message]:
        """From the cursor on, until the connection is lost, which raises."""

    @abstractmethod
    def take(self, record: Fields) -> list[Fields]:
        """Moves the cursor past a message, and gives its events."""


@contextmanager
def open_socket(address: str, headers: Mapping[str, str]) -> Iterator[Iterator[bytes | None]]:
    """Pings find a connection that has died in silence. A slow reader holds the server back, and drops nothing."""
    with connect(
        address,
        additional_headers=headers,
        user_agent_header=USER_AGENT,
        open_timeout=TIMEOUT_SECONDS,
        close_timeout=1,
        max_size=_LARGEST_MESSAGE_BYTES,
        max_queue=_MESSAGES_AHEAD,
        logger=_SILENT,
    ) as socket:
        yield _frames(socket)


def _frames(socket: ClientConnection) -> Iterator[bytes | None]:
    while True:
        try:
            # Undecoded, because the library would hang up on one bad byte, and the server would send it again.
            yield socket.recv(TICK_SECONDS, decode=False)
        except TimeoutError:
            yield None
