"""The boards that the search stage learns on: a weighted sample of those that the hint meets.

A good player dies once in many thousand trays, so plain games would show almost no danger. Here risky
boards are copied and safe ones thinned out, and each carries a weight that undoes this. The weighted sample
still follows the hint's real games, which gives its death rate and the spread of its risks at little cost.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.engine.records import Records
from blockenv.training.runs.search_settings import SearchSettings
from blockenv.training.search.boards import Boards

_CALM_SHARES = (0.8, 0.97)
"""The shares of trays in real play that stay below each alarm."""


class Population(NamedTuple):
    """Boards that await a tray, and their weights, which sum to 1. Rival boards weigh nothing."""

    boards: Boards
    weights: NDArray[np.float64]

    @classmethod
    def of_empty_boards(cls, count: int) -> "Population":
        """The start of `count` games."""
        return cls(np.zeros((count, 2), np.uint64), np.full(count, 1 / count))


class Generation(NamedTuple):
    """What came of dealing trays to a population. A row for each board, and a column for each tray.

    Attributes:
        best: the best plan, with length 0 if the tray could not be placed whole.
        rivals: a plan that lost to it, likewise.
        likelihood: the share of real play that each tray stands for.
    """

    best: Records
    rivals: Records
    likelihood: NDArray[np.float64]

    @property
    def death_rate(self) -> float:
        """The chance that a tray of real play is lost."""
        return float(self.likelihood[self.best["length"] == 0].sum() / self.likelihood.sum())

    def alarms(self) -> tuple[float, float]:
        """The ratings above which the search should widen, once and again."""
        alive = self._alive()
        if not alive.any():
            return 0.0, 0.0
        ratings, weights = self.best["rating"][alive], self.likelihood[alive]
        wide, wider = np.quantile(ratings, _CALM_SHARES, weights=weights, method="inverted_cdf")
        return float(wide), float(wider)

    def next_population(
        self, settings: SearchSettings, danger_bias: float, rng: np.random.Generator
    ) -> Population:
        """Resample the plans' boards, leaning toward those with a high rating by `danger_bias`."""
        alive = self._alive()
        if not alive.any():
            return Population.of_empty_boards(settings.boards)
        rivals = self.rivals["board"][self.rivals["length"] > 0]
        rivals = rng.permutation(rivals)[: int(settings.boards * settings.rival_share)]
        plans = self.best[alive]
        lean = np.exp(danger_bias * np.clip(plans["rating"].astype(np.float64), -30, 0))
        chosen = _spread_sample(self.likelihood[alive] * lean, settings.boards - len(rivals), rng)
        weights = np.concatenate([1 / lean[chosen], np.zeros(len(rivals))])
        return Population(np.concatenate([plans["board"][chosen], rivals]), weights / weights.sum())

    def _alive(self) -> Any:
        return (self.best["length"] > 0) & (self.likelihood > 0)


def leaning_trays(
    chances: NDArray[np.float64], harmful: NDArray[Any], settings: SearchSettings, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Trays of ids that lean toward harmful pieces, and for each the weight that undoes the lean.

    Args:
        chances: each piece's share of the bag.
        harmful: for each board, each piece's share of the trays that lean.
    """
    shape, plain_share = (len(harmful), settings.trays), settings.plain_share
    harmful = harmful.astype(np.float64)[:, None]
    running = np.where(rng.random((*shape, 1)) < plain_share, chances, harmful).cumsum(axis=-1)
    trays = (running[:, :, None, :-1] <= rng.random((*shape, 3, 1))).sum(axis=-1)
    lean = np.take_along_axis(harmful / chances, trays, axis=-1).prod(axis=-1)
    return trays, 1 / (plain_share + (1 - plain_share) * lean)


def _spread_sample(priorities: NDArray[np.float64], count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Indices in proportion to their priorities. Evenly spaced tickets repeat as few of them as can be."""
    running = np.cumsum(priorities)
    tickets: NDArray[np.float64] = (np.arange(count) + rng.random()) / count * running[-1]
    return np.searchsorted(running, tickets).clip(max=len(running) - 1)
