"""Messages on standard error. They quote file names and agents' exceptions, which may hold anything."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from blockenv.compiler.jit import on_first_compile
from blockenv.validation import printable


def tell(*messages: str) -> None:
    """Print each message, with no character that could steer the terminal."""
    for message in messages:
        print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def untrained_notice() -> Callable[[str, str | None], None]:
    """A function of a game's name and its checkpoint's `borrowed_from`, which speaks once for each game."""

    @functools.cache
    def notice(game: str, lender: str | None) -> None:
        if lender:
            tell(
                f"The hint is untrained for {game}: it borrows the {lender} networks, and gives no risks.",
                f"To train it: blockenv train --game RULES.toml --from {lender} --minutes 10 --out runs/mine",
            )

    return notice


def compile_notice() -> Any:
    """A context in which the first compilation is announced."""
    return on_first_compile(lambda: tell("Compiling, which takes a while; later runs reuse the result."))
