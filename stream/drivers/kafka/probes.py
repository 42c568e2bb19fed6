"""Serves `/metrics`, `/healthz` and `/readyz`."""

from collections.abc import Callable, Iterable, Sequence
from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

import structlog
from prometheus_client import make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from stream.drivers.kafka import metrics
from stream.drivers.kafka.health import Pulse
from stream.errors import SettingsError
from stream.settings import Settings

USUAL_PORT = 9464

log = structlog.get_logger()

_PROBES: dict[str, Callable[[Pulse], str | None]] = {
    "/healthz": lambda pulse: "stuck" if pulse.stuck else None,
    "/readyz": lambda pulse: pulse.trouble,
}


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: object) -> None:
        """A line for every probe would drown the log."""


def serve_probes(settings: Settings, pulses: Sequence[Pulse]) -> None:
    """Unless a port is set, a second worker on one machine takes any free one."""
    exposition = make_wsgi_app()

    def application(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if request["PATH_INFO"] == "/metrics":
            for pulse in pulses:
                metrics.READY.labels(pulse.stage).set(pulse.trouble is None)
            body: Iterable[bytes] = exposition(request, respond)
            return body
        probe = _PROBES.get(request["PATH_INFO"])
        troubles = {pulse.stage: probe(pulse) for pulse in pulses} if probe else {}
        status = "503 Service Unavailable" if any(troubles.values()) else "200 OK" if probe else "404 Not Found"
        respond(status, [("Content-Type", "text/plain; charset=utf-8")])
        return [f"{stage}: {trouble or 'ok'}\n".encode() for stage, trouble in troubles.items()]

    for port in [settings.metrics_port] if settings.metrics_port else [USUAL_PORT, 0]:
        try:
            server = make_server(settings.metrics_host, port, application, ThreadingWSGIServer, _Handler)
        except OSError as error:
            cause = error.strerror
        else:
            Thread(target=server.serve_forever, daemon=True).start()
            log.info("serving metrics and probes", host=settings.metrics_host, port=server.server_port)
            return
    raise SettingsError(f"cannot listen on {settings.metrics_host}:{port}: {cause}; see metrics_host and metrics_port")
