"""Long games of a shipped hint: its moves per death, and a log of its risks for `benchmarks.hint_risk`.

Run it from the project's folder: python -m benchmarks.hint_survival fit
"""

import argparse
import itertools
import math
import sys
from pathlib import Path

import numpy as np

from benchmarks.markdown import row
from blockenv import Game
from blockenv.agents import HintAgent
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.agents.search.planner import EFFORTS, Planner
from blockenv.evaluation.statistics import moves_per_death

FIRST_BOARD = 2_000_000_000
"""Validation boards that neither training nor tuning has played."""
LOGS = Path("build/hint-risks")


def play(agent: HintAgent, game: Game, most_moves: int) -> list[float]:
    """Follow the hint to the game's end or the limit. Gives its risk for the board after each whole tray."""
    search, risks = Planner.from_checkpoint(agent.checkpoint, EFFORTS[agent.effort]), []
    while not game.over and game.moves < most_moves:
        if game.moves % 3 < 2:
            game.play(agent.act(game.position))
        else:  # The same move as `act` gives, with its rating, and without the cost of a whole advice.
            best = search.plans(game.position)[0]
            risks.append(math.exp(min(best["rating"], 0)))
            game.play(int(best["actions"][0]))
    return risks


def main() -> None:
    """Print the game's row of the survival table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--deaths", type=int, default=25, help="stop after so many deaths")
    parser.add_argument("--moves", type=int, default=3_000_000, help="or after so many moves")
    arguments = parser.parse_args()
    agent, log = HintAgent(shipped_checkpoint(arguments.game)), []
    moves = deaths = points = 0
    LOGS.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(FIRST_BOARD):
        game = Game(arguments.game, number)
        log.append(play(agent, game, arguments.moves - moves))
        moves, deaths, points = moves + game.moves, deaths + game.over, points + game.score
        print(f"{moves:,} moves, {deaths} deaths", end="\r", file=sys.stderr)
        if deaths >= arguments.deaths or moves >= arguments.moves:
            break
    np.savez(
        LOGS / arguments.game,
        risks=np.concatenate(log),
        trays=[len(risks) for risks in log],
        deaths=deaths,
        weights=agent.checkpoint.digest,
    )
    print(row(f"`{arguments.game}`", moves_per_death(moves, deaths), moves, deaths, points / moves))


if __name__ == "__main__":
    main()
