"""Standard error: the commands' messages, and whatever a user's agent prints."""

import atexit
import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from blockenv.compiler.jit import on_first_compile
from blockenv.validation import printable

_STDOUT, _STDERR = 1, 2


def tell(*messages: str) -> None:
    """Print each message, with no character that could steer the terminal: they quote users' text."""
    for message in messages:
        print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def compile_notice() -> Any:
    """Return a context in which the first compilation is announced."""
    return on_first_compile(lambda: tell("Compiling, which takes a while; later runs reuse the result."))


@contextlib.contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Divert `print`, and also what C libraries and child processes write to the descriptor itself."""
    results = os.dup(_STDOUT)
    try:
        _point_stdout_at(_STDERR)
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        _point_stdout_at(results)
        os.close(results)
        # An agent's exit handlers and C's buffers write last of all. The latest handler runs first.
        atexit.unregister(_point_stdout_at)
        atexit.register(_point_stdout_at, _STDERR)


def _point_stdout_at(descriptor: int) -> None:
    if sys.__stdout__:
        sys.__stdout__.flush()
    os.dup2(descriptor, _STDOUT)
