"""Servers for the tests, all on loopback."""

import functools
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _StaticHost(ThreadingHTTPServer):
    request_queue_size = 64


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def static_host(folder):
    """Somebody else's plain file server. Gives its address."""
    with running(_StaticHost(("127.0.0.1", 0), functools.partial(_QuietHandler, directory=folder))) as host:
        yield f"http://127.0.0.1:{host.server_port}/"
