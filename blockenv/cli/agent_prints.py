"""Keeping whatever a user's agent prints out of a command's results."""

import atexit
import contextlib
import functools
import os
import sys
from collections.abc import Iterator

_STDOUT, _STDERR = 1, 2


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
        atexit.unregister(_divert_for_good)
        atexit.register(_divert_for_good)


def _point_stdout_at(descriptor: int) -> None:
    if sys.__stdout__:
        sys.__stdout__.flush()
    os.dup2(descriptor, _STDOUT)


_divert_for_good = functools.partial(_point_stdout_at, _STDERR)
