"""How long `hint` takes on one core, with its whole answer, in the hint's own games.

Run it from the project's folder, on a quiet machine: python -m benchmarks.hint_time
With --against PYTHON it also times the blockenv that another interpreter has, by turns with this one.
"""

import argparse
import json
import subprocess
import sys
import tempfile

import numpy as np
from numpy.typing import NDArray

from benchmarks.markdown import heading, row

ROUNDS, TRAYS = 16, 150  # Many short turns, since a shared core changes speed from second to second.
_PROGRAM = """
import json, sys, time
from blockenv import Game
from blockenv.agents import hint

name, number, trays, goal = json.loads(sys.argv[1])
game, seconds = Game(name, number), []
hint(game, **goal)  # Loads the compiled code and the weights.
for _ in range(3 * trays):
    started = time.process_time()
    advice = hint(game, **goal)
    seconds.append(time.process_time() - started)
    game.play(advice.move)
    if game.over:
        game = Game(name, game.board_number + 1)
print(json.dumps(seconds))
"""


def hint_milliseconds(python: str, game: str, turn: int, **goal: str) -> NDArray[np.float64]:
    """The CPU time of each hint in `TRAYS` trays. In this folder, its code would hide the install's."""
    arguments = json.dumps([game, 2_200_000_000 + 1000 * turn, TRAYS, goal])
    output = subprocess.check_output([python, "-c", _PROGRAM, arguments], cwd=tempfile.gettempdir())
    return np.array(json.loads(output), np.float64) * 1000


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["fit", "puzzle"])
    parser.add_argument("--against", metavar="PYTHON", help="the absolute path of another install's Python")
    parser.add_argument("--deep", action="store_true", help="also time `safe` at that effort")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help=f"each has {TRAYS} trays")
    given = parser.parse_args()
    players = {goal: (sys.executable, {"goal": goal}) for goal in ("safe", "points")}
    players |= {"deep": (sys.executable, {"effort": "deep"})} if given.deep else {}
    if given.against:
        players |= {f"other {name}": (given.against, goal) for name, (_, goal) in players.items()}
    spread = "median", "99th percentile"
    columns = [f"{which}, {each}" for which in ("any hint", "a tray's first") for each in spread]
    print(heading("game", "milliseconds", "a tray's three hints", *columns, "÷ the other install", words=2))
    for game in given.games:
        rounds = [
            [hint_milliseconds(python, game, turn, **goal) for python, goal in players.values()]
            for turn in range(given.rounds)
        ]
        times = dict(zip(players, np.concatenate(rounds, axis=1), strict=True))
        for name, each in times.items():
            ratio = f"{each.mean() / times[f'other {name}'].mean():.2f}" if f"other {name}" in times else ""
            figures = 3 * each.mean(), *np.quantile(each, [0.5, 0.99]), *np.quantile(each[::3], [0.5, 0.99])
            print(row(f"`{game}`", f"`{name}`", *figures, ratio))


if __name__ == "__main__":
    main()
