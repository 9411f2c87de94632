"""What `evaluate` adds to the cost of a trivial policy, and how its time and memory grow with the boards.

Run it from the project's folder: python -m benchmarks.evaluation
"""

import functools
import sys
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import gymnasium

from benchmarks.markdown import heading, row, verdict
from blockenv import Position
from blockenv.evaluation import BatchPolicy, evaluate, validation_boards

BOARDS = 1000
ROUNDS = 5
ENVIRONMENTS = {"fit": "blockenv:BlockFit-v0", "puzzle": "blockenv:BlockPuzzle-v0"}


def first_legal(position: Position) -> int:
    """The cheapest policy there is."""
    return int(position.action_mask.argmax())


def bare_loop(env: gymnasium.Env[Any, Any]) -> int:
    """The same policy on the same boards, with nothing but the environment. Return the moves played."""
    moves = 0
    for number in validation_boards(BOARDS):
        _, info = env.reset(options={"board_number": number})
        over = False
        while not over:
            _, _, over, _, info = env.step(int(info["action_mask"].argmax()))
            moves += 1
    return moves


def judged(agent: Any, game: str, boards: int = BOARDS) -> int:
    """Return the moves that `evaluate` plays on one core."""
    return evaluate(agent, game, validation_boards(boards), jobs=1).moves


def least_seconds(*runs: Callable[[], object]) -> list[float]:
    """Return the CPU time of each run at its best. They take turns, so that a busy moment is shared."""
    best = [float("inf")] * len(runs)
    for _ in range(ROUNDS):
        for index, run in enumerate(runs):
            started = time.process_time()
            run()
            best[index] = min(best[index], time.process_time() - started)
    return best


def working_memory(game: str, boards: int) -> tuple[int, int]:
    """Return the bytes that the result holds, and the most that were in use beside them."""
    tracemalloc.start()
    result = evaluate(first_legal, game, validation_boards(boards), jobs=1)
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del result
    return held, peak - held


def measure(game: str) -> list[tuple[str, float, float | None]]:
    """Return each row's name, its figure, and the most that it may be."""
    env = gymnasium.make(ENVIRONMENTS[game])
    batched = BatchPolicy(lambda _, masks: masks.argmax(axis=1))
    moves = bare_loop(env)
    assert moves == judged(first_legal, game) == judged(batched, game), "the runs do not play the same games"
    made, unwrapped, plain, in_batches, tenfold = least_seconds(
        functools.partial(bare_loop, env),
        functools.partial(bare_loop, env.unwrapped),
        functools.partial(judged, first_legal, game),
        functools.partial(judged, batched, game),
        functools.partial(judged, first_legal, game, 10 * BOARDS),
    )
    (held, spare), (more_held, more_spare) = (working_memory(game, count) for count in (BOARDS, 10 * BOARDS))
    return [
        ("microseconds a move in `evaluate`", 1e6 * plain / moves, None),
        ("its time over that of a bare loop on `gymnasium.make`", plain / made, 2),
        ("its time over that of a bare loop on the unwrapped environment", plain / unwrapped, None),
        ("a `BatchPolicy`'s time over that of the loop on `gymnasium.make`", in_batches / made, 2),
        ("the time of ten times the boards, over that of these", tenfold / plain, 11),
        ("bytes that a further game adds to the result", (more_held - held) / (9 * BOARDS), None),
        (
            "bytes that it adds to the peak besides, while the result is put together",
            (more_spare - spare) / (9 * BOARDS),
            16,
        ),
    ]


def main() -> int:
    """Print the figures as a table. The exit status is 1 if a target is missed."""
    missed = False
    print(heading("", *(f"`{game}`" for game in ENVIRONMENTS), "at most"))
    for games in zip(*map(measure, ENVIRONMENTS), strict=True):
        (name, _, most), figures = games[0], [figure for _, figure, _ in games]
        over = most is not None and max(figures) > most
        print(row(name, *figures, f"{most}: {verdict(not over)}" if most else ""))
        missed |= over
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
