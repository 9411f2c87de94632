"""Endless games of the hint: its moves per death, its points a move, and how true its risk is.

Run it from the project's folder: python -m benchmarks.hint_survival fit --goal safe
It keeps what it measures, which `benchmarks.hint_pictures` uses too.
"""

import argparse
import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.long_games import mean_of, play
from benchmarks.markdown import heading, row
from benchmarks.splitting import Means, split
from blockenv.agents.checkpoint import Checkpoint, load_checkpoint, shipped_checkpoint
from blockenv.agents.hint_agent import HintAgent
from blockenv.agents.search.value import has_long_streaks
from blockenv.agents.transfer import with_goals
from blockenv.files import write_atomically

KEPT = Path("runs/splitting")
TRAYS = {"safe": 36_000, "points": 12_000}
_INTERVAL = "{:.2f} ({:.2f}–{:.2f})"


def repriced(checkpoint: Checkpoint, factor: float) -> Checkpoint:
    """The checkpoint with each goal's price of a death multiplied."""
    goals = {
        goal: replace(each, costs=each.costs._replace(price=each.costs.price * factor))
        for goal, each in checkpoint.goals.items()
    }
    return with_goals(checkpoint, goals)


def kept_means(
    checkpoint: Checkpoint, goal: str, trays: int | None = None, price: float = 1.0, effort: str = "normal"
) -> Means:
    """Measure by splitting, unless the result is in `KEPT`."""
    trays = trays or TRAYS[goal]
    path = KEPT / f"{checkpoint.rules.name} {goal} {price} {effort} {trays} {checkpoint.digest}.npz"
    if not path.exists():
        agent, content = HintAgent(repriced(checkpoint, price), effort, goal=goal), io.BytesIO()
        discount = checkpoint.training["settings"]["search"]["discount"]
        np.savez(content, **split(agent, discount, trays)._asdict())
        KEPT.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content.getvalue())
    return Means(**np.load(path))


def main() -> None:
    """Print a row of the survival table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--goal", default="safe", choices=["safe", "points"])
    parser.add_argument("--effort", default="normal", choices=["quick", "normal", "deep"])
    parser.add_argument("--trays", type=int, help="how many the hint plays")
    parser.add_argument("--moves", type=int, help="play so many in plain games instead, and count the deaths")
    parser.add_argument("--price", type=float, default=1.0, help="multiplies the goal's price of a death")
    parser.add_argument("--agent", help="a checkpoint's path; by default the shipped one")
    given = parser.parse_args()
    checkpoint = load_checkpoint(given.agent, given.game) if given.agent else shipped_checkpoint(given.game)
    names = (f"`{name}`" for name in (given.game, given.goal, given.effort))
    columns = "game", "goal", "effort", "moves per death", "points a move"
    if given.moves:
        log = play(repriced(checkpoint, given.price), given.goal, given.effort, given.moves)
        print(heading(*columns, "moves", "deaths", words=3))
        points = f"{log.points.sum() / log.moves:,.2f}"
        print(row(*names, log.moves_per_death, points, log.moves, int(log.died.sum())))
    else:
        means = kept_means(checkpoint, given.goal, given.trays, given.price, given.effort)
        # A long streak takes more trays to grow than a population plays.
        points = "" if has_long_streaks(checkpoint.rules) else _INTERVAL.format(*mean_of(means.points / 3))
        print(heading(*columns, "outcome ÷ risk", words=3))
        print(row(*names, means.moves_per_death, points, _INTERVAL.format(*means.outcome_over_risk)))


if __name__ == "__main__":
    main()
