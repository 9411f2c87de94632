"""The notice that a first run is compiling."""

import sys
from typing import Any

from blockenv.compiler.watching import on_first_compile


def compile_notice() -> Any:
    """A context in which the first compilation is announced."""
    notice = "Compiling, which takes a while; later runs reuse the result."
    return on_first_compile(lambda: print(notice, file=sys.stderr, flush=True))
