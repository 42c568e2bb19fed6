"""A webhook's receiver on loopback."""

import socket
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

SECRET = "whsec_" + "dG9jc2lu" * 5


class Endpoint(ThreadingHTTPServer):
    """Gives its `answers` in turn, then 204."""

    def __init__(self, *answers):
        self.answers, self.requests = list(answers), []
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/private-path"
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


@contextmanager
def dead_endpoint():
    """It refuses connections, and keeps its port from any other server."""
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        yield SimpleNamespace(url=f"http://127.0.0.1:{unanswered.getsockname()[1]}/private-path")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append((dict(self.headers), self.rfile.read(int(self.headers["content-length"]))))
        status, headers = self.server.answers.pop(0) if self.server.answers else (204, {})
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *_):
        pass
