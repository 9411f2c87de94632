"""The boards that the search stage learns on: a weighted sample of those that the hint meets.

A good player dies once in many thousand trays, so plain games would show almost no danger. Here risky
boards are copied and safe ones thinned out, as in a particle filter, and importance weights undo this. So the
sample still follows the hint's real games, and gives its death rate at little cost.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.planner import plan_length
from blockenv.compiler.bitboard import to_words
from blockenv.engine.records import STATE, Records
from blockenv.rules import Rules
from blockenv.training.settings import SearchSettings
from blockenv.training.value.rollouts import planned_states

_THRESHOLD_QUANTILES = (0.8, 0.97)
"""The shares of trays in real play that stay below each threshold of the search."""
_NEW_GAMES_SHARE, _NEW_GAMES_WEIGHT = 1 / 128, 1 / 500
"""Long games never see a first board, so some games start in every round."""


class Population(NamedTuple):
    """`STATE` records that await a tray, and their weights, which sum to 1. Rival boards weigh nothing."""

    states: Records
    weights: NDArray[np.float64]

    @classmethod
    def of_new_games(cls, rules: Rules, count: int) -> "Population":
        """The start of `count` games."""
        states = np.zeros(count, STATE)
        states["board"] = to_words(rules.start_bits)
        return cls(states, np.full(count, 1 / count))


class Generation(NamedTuple):
    """What came of dealing trays to a population. A row for each board, and a column for each tray.

    Attributes:
        best: the best plan, with length 0 if the tray could not be placed whole.
        rivals: a plan that lost to it, likewise.
        likelihood: the share of real play that each tray stands for.
    """

    rules: Rules
    best: Records
    rivals: Records
    likelihood: NDArray[np.float64]

    @property
    def points_per_tray(self) -> float:
        """What a tray of real play scores, if it is placed whole. It is a unit, so it is never 0."""
        alive = self._alive()
        points = np.average(self.best["points"][alive], weights=self.likelihood[alive]) if alive.any() else 0
        return max(float(points), 0.1)

    def thresholds(self) -> tuple[float, float]:
        """The logarithms of the risks above which the search should widen, once and again."""
        alive = self._alive()
        if not alive.any():
            return 0.0, 0.0
        risks, weights = self.best["risk"][alive], self.likelihood[alive]
        wide, wider = np.quantile(risks, _THRESHOLD_QUANTILES, weights=weights, method="inverted_cdf")
        return float(wide), float(wider)

    def next_population(
        self, count: int, rival_share: float, dangers: NDArray[Any], rng: np.random.Generator
    ) -> Population:
        """Resample the best plans' boards, in proportion to their likelihoods times `dangers`."""
        alive, new = self._alive(), Population.of_new_games(self.rules, math.ceil(count * _NEW_GAMES_SHARE))
        if not alive.any():
            return Population.of_new_games(self.rules, count)
        rivals = rng.permutation(self.rivals[self.rivals["length"] > 0])[: int(count * rival_share)]
        bias = dangers[alive].astype(np.float64)
        chosen = _systematic_resample(
            self.likelihood[alive] * bias, count - len(rivals) - len(new.states), rng
        )
        weights = (1 - _NEW_GAMES_WEIGHT) / bias[chosen] / (1 / bias[chosen]).sum()
        ends = planned_states(self.rules, np.concatenate([self.best[alive][chosen], rivals]))
        return Population(
            np.concatenate([ends, new.states]),
            np.concatenate([weights, np.zeros(len(rivals)), new.weights * _NEW_GAMES_WEIGHT]),
        )

    def _alive(self) -> Any:
        return (self.best["length"] > 0) & (self.likelihood > 0)


def sample_trays(
    rules: Rules, harmful: NDArray[Any], settings: SearchSettings, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return trays of ids that favour harmful pieces, and for each the importance weight that undoes this.

    Args:
        harmful: for each board, the proposal distribution over the pieces.
    """
    shape, plain_share = (len(harmful), settings.trays), settings.plain_share
    chances, harmful = np.divide(rules.weights, sum(rules.weights)), harmful.astype(np.float64)[:, None]
    running = np.where(rng.random((*shape, 1)) < plain_share, chances, harmful).cumsum(axis=-1)
    trays = (running[:, :, None, :-1] <= rng.random((*shape, plan_length(rules), 1))).sum(axis=-1)
    bias = np.take_along_axis(harmful / chances, trays, axis=-1).prod(axis=-1)
    return trays, 1 / (plain_share + (1 - plain_share) * bias)


def _systematic_resample(
    priorities: NDArray[np.float64], count: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Return indices in proportion to their priorities. Evenly spaced draws repeat as few as can be."""
    running = np.cumsum(priorities)
    draws: NDArray[np.float64] = (np.arange(count) + rng.random()) / count * running[-1]
    return np.searchsorted(running, draws).clip(max=len(running) - 1)
