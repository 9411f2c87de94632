"""A loopback server for the browser game. It serves the site's files from memory, never from disk."""

import errno
import gzip
import hashlib
import sys
from collections.abc import Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from typing import Any

USUAL_PORTS = range(8642, 8662)
"""Tried in order. A browser keeps saves by port, so the port should be the same from day to day."""

_HOST = "127.0.0.1"
_LOCAL_NAMES = (_HOST, "localhost")
# Not from `mimetypes`, whose answers come from the system: Windows can call a script plain text.
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


class SiteServer(ThreadingHTTPServer):
    """An HTTP server for a site. It binds to 127.0.0.1 when it is made; `serve_forever()` runs it.

    Args:
        files: what `build_site` returns.
        port: 0 for any free port, or None for the first free one from 8642 up.
    """

    request_queue_size = 64  # A browser asks for many modules at once.
    allow_reuse_address = sys.platform != "win32"  # There it would share a port that is in use.

    def __init__(self, files: Mapping[str, bytes], port: int | None = None) -> None:
        self.files = files
        for candidate in USUAL_PORTS if port is None else [port]:
            try:
                super().__init__((_HOST, candidate), _Handler)
            except OSError as error:
                if error.errno != errno.EADDRINUSE or candidate in (port, USUAL_PORTS[-1]):
                    raise ValueError(
                        f"cannot listen on port {candidate}: {error.strerror}; choose another with --port"
                    ) from error
            else:
                return

    @property
    def url(self) -> str:
        """The address of the game."""
        return f"http://{_HOST}:{self.server_address[1]}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Report an error, unless the browser only closed its connection early."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: SiteServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path = self.path.partition("?")[0].removeprefix("/") or "index.html"
        content = self.server.files.get(path)
        # Against DNS rebinding: another site can point its own name at 127.0.0.1 to read these files.
        if self.headers.get("Host", _HOST).partition(":")[0].lower() not in _LOCAL_NAMES:
            self.send_error(HTTPStatus.FORBIDDEN, explain="To host the game, use blockenv export-web")
        elif content is None:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            self._send(content, _TYPES.get(PurePosixPath(path).suffix, "application/octet-stream"))

    do_HEAD = do_GET

    def _send(self, content: bytes, content_type: str) -> None:
        tag = f'W/"{hashlib.sha256(content).hexdigest()[:16]}"'
        unchanged = self.headers.get("If-None-Match") == tag
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        if not unchanged and "gzip" in self.headers.get("Accept-Encoding", ""):
            content = gzip.compress(content, compresslevel=1)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("ETag", tag)
        self.send_header("Cache-Control", "no-cache")
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        if self.command == "GET" and not unchanged:
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing."""
