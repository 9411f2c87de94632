"""Long games of the hint: its moves per death, its points a move, and how true its risk is.

Run it from the project's folder: python -m benchmarks.hint_survival fit --goal safe
It keeps the games' log, which `benchmarks.hint_pictures` and `benchmarks.results` use too.
"""

import argparse
import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.long_games import Log, play
from benchmarks.markdown import heading, row
from blockenv.agents.checkpoint import Checkpoint, load_checkpoint, shipped_checkpoint
from blockenv.agents.transfer import with_goals
from blockenv.files import write_atomically

LOGS = Path("runs/long-games")
MOVES = {
    "safe": {"fit": 1_500_000, "puzzle": 1_200_000, "boxes": 1_200_000, "tenten": 600_000},
    "points": {"fit": 240_000, "puzzle": 240_000},
}
OTHER_MOVES = 120_000
COLUMNS = (
    "game",
    "goal",
    "moves per death",
    "points a move",
    "moves",
    "deaths",
    "expected",
    "outcome ÷ risk",
)


def risk_discount(checkpoint: Checkpoint) -> float:
    """What a death counts for in this checkpoint's risk, each tray later."""
    return float(checkpoint.training["settings"]["search"]["discount"])


def repriced(checkpoint: Checkpoint, factor: float) -> Checkpoint:
    """The checkpoint with each goal's price of a death multiplied."""
    goals = {
        goal: replace(each, costs=each.costs._replace(price=each.costs.price * factor))
        for goal, each in checkpoint.goals.items()
    }
    return with_goals(checkpoint, goals)


def kept_log(
    checkpoint: Checkpoint, goal: str, moves: int | None = None, price: float = 1.0, effort: str = "normal"
) -> Log:
    """Long games, played unless their log is in `LOGS`. The moves default to the manual's."""
    name = checkpoint.rules.name
    moves = moves or MOVES[goal].get(name, OTHER_MOVES)
    path = LOGS / f"{name} {goal} {price} {effort} {moves} {checkpoint.digest}.npz"
    if not path.exists():
        log, content = play(repriced(checkpoint, price), goal, effort, moves), io.BytesIO()
        np.savez(content, **log._asdict())
        LOGS.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content.getvalue())
    return Log(**np.load(path))


def main() -> None:
    """Print a row of the survival table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--goal", default="safe", choices=["safe", "points"])
    parser.add_argument("--effort", default="normal", choices=["quick", "normal", "deep"])
    parser.add_argument("--moves", type=int, help="by default, as many as the manual's table has")
    parser.add_argument("--price", type=float, default=1.0, help="multiplies the goal's price of a death")
    parser.add_argument("--agent", help="a checkpoint's path; by default the shipped one")
    given = parser.parse_args()
    checkpoint = load_checkpoint(given.agent, given.game) if given.agent else shipped_checkpoint(given.game)
    log = kept_log(checkpoint, given.goal, given.moves, given.price, given.effort)
    risks, outcomes = log.risks_and_outcomes(risk_discount(checkpoint))
    figures = (
        log.moves_per_death,
        f"{log.points.sum() / log.moves:,.2f}",
        log.moves,
        int(log.died.sum()),
    )
    checks = f"{log.loss.sum():.1f}", f"{outcomes.sum() / risks.sum():.2f}"
    print(heading(*COLUMNS, words=2), row(f"`{given.game}`", f"`{given.goal}`", *figures, *checks), sep="\n")


if __name__ == "__main__":
    main()
