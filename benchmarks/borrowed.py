"""How well the hint plays under rules that no shipped network has seen.

Run it from the project's folder: python -m benchmarks.borrowed survival | points
The rules are the files in benchmarks/games, unless others are named.
"""

import argparse
import itertools
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from benchmarks.long_games import FIRST_BOARD, play
from benchmarks.markdown import heading, row, verdict
from blockenv.agents.checkpoint import Checkpoint, load_checkpoint
from blockenv.agents.transfer import checkpoint_for
from blockenv.evaluation import evaluate, measure_survival
from blockenv.rules import Rules, load_rules

GAMES = sorted((Path(__file__).parent / "games").glob("*.toml"))
SCORINGS: dict[str, dict[str, Any]] = {
    "no streak": {},
    "small line bonus": {"line_bonus": 2},
    "streak to 4": {"highest_streak": 4},
    "streak to 10, grace": {"highest_streak": 10, "streak_grace": 2},
    "endless streak, grace": {"highest_streak": 1_000_000, "streak_grace": 3},
}


def survival(checkpoints: Iterable[Checkpoint], moves: int) -> None:
    """Print the moves per death of each checkpoint's hint, beside `classic`'s."""
    print(heading("rules", "board", "pieces", "networks", "`classic`", "`hint`", "÷ `classic`"))
    for checkpoint in checkpoints:
        rules = checkpoint.rules
        classic = measure_survival("classic", rules, 10**6, first_board=FIRST_BOARD, deaths=200, jobs=1)
        lives = classic.moves_per_death, play(checkpoint, "safe", "normal", moves).moves_per_death
        about = f"{rules.size}×{rules.size}", len(rules.pieces), f"`{checkpoint.borrowed_from or 'its own'}`"
        print(row(f"`{rules.name}`", *about, *lives, round(lives[1].value / lives[0].value)), flush=True)


def made_up(count: int, seed: int) -> Iterator[Rules]:
    """Yield random bags, with each scoring in turn. The general networks were trained on those of seed 0."""
    from blockenv.training.general import made_up_games

    bags, scorings = made_up_games(np.random.default_rng(seed)), itertools.cycle(SCORINGS.items())
    for number, rules, (title, scoring) in zip(range(count), bags, scorings, strict=False):
        yield replace(rules, name=f"made-up-{number}", title=title, **scoring)


def points(games: Iterable[Rules], boards: int) -> bool:
    """Print both goals' mean scores. Return whether `points` is never behind by two standard errors."""
    print(heading("rules", "title", "board", "`safe`", "`points`", "ratio", "standard errors", "", words=2))
    numbers, leads = range(FIRST_BOARD, FIRST_BOARD + boards), []
    for rules in games:
        safe, for_points = (
            np.array(evaluate(name, rules, numbers, jobs=1).scores) for name in ("hint", "points")
        )
        leads.append(float(stats.ttest_rel(for_points, safe).statistic))
        figures = safe.mean(), for_points.mean(), for_points.mean() / safe.mean(), round(leads[-1], 1)
        about = f"`{rules.name}`", rules.title, f"{rules.size}×{rules.size}"
        print(row(*about, *figures, verdict(leads[-1] > -2)), flush=True)
    return min(leads) > -2


def main() -> int:
    """Run the measurement that the command line names. The exit status is 1 if a target is missed."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.borrowed", description=__doc__)
    commands = parser.add_subparsers(dest="name", required=True)
    lasting = commands.add_parser("survival", help=survival.__doc__)
    lasting.add_argument("--moves", type=int, default=60_000, help="the hint's moves under each set of rules")
    lasting.add_argument("--agent", action="append", help="a trained checkpoint to measure instead")
    scoring = commands.add_parser("points", help=points.__doc__)
    scoring.add_argument("--boards", type=int, default=16, help="the games of each goal, of 1,000 moves")
    for command in lasting, scoring:
        command.add_argument("--game", action="append", help="a rules file; repeat it for more")
        command.add_argument("--made-up", type=int, metavar="N", help="so many random rules instead")
        command.add_argument("--seed", type=int, default=2, help="decides those rules")
    given = parser.parse_args()
    games = made_up(given.made_up, given.seed) if given.made_up else map(load_rules, given.game or GAMES)
    if given.name == "survival":
        survival(
            map(load_checkpoint, given.agent) if given.agent else map(checkpoint_for, games), given.moves
        )
        return 0
    return int(not points(games, given.boards))


if __name__ == "__main__":
    sys.exit(main())
