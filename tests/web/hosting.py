"""A host for exported sites, on loopback."""

import functools
from contextlib import contextmanager
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from benchmarks.chromium import running

KNOWN_ENDINGS = ("", ".bin", ".css", ".html", ".js", ".json", ".svg")
SMALL_PHONE = {"viewport": {"width": 320, "height": 568}, "is_mobile": True}


class StaticHost(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        if PurePosixPath(urlsplit(self.path).path).suffix not in KNOWN_ENDINGS:
            return self.send_error(HTTPStatus.NOT_FOUND)
        return super().send_head()

    def log_message(self, *arguments):
        pass


@contextmanager
def static_host(folder):
    """Somebody else's file server, which refuses unknown file endings, as IIS does. Gives its address."""
    with running(StaticHost(("127.0.0.1", 0), functools.partial(_Handler, directory=folder))) as host:
        yield f"http://127.0.0.1:{host.server_port}/"
