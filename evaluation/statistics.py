"""Estimates with their 95% intervals. scipy takes a second to import, so each function imports it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2


class Estimate(NamedTuple):
    """A value and its 95% interval. An end that the data cannot bound is infinite."""

    value: float
    low: float = -math.inf
    high: float = math.inf

    def to_dict(self) -> dict[str, float | None]:
        """As JSON, which has null where we have infinity."""
        return {key: value if math.isfinite(value) else None for key, value in self._asdict().items()}


def count(successes: int, trials: int) -> Estimate:
    """How many of the trials succeed, with the exact interval of Clopper and Pearson."""
    from scipy import stats

    low, high = stats.binomtest(successes, trials).proportion_ci(CONFIDENCE, method="exact")
    return Estimate(successes, float(low) * trials, float(high) * trials)


def mean(values: Sequence[float]) -> Estimate:
    """The mean, with Student's t interval."""
    centre, size = float(np.mean(values)), len(values)
    if size < 2:
        return Estimate(centre)
    return _student(centre, float(np.std(values, ddof=1)) / math.sqrt(size), size - 1)


def mean_score(scores: Sequence[float]) -> Estimate:
    """As `mean`, but the low end allows for one more game, which scored nothing.

    A strong agent's rare deaths pull its mean down, and a sample that happens to hold none cannot show that.
    """
    value, low, high = mean(scores)
    return Estimate(value, min(low, mean([*scores, 0]).low), high)


def median(values: Sequence[float]) -> Estimate:
    """The median, between two order statistics that hold for any distribution. It takes six values."""
    from scipy import stats

    centre = float(np.median(values))
    low, high = stats.quantile_test(np.asarray(values, float)).confidence_interval(CONFIDENCE)
    return Estimate(centre) if math.isnan(low) else Estimate(centre, float(low), float(high))


def interquartile_mean(values: Sequence[float]) -> Estimate:
    """The mean of the middle half, with Yuen's interval: Student's t on the winsorized variance."""
    cut = len(values) // 4
    middle = np.sort(values)[cut : len(values) - cut]
    centre, kept = float(middle.mean()), len(middle)
    if kept < 2:
        return Estimate(centre)
    squares = float(np.clip(values, middle[0], middle[-1]).var()) * len(values)
    return _student(centre, math.sqrt(squares / (kept * (kept - 1))), kept - 1)


def moves_per_death(moves: int, deaths: int) -> Estimate:
    """All moves over all deaths, with the exact Poisson interval. With no death it is a lower bound."""
    if not deaths:
        return Estimate(math.inf, moves / -math.log(1 - CONFIDENCE))
    from scipy import special

    fewest, most = special.gammaincinv([deaths, deaths + 1], [_TAIL, 1 - _TAIL])
    return Estimate(moves / deaths, moves / float(most), moves / float(fewest))


def _student(centre: float, error: float, freedom: int) -> Estimate:
    from scipy import special

    reach = float(special.stdtrit(freedom, 1 - _TAIL)) * error
    return Estimate(centre, centre - reach, centre + reach)
