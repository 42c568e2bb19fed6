"""Servers on loopback that speak as Jetstream and Mastodon do, play invented messages, and drop connections."""

import json
import socket
from contextlib import suppress
from threading import Thread
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

START = 1_700_000_000
TOKEN = "an-invented-token"
DROP = object()


class Server:
    """`refusals` are the statuses that it answers first, in turn."""

    def __init__(self, refusals=()):
        self.refusals, self.requests = list(refusals), []
        self._server = serve(self._stream, "127.0.0.1", 0, process_request=self._request)
        self.address = f"127.0.0.1:{self._server.socket.getsockname()[1]}"
        Thread(target=self._server.serve_forever, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def _request(self, connection, request):
        self.requests.append(request)
        return self.answer(connection, urlsplit(request.path).path, query_of(request))

    def answer(self, connection, path, query):
        return connection.respond(self.refusals.pop(0), "") if self.refusals else None

    def _stream(self, connection):
        with suppress(ConnectionClosed):
            for message in self.play(query_of(connection.request)):
                if message is DROP:
                    # After the answer to a ping, so that the client has all that was sent and no reset can lose any.
                    connection.ping().wait()
                    connection.socket.shutdown(socket.SHUT_RDWR)
                    return
                connection.send(message if isinstance(message, bytes) else json.dumps(message), text=True)
            connection.recv()


def query_of(request):
    return {name: values[-1] for name, values in parse_qs(urlsplit(request.path).query).items()}


class Jetstream(Server):
    def __init__(self, messages, drop_after=None, **options):
        self.messages, self._drop_after = list(messages), drop_after
        super().__init__(**options)
        self.url = f"ws://{self.address}/subscribe"

    def play(self, query):
        cursor = int(query.get("cursor", 0))
        due = [own for own in self.messages if not isinstance(own, dict) or own.get("time_us", cursor) >= cursor]
        return [*due[: self._drop_after], DROP] if self._drop_after and len(due) > self._drop_after else due


def uri(key, collection="post"):
    return f"at://did:plc:{key}/app.bsky.feed.{collection}/{key}"


def commit(second, key, collection="post", operation="create", **record):
    change = {"operation": operation, "collection": f"app.bsky.feed.{collection}", "rkey": key, "record": record}
    return {"did": f"did:plc:{key}", "time_us": int((START + second) * 1e6), "kind": "commit", "commit": change}


class Mastodon(Server):
    """Each session is what one connection streams, and what is posted unseen after it."""

    def __init__(self, *sessions, streaming=None, **options):
        self.timeline, self._sessions, self._streaming = [], list(sessions), streaming
        self._unseen = []
        super().__init__(**options)
        self.url = f"http://{self.address}"

    def answer(self, connection, path, query):
        if path == "/api/v2/instance":
            about = {"configuration": {"urls": {"streaming": self._streaming or f"ws://{self.address}"}}}
            return connection.respond(200, json.dumps(about))
        if path == "/api/v1/streaming":
            self.timeline, self._unseen = self.timeline if self.timeline is None else self.timeline + self._unseen, []
            return super().answer(connection, path, query)
        if self.timeline is None:
            return connection.respond(401, "{}")
        newer = [own for own in self.timeline if "min_id" in query and int(own["id"]) > int(query["min_id"])]
        return connection.respond(200, json.dumps(newer[: int(query["limit"])][::-1]))

    def play(self, query):
        streamed, self._unseen = self._sessions.pop(0) if self._sessions else ([], [])
        return [*streamed, DROP] if self._sessions else streamed
