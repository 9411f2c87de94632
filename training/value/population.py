"""The boards that the search stage learns on: a weighted sample of those that the hint meets.

A good player dies once in many thousand trays, so plain games would show almost no danger. Here risky
boards are copied and safe ones thinned out, as in a particle filter, and importance weights undo this. So the
sample still follows the hint's real games, and gives its death rate at little cost.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.planner import WIDENING_QUANTILES, plan_length
from blockenv.compiler.bitboard import to_words
from blockenv.engine.records import STATE, Records
from blockenv.rules import Rules
from blockenv.training.settings import SearchSettings
from blockenv.training.value.rollouts import planned_states

_NEW_GAMES_SHARE, _NEW_GAMES_WEIGHT = 1 / 128, 1 / 500
"""Long games never see a first board, so some games start in every round."""


class Population(NamedTuple):
    """`STATE` records that await a tray, and their weights, which sum to 1. A runner-up weighs nothing."""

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
        runner_ups: a plan that lost to it, likewise.
        likelihood: the share of real play that each tray stands for.
    """

    rules: Rules
    best: Records
    runner_ups: Records
    likelihood: NDArray[np.float64]

    @property
    def points_per_tray(self) -> float:
        """What a tray of real play scores, if it is placed whole. Others divide by it, so it is never 0."""
        survived = self._survived()
        points, weights = self.best["points"][survived], self.likelihood[survived]
        return max(float(np.average(points, weights=weights)) if survived.any() else 0, 0.1)

    def thresholds(self) -> tuple[float, float]:
        """The logarithms of the risks above which the search should widen, once and again."""
        survived = self._survived()
        if not survived.any():
            return 0.0, 0.0
        risks, weights = self.best["log_risk"][survived], self.likelihood[survived]
        wide, wider = np.quantile(risks, WIDENING_QUANTILES, weights=weights, method="inverted_cdf")
        return float(wide), float(wider)

    def next_population(
        self, count: int, runner_up_share: float, priorities: NDArray[Any], rng: np.random.Generator
    ) -> Population:
        """Resample the best plans' boards, in proportion to their likelihoods times `priorities`.

        The search must also rate boards that it then turns down, so some runner-ups' boards are kept too.
        """
        survived = self._survived()
        new = Population.of_new_games(self.rules, math.ceil(count * _NEW_GAMES_SHARE))
        if not survived.any():
            return Population.of_new_games(self.rules, count)
        whole = self.runner_ups[self.runner_ups["length"] > 0]
        runner_ups = rng.permutation(whole)[: int(count * runner_up_share)]
        priority = priorities[survived].astype(np.float64)
        chosen = systematic_resample(
            self.likelihood[survived] * priority, count - len(runner_ups) - len(new.states), rng
        )
        weights = (1 - _NEW_GAMES_WEIGHT) / priority[chosen] / (1 / priority[chosen]).sum()
        ends = planned_states(self.rules, np.concatenate([self.best[survived][chosen], runner_ups]))
        return Population(
            np.concatenate([ends, new.states]),
            np.concatenate([weights, np.zeros(len(runner_ups)), new.weights * _NEW_GAMES_WEIGHT]),
        )

    def _survived(self) -> Any:
        return (self.best["length"] > 0) & (self.likelihood > 0)


def sample_trays(
    rules: Rules, piece_danger: NDArray[Any], settings: SearchSettings, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return trays of ids that favour dangerous pieces, and the importance weights that undo this.

    Args:
        piece_danger: for each board, the proposal distribution over the pieces.
    """
    shape, plain_share = (len(piece_danger), settings.trays), settings.plain_share
    chances = np.divide(rules.weights, sum(rules.weights))
    piece_danger = piece_danger.astype(np.float64)[:, None]
    cumulative = np.where(rng.random((*shape, 1)) < plain_share, chances, piece_danger).cumsum(axis=-1)
    trays = (cumulative[:, :, None, :-1] <= rng.random((*shape, plan_length(rules), 1))).sum(axis=-1)
    likelihood_ratio = np.take_along_axis(piece_danger / chances, trays, axis=-1).prod(axis=-1)
    return trays, 1 / (plain_share + (1 - plain_share) * likelihood_ratio)


def systematic_resample(
    priorities: NDArray[np.float64], count: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Return indices in proportion to their priorities. Evenly spaced draws repeat as few as can be."""
    cumulative = np.cumsum(priorities)
    draws: NDArray[np.float64] = (np.arange(count) + rng.random()) / count * cumulative[-1]
    return np.searchsorted(cumulative, draws).clip(max=len(cumulative) - 1)
