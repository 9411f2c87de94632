"""Noticing when numba has to compile, which it announces only when its cache has missed."""

from collections.abc import Callable
from typing import Any

from numba.core import event


class _Listener(event.Listener):
    def __init__(self, tell: Callable[[], None]) -> None:
        self._tell, self._told = tell, False

    def on_start(self, _: event.Event) -> None:
        if not self._told:
            self._told = True
            self._tell()

    def on_end(self, _: event.Event) -> None:
        pass


def on_first_compile(tell: Callable[[], None]) -> Any:
    """A context in which `tell` is called as the first compilation starts."""
    return event.install_listener("numba:compile", _Listener(tell))
