"""`casual:N`: a stand-in for a human player, at ten levels of skill. It was fitted to no real players."""

import hashlib

import numpy as np

from blockenv.agents.afterstates import afterstates
from blockenv.agents.baselines import Baseline
from blockenv.engine.actions import NO_ACTION
from blockenv.position import Position
from blockenv.rules import RulesSource

COSTS = {
    "filled": 1,
    "edges": 2,
    "rest_stuck": 10,
    "rest_filled": 4,
    "rest_edges": 6,
    "rest_largest_scarcity": 3,
}
"""What each of `feature_names` adds to a move's cost. None of them depends on the scoring."""
TEMPERATURES = (40, 9, 4.4, 2.8, 2, 1.55, 1.22, 0.97, 0.76, 0.55)
"""For each level of skill. They are spaced so that each level clearly outlasts the one before."""
CASUAL_NAMES = tuple(f"casual:{skill}" for skill in range(len(TEMPERATURES)))


class Casual(Baseline):
    """Rates the position after each legal move, and samples a move from the softmax of the ratings.

    A hash of the seed and the position gives the random numbers.
    """

    def __init__(self, rules: RulesSource, seed: int = 0, skill: int = 0) -> None:
        super().__init__(rules, seed)
        self.name, self._temperature = CASUAL_NAMES[skill], TEMPERATURES[skill]

    def _action(self, position: Position) -> int:
        after = afterstates(position, tuple(COSTS))
        if not len(after.actions):
            return NO_ACTION
        seen = f"{self.seed} {position.bits} {' '.join(map(str, position.tray))}"
        draws = np.frombuffer(hashlib.shake_128(seen.encode()).digest(4 * len(after.actions)), "<u4")
        gumbel = -np.log(-np.log((draws + 0.5) / 2**32))
        costs = after.features @ np.array([*COSTS.values()], np.float64)
        return int(after.actions[(self._temperature * gumbel - costs).argmax()])
