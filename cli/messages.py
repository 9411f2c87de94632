"""Messages on standard error. They quote file names and agents' exceptions, which may hold anything."""

import sys
from typing import Any

from blockenv.compiler.watching import on_first_compile
from blockenv.formats.checking import printable


def tell(*messages: str) -> None:
    """Print each message, with no character that could steer the terminal."""
    for message in messages:
        print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def compile_notice() -> Any:
    """A context in which the first compilation is announced."""
    return on_first_compile(lambda: tell("Compiling, which takes a while; later runs reuse the result."))
