"""Expectimax with sampled chance nodes: a search that looks past the end of the tray without seeing the next.

python examples/tree_search.py --game fit --boards validation:10

It is handed a `Position`, which does not hold the board number that decides the real trays. Where a tray runs
out, `Position.dealt` draws some that might come, and their values are averaged.
"""

import argparse
from statistics import fmean

import numpy as np

from blockenv import Position
from blockenv.agents.afterstates import afterstates
from blockenv.evaluation import evaluate

COSTS = {"edges": 128, "filled": 32, "holes": 16, "square_scarcity": 60, "stuck": 100}
"""A linear evaluation function: what each feature of a position costs, in points."""
DEATH = -500.0
WIDTH, WIDTH_AFTER_A_DEAL = 2, 1


def decide(position: Position, width: int, seeds: list[int]) -> tuple[float, int | None]:
    """Search a decision node's `width` most promising moves. Return the best value and its action.

    `seeds` draw the trays of the chance nodes below. With none, the search stops where this tray ends.
    """
    moves = afterstates(position, features=[*COSTS])
    if not len(moves.actions):
        return DEATH, None
    estimates = moves.points - moves.features @ [*COSTS.values()]
    if not seeds and sum(map(bool, position.tray)) == 1:
        return estimates.max(), int(moves.actions[estimates.argmax()])
    values = {}
    for action in moves.actions[np.argsort(-estimates, kind="stable")[:width]].tolist():
        after, outcome = position.after(action)
        rest = decide(after, width, seeds)[0] if any(after.tray) else expect(after, seeds)
        values[action] = outcome.points + rest
    best = max(values, key=values.__getitem__)
    return values[best], best


def expect(position: Position, seeds: list[int]) -> float:
    """Return a chance node's value. All nodes share their seeds, so no board looks better only by luck."""
    return fmean(decide(position.dealt(seed), WIDTH_AFTER_A_DEAL, [])[0] for seed in seeds)


class TreeSearch:
    """An agent that draws `samples` trays at each chance node."""

    def __init__(self, samples: int = 2) -> None:
        self.samples = samples

    def act(self, position: Position) -> int | None:
        seeds = np.random.default_rng(position.bits).integers(2**63, size=self.samples).tolist()
        return decide(position, WIDTH, seeds)[1]


def main(command: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="fit")
    parser.add_argument("--boards", default="validation:10")
    parser.add_argument("--max-moves", type=int, default=200)
    parser.add_argument(
        "--samples", type=int, default=2, help="trays at each chance node; 0 for no such nodes"
    )
    arguments = parser.parse_args(command)
    agent = TreeSearch(arguments.samples)
    result = evaluate(agent, arguments.game, arguments.boards, max_moves=arguments.max_moves)
    print(f"{result.moves} moves, {result.deaths} deaths, mean score {result.mean:.1f}")


if __name__ == "__main__":
    main()
