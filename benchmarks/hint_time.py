"""How long `hint` takes on one core, with its whole answer, in the hint's own games.

Run it from the project's folder, on a quiet machine: python -m benchmarks.hint_time
"""

import time

import numpy as np

from benchmarks.markdown import heading, row
from blockenv import Game
from blockenv.agents import hint

GAMES = ("fit", "puzzle", "blast", "boxes", "tenten")
FIRST_BOARD = 2_200_000_000
TRAYS = 2000


def hint_seconds(name: str) -> list[float]:
    """The time of each hint in `TRAYS` trays."""
    game, seconds = Game(name, FIRST_BOARD), []
    hint(game)  # Loads the compiled code and the weights.
    for _ in range(3 * TRAYS):
        started = time.perf_counter()
        advice = hint(game)
        seconds.append(time.perf_counter() - started)
        assert advice is not None
        game.play(advice.move)
        if game.over:
            game = Game(name, game.board_number + 1)
    return seconds


def main() -> None:
    """Print the table."""
    print(heading("game", "a tray's three hints, mean ms", "one hint, 99th percentile", "slowest"))
    for name in GAMES:
        times = 1000 * np.array(hint_seconds(name))
        print(row(f"`{name}`", 3 * times.mean(), np.quantile(times, 0.99), times.max()))


if __name__ == "__main__":
    main()
