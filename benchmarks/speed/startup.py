"""The row for the time from starting Python to the first step."""

import functools
import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.speed.table import GAMES, Row, best_rates, for_each_game

_FIRST_STEP = """
import sys, gymnasium
env = gymnasium.make({name!r})
env.step(int(env.reset(seed=0)[1]["action_mask"].argmax()))
assert "torch" not in sys.modules
"""


def startup_rows(repeats: int) -> Iterator[Row]:
    """A new process each time. The best one is never the one that compiles, given two or more."""
    programs = {f"{game} step": _FIRST_STEP.format(name=name) for game, name in GAMES.items()}
    programs["imports"] = "import numba, gymnasium"
    rates = best_rates(
        {name: functools.partial(_runs_a_second, code) for name, code in programs.items()}, repeats
    )
    seconds = functools.partial(for_each_game, {name: 1 / rate for name, rate in rates.items()})
    what, against = "seconds to the first step", "`import numba, gymnasium`"
    yield Row(what, seconds("step"), against, seconds("imports"), most=2)


def _runs_a_second(code: str) -> float:
    """The clock stops when the program's last line has run, before Python shuts down."""
    started = time.perf_counter()
    command = [sys.executable, "-c", f"{code}\nprint(flush=True)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        seconds = time.perf_counter() - started
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return 1 / seconds
