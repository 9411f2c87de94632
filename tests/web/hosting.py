"""A host for exported sites, on loopback."""

import functools
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.chromium import running

SMALL_PHONE = {"viewport": {"width": 320, "height": 568}, "is_mobile": True}


class StaticHost(ThreadingHTTPServer):
    request_queue_size = 64


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def static_host(folder):
    """Somebody else's plain file server. Gives its address."""
    with running(StaticHost(("127.0.0.1", 0), functools.partial(_QuietHandler, directory=folder))) as host:
        yield f"http://127.0.0.1:{host.server_port}/"
