"""A Mastodon server's public stream. It has no cursor, so what a break has missed is read from the timeline."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx
import orjson
from pydantic import SecretStr

from stream.errors import SettingsError, SourceError
from stream.feeds.addresses import is_private, parse_address
from stream.feeds.feed import TIMEOUT_SECONDS, USER_AGENT, Feed, Gap, Message, open_socket
from stream.sources.platforms.events import Fields
from stream.sources.platforms.mastodon import events_of

_STATUSES_A_PAGE = 40


class Mastodon(Feed):
    refusal_advice = "check the server's name, and set TOCSIN_MASTODON_TOKEN to a user's token with read:statuses"

    def __init__(self, server: str, token: SecretStr | None, hashtag: str | None, *, local: bool) -> None:
        self._server = parse_address(server if "://" in server else f"https://{server}", ("http", "https"), "HOST")
        self._headers = {"Authorization": f"Bearer {token.get_secret_value().strip()}"} if token else {}
        if not all(value.isascii() and value.isprintable() for value in self._headers.values()):
            raise SettingsError("mastodon_token has characters that no token has")
        self._check_privacy(self._server)
        tag = (hashtag or "").removeprefix("#")
        self._stream = {"stream": ("hashtag" if tag else "public") + ":local" * local} | ({"tag": tag} if tag else {})
        self._local, self._timeline = local, "/api/v1/timelines/" + (f"tag/{quote(tag, '')}" if tag else "public")
        self.name = re.sub(r"[^\w.]", "-", ".".join(("mastodon", self._server.host, *self._stream.values())))

    def connection(self) -> Iterator[Message]:
        with (
            httpx.Client(base_url=self._server, headers={"User-Agent": USER_AGENT}, timeout=TIMEOUT_SECONDS) as client,
            # The stream opens first, so that nothing falls between the two.
            open_socket(str(self._streaming_address(client)), self._headers) as frames,
        ):
            yield from self._missed(client)
            yield from frames

    def take(self, record: Fields) -> list[Fields]:
        if "error" in record:
            raise SourceError(f"{self.name} refuses the stream; {self.refusal_advice}")
        events = events_of(record)
        if record.get("event") in (None, "update"):
            self.cursor = max([self.cursor or "", *(str(event["id"]) for event in events)], key=_recency)
        return events

    def _streaming_address(self, client: httpx.Client) -> httpx.URL:
        """Large servers stream from another host."""
        address = self._server.copy_with(scheme=self._server.scheme.replace("http", "ws"))
        for version, path in (("v2", ("configuration", "urls", "streaming")), ("v1", ("urls", "streaming_api"))):
            with suppress(LookupError, TypeError, SettingsError):
                named = _answer(client.get(f"/api/{version}/instance"))
                for key in path:
                    named = named[key]
                address = parse_address(named, ("ws", "wss"), "wss://HOST")
                break
        self._check_privacy(address)
        return address.copy_with(path="/api/v1/streaming", params=self._stream)

    def _missed(self, client: httpx.Client) -> Iterator[Message]:
        if self.cursor is None:
            # A quiet stream may break before its first post.
            with suppress(LookupError, TypeError):
                page = self._page(client, limit=1)
                self.cursor = "0" if page == [] else str(page[0]["id"])
            return
        before = None
        while self.cursor != before:
            before = self.cursor
            if not isinstance(page := self._page(client, min_id=before, limit=_STATUSES_A_PAGE), list):
                yield Gap("the server does not give its timeline, so the posts of the break are missing")
                return
            yield from map(orjson.dumps, reversed(page))

    def _page(self, client: httpx.Client, **query: str | int) -> Any:
        """Newest first."""
        return _answer(client.get(self._timeline, params=query | {"local": self._local}, headers=self._headers))

    def _check_privacy(self, address: httpx.URL) -> None:
        if self._headers and not is_private(address):
            raise SettingsError(f"{address.host} would get the token unencrypted; it needs https and wss")


def _answer(response: httpx.Response) -> Any:
    """None if the server will not give it. Raises if it may later."""
    if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        response.raise_for_status()
    with suppress(ValueError):
        return orjson.loads(response.content) if response.is_success else None
    return None


def _recency(status_id: str) -> tuple[int, str]:
    """Ids need not be numbers. Of two, the longer or else the greater is newer."""
    return len(status_id), status_id
