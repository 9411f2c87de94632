"""Print the speed table in Markdown. The exit status is 1 if a target is missed."""

import argparse
import importlib.util
import sys
from collections.abc import Callable, Iterator

import gymnasium

from benchmarks.speed.environments import batch_rows, sb3_rows, single_rows
from benchmarks.speed.learning import learning_rows
from benchmarks.speed.startup import startup_rows
from benchmarks.speed.table import HEADING, Row, markdown

PARTS = ("single", "batch", "sb3", "startup", "learning")
_NEED_TORCH = ("sb3", "learning")


def main(command: list[str] | None = None) -> int:
    """Measure the chosen parts, and print each row when it is ready."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--peer", action="append", default=[], help="another environment, as MODULE:ID")
    parser.add_argument("--only", action="append", choices=PARTS, help="measure only this part")
    parser.add_argument("--repeats", type=int, default=15, help="each figure is the best of this many")
    arguments = parser.parse_args(command)
    repeats, chosen = arguments.repeats, arguments.only or PARTS
    if repeats < 1:
        parser.error("--repeats must be at least 1")
    try:
        peers = {name: gymnasium.make(name).unwrapped for name in arguments.peer}
    except (gymnasium.error.Error, ImportError) as error:
        parser.error(f"cannot make the peer: {error}")
    parts: dict[str, Callable[[], Iterator[Row]]] = {
        "single": lambda: single_rows(repeats, peers),
        "batch": lambda: batch_rows(repeats),
        "sb3": lambda: sb3_rows(repeats),
        "startup": lambda: startup_rows(repeats),
        "learning": learning_rows,
    }
    print(HEADING)
    missed = False
    for part in chosen:
        if part in _NEED_TORCH and not importlib.util.find_spec("sb3_contrib"):
            print(f"left out {part}, which needs: pip install '.[train]'", file=sys.stderr)
            continue
        for row in parts[part]():
            print(markdown(row), flush=True)
            missed |= row.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
