"""Serves the page and the API."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib.metadata import version
from ipaddress import ip_address
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from stream.dashboard.access import Access
from stream.dashboard.api import routes
from stream.dashboard.events import Broadcast
from stream.dashboard.health import Stages
from stream.errors import SettingsError, UnavailableError, describe_problems
from stream.settings import Settings
from stream.store.database import Store

_STATIC = Path(__file__).with_name("static")
_SECONDS_TO_STOP = 5


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (settings.tokens or ip_address(address[0]).is_loopback):
            raise SettingsError(f"other machines can reach {host}, so it needs `tokens` in the settings")
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise SettingsError(f"cannot listen on {host} port {port}: {error}; see --host and --port") from None
    # Inherited by each connection. Without it a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving(listener: socket.socket, store: Store, settings: Settings, stages: Stages = list) -> Iterator[Thread]:
    """From a thread, which leaves Ctrl-C and the main thread to the caller."""
    broadcast = Broadcast(store)
    app = Access(_application(store, settings, broadcast, stages), settings.tokens)
    options = {"access_log": False, "server_header": False, "proxy_headers": False, "ws": "none", "log_level": "error"}
    server = uvicorn.Server(uvicorn.Config(app, timeout_graceful_shutdown=_SECONDS_TO_STOP, **options))  # type: ignore[arg-type]
    thread = Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        broadcast.stopping = server.should_exit = True
        thread.join()


def _application(store: Store, settings: Settings, broadcast: Broadcast, stages: Stages) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        watching = asyncio.create_task(broadcast.watch())
        yield
        watching.cancel()

    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(
        title="Tocsin",
        version=version("tocsin"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"detail": describe_problems(error.errors())}, 422)

    @app.exception_handler(UnavailableError)
    async def unavailable(*_: object) -> JSONResponse:
        return JSONResponse({"detail": "the store is not available; try again"}, 503)

    app.include_router(routes(store, settings, broadcast, stages))
    app.mount("/", StaticFiles(directory=_STATIC, html=True))
    return app
