"""The system's Chromium and a server for it to visit, for the browser's benchmark and its tests."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from socketserver import BaseServer
from typing import TypeVar

from playwright.sync_api import Browser, sync_playwright

# The headless shell is the same engine with no window, and opens a page in less than half the time.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser"]
NAMES += ["google-chrome", "google-chrome-stable", "chrome"]
MISSING = (
    "The browser's tests and benchmark need Chromium, and none is on the PATH. Install it with "
    "`sudo apt-get install chromium` (Debian), `sudo snap install chromium` (Ubuntu) or "
    "`sudo dnf install chromium` (Fedora), or set CHROMIUM to the path of a Chrome or Chromium program."
)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Drawing the address bar, which nobody sees, costs a fifth of the tests' time.
QUIET += ["--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,Translate,MediaRouter,OptimizationHints"]

Server = TypeVar("Server", bound=BaseServer)


@contextmanager
def chromium(**environment: str) -> Iterator[Browser]:
    """A headless browser. Without one this raises, so that no test can be skipped unnoticed."""
    names = [os.environ["CHROMIUM"]] if os.environ.get("CHROMIUM") else NAMES
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        raise FileNotFoundError(MISSING)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=program, args=QUIET, env={**os.environ, **environment}
        ) as browser,
    ):
        yield browser


@contextmanager
def running(server: Server) -> Iterator[Server]:
    """Let a server answer from a thread, and close it afterwards."""
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
