"""Estimates with their 95% intervals. scipy takes a second to import, so each function imports it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

CONFIDENCE = 0.95
FEWEST_GAMES = 20
"""Scores are skewed. With fewer games than this, an interval for their mean covers less than it claims."""
_TAIL = (1 - CONFIDENCE) / 2


class Estimate(NamedTuple):
    """A value and its 95% interval. An end that the data cannot bound is infinite."""

    value: float
    low: float = -math.inf
    high: float = math.inf

    def to_dict(self) -> dict[str, float | None]:
        """Return the estimate as JSON, with null for infinity."""
        return {key: value if math.isfinite(value) else None for key, value in self._asdict().items()}


def count(successes: int, trials: int) -> Estimate:
    """Return a count of successes, with Clopper and Pearson's exact binomial interval."""
    from scipy import stats

    low, high = stats.binomtest(successes, trials).proportion_ci(CONFIDENCE, method="exact")
    return Estimate(successes, float(low) * trials, float(high) * trials)


def mean(values: Sequence[float], lowest: float, highest: float) -> Estimate:
    """Return the mean, with Student's t interval widened for one more value of `lowest` or `highest`.

    A sample often holds none of a strong agent's rare deaths, or of a weak one's rare long games. The plain
    interval is then too narrow.
    """
    centre = float(np.mean(values))
    if len(values) < FEWEST_GAMES:
        return Estimate(centre)
    low, high = _student(values)
    return Estimate(
        centre, min(low, _student([*values, lowest])[0]), max(high, _student([*values, highest])[1])
    )


def mean_score(scores: Sequence[float]) -> Estimate:
    """Return the mean score. The interval allows for one more game that scores 0, or as much as the best."""
    return mean(scores, 0, max(scores))


def mean_difference(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """Return the mean of paired differences, allowing for one more pair of a best score and a 0."""
    return mean([ours - theirs for ours, theirs in zip(first, second, strict=True)], -max(second), max(first))


def median(values: Sequence[float]) -> Estimate:
    """Return the median. From six values up, two order statistics bound it for any distribution."""
    from scipy import stats

    centre = float(np.median(values))
    low, high = stats.quantile_test(np.asarray(values, float)).confidence_interval(CONFIDENCE)
    return Estimate(centre) if math.isnan(low) else Estimate(centre, float(low), float(high))


def interquartile_mean(values: Sequence[float]) -> Estimate:
    """Return the mean of the middle half. The interval shifts that half by 0.98 √n ranks each way."""
    from scipy import special

    ranked, cut = np.sort(values), len(values) // 4

    def middle(shift: int) -> float:
        return float(ranked[cut + shift : len(ranked) - cut + shift].mean())

    if len(values) < FEWEST_GAMES:
        return Estimate(middle(0))
    margin = math.ceil(special.ndtri(1 - _TAIL) * math.sqrt(len(values)) / 2)
    return Estimate(middle(0), middle(-margin), middle(margin))


def moves_per_death(moves: int, deaths: int) -> Estimate:
    """Return moves over deaths, with Garwood's exact Poisson interval; with no death, only a lower bound."""
    if not deaths:
        return Estimate(math.inf, moves / -math.log(1 - CONFIDENCE))
    from scipy import special

    fewest, most = special.gammaincinv([deaths, deaths + 1], [_TAIL, 1 - _TAIL])
    return Estimate(moves / deaths, moves / float(most), moves / float(fewest))


def _student(values: Sequence[float]) -> tuple[float, float]:
    from scipy import special

    centre, size = float(np.mean(values)), len(values)
    margin = float(special.stdtrit(size - 1, 1 - _TAIL) * np.std(values, ddof=1)) / math.sqrt(size)
    return centre - margin, centre + margin
