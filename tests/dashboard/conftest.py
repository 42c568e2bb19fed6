from contextlib import ExitStack, closing
from dataclasses import dataclass

import httpx
import pytest

from stream.dashboard.server import address_of, listen, serving
from stream.settings import Settings
from stream.stages.rank import Rank
from stream.store.database import open_store
from tests.waiting import PATIENCE_SECONDS


@dataclass
class Site:
    client: httpx.Client
    rank: Rank
    server: ExitStack

    @property
    def url(self):
        return str(self.client.base_url).rstrip("/")

    def get(self, path, **parameters):
        return self.client.get(f"/api/{path}", params=parameters).raise_for_status().json()

    def ids(self, path, **parameters):
        return [item["id"] for item in self.get(path, **parameters)["items"]]


@pytest.fixture
def serve(tmp_path):
    """A real server on loopback, beside a rank stage that writes to the same store."""
    with ExitStack() as stack:

        def serve(store=None, port=0, **given):
            settings, server = Settings(**given), stack.enter_context(ExitStack())
            store = store or server.enter_context(closing(open_store(tmp_path / "state.sqlite")))
            listener = listen("127.0.0.1", port, settings)
            server.enter_context(serving(listener, store, settings))
            client = stack.enter_context(httpx.Client(base_url=address_of(listener), timeout=PATIENCE_SECONDS))
            return Site(client, Rank(store, settings), server)

        yield serve


@pytest.fixture
def site(serve, store):
    """On each database."""
    return serve(store)


@pytest.fixture
def tokens():
    return [{"name": "wall", "secret": "r" * 24}, {"name": "ana", "secret": "w" * 24, "role": "review"}]
