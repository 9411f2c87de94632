"""What each part of the hint adds: moves per death and time, from `classic` up to the deepest search.

Run it from the project's folder: python -m benchmarks.hint_parts fit
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.markdown import heading, row
from blockenv.agents import Agent, HintAgent, load
from blockenv.agents.afterstates import feature_names
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.agents.search.features.views import View
from blockenv.agents.search.network import Network
from blockenv.evaluation import measure_survival

FIRST_BOARD = 2_100_000_000
ENOUGH_DEATHS = 200


def classics_formula(game: str) -> Network:
    """`points − 3·holes − 2·runs`, less a constant: each run has two ends, at an edge or a bare wall."""
    weights = {"points": 64, "holes": -3, "edges": -16, "on_walls": 8}
    row = [weights.get(name, 0) for name in feature_names(game)]
    return Network(View.MOVE, ((np.array([row], np.float32), np.zeros(1, np.float32)),))


def agents(game: str) -> dict[str, Agent]:
    """The rows of the table."""
    before_risk = replace(shipped_checkpoint(game), search=None)
    return {
        "`classic`": load("classic", game),
        "`ppo` alone": load("ppo", game),
        "search by `classic`'s formula": HintAgent(replace(before_risk, actor=classics_formula(game))),
        "search by the PPO actor": HintAgent(before_risk),
        **{f"`hint`, {effort}": load("hint", game, effort=effort) for effort in ("quick", "normal", "deep")},
    }


def main() -> None:
    """Print the table for one game."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--minutes", type=float, default=5, help="the most that one row plays")
    parser.add_argument("--only", default="", help="play only the rows whose name has this in it")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    print(heading("agent", "moves per death", "deaths", "points per move", "ms per tray"))
    for name, agent in agents(arguments.game).items():
        if arguments.only in name:
            limits = {"deaths": ENOUGH_DEATHS, "minutes": arguments.minutes, "jobs": arguments.jobs}
            count = measure_survival(agent, arguments.game, 10**9, first_board=FIRST_BOARD, **limits)
            figures = (
                count.moves_per_death,
                count.deaths,
                count.points_per_move,
                1000 * count.seconds_per_tray,
            )
            print(row(name, *figures), flush=True)


if __name__ == "__main__":
    main()
