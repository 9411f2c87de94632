"""Estimates with their 95% intervals. scipy takes a second to import, so each function imports it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
FEWEST_GAMES = 20
"""Scores are skewed. With fewer games than this, an interval for their mean covers less than it claims."""
_TAIL = (1 - CONFIDENCE) / 2


class Estimate(NamedTuple):
    """A value and its 95% interval. An end that the data cannot bound is infinite."""

    value: float
    low: float = -math.inf
    high: float = math.inf

    @property
    def excludes_zero(self) -> bool:
        """Whether the interval lies wholly on one side of 0."""
        return not self.low <= 0 <= self.high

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


def moves_per_death(moves: float, deaths: int) -> Estimate:
    """Return moves over deaths, with Garwood's exact Poisson interval; with no death, only a lower bound."""
    if not deaths:
        return Estimate(math.inf, moves / -math.log(1 - CONFIDENCE))
    from scipy import special

    fewest, most = special.gammaincinv([deaths, deaths + 1], [_TAIL, 1 - _TAIL])
    return Estimate(moves / deaths, moves / float(most), moves / float(fewest))


def over_runs(on_boards: Estimate, *sides: Sequence[float]) -> Estimate:
    """Widen an interval that covers the luck of the boards, so that it covers the luck of training too.

    Each side holds the figure of each of one method's runs. Their margin is Student's, or for two sides
    Welch's, and the margins are added in squares. The noise of single games is in both, so where runs
    barely differ the interval is wider than it need be.
    """
    from scipy import special

    variances = [(float(np.var(side, ddof=1)) / len(side), len(side) - 1) for side in sides if len(side) > 1]
    if not (total := sum(variance for variance, _ in variances)):
        return on_boards
    freedom = 1 / sum((variance / total) ** 2 / own for variance, own in variances)
    margin, (value, low, high) = float(special.stdtrit(freedom, 1 - _TAIL)) * math.sqrt(total), on_boards
    return Estimate(value, value - math.hypot(value - low, margin), value + math.hypot(high - value, margin))


def average(runs: Sequence[Estimate]) -> Estimate:
    """Return the mean of one figure over runs. They share their boards, so that margin does not shrink."""
    return over_runs(Estimate(*np.mean(runs, axis=0).tolist()), [run.value for run in runs])


def mean_of_runs(scores: NDArray[Any]) -> Estimate:
    """Return the mean of an array of shape `(runs, boards)`."""
    return over_runs(mean_score(scores.mean(axis=0).tolist()), scores.mean(axis=1).tolist())


def difference_of_runs(first: NDArray[Any], second: NDArray[Any]) -> Estimate:
    """Return the difference in mean between two arrays of shape `(runs, boards)`, paired by board."""
    on_boards = mean_difference(first.mean(axis=0).tolist(), second.mean(axis=0).tolist())
    return over_runs(on_boards, first.mean(axis=1).tolist(), second.mean(axis=1).tolist())


def moves_per_death_of_runs(moves: Sequence[int], deaths: Sequence[int]) -> Estimate:
    """Return all runs' moves over all their deaths. The runs' margin is that of the ratio's logarithm.

    The runs share their boards, so the boards' margin is that of one average run.
    """
    each = math.ceil(np.mean(deaths))
    if len(moves) == 1 or not each or not sum(moves):
        return moves_per_death(float(np.mean(moves)), each)
    value = sum(moves) / sum(deaths)
    on_boards = Estimate(*np.log(moves_per_death(value * each, each)).tolist())
    influence = np.divide(moves, np.mean(moves)) - np.divide(deaths, np.mean(deaths))
    _, low, high = over_runs(on_boards, influence.tolist())
    return Estimate(value, math.exp(low), math.exp(high))


def interquartile_mean_of_games(scores: NDArray[Any]) -> Estimate:
    """Return the mean of the middle half of the runs' means, from scores of shape `(runs, games, boards)`.

    The runs in one row may be one policy that plays every game, so each row counts as a single draw.
    """
    from scipy import stats

    means = scores.mean(axis=2)
    cut = means.size // 4
    middle = np.argsort(means, axis=None)[cut : means.size - cut]
    on_boards = mean_score(scores.reshape(means.size, -1)[middle].mean(axis=0).tolist())
    return over_runs(on_boards, stats.trim_mean(means, 0.25, axis=1).tolist())


def chance_of_improvement(first: NDArray[Any], second: NDArray[Any]) -> Estimate:
    """Return how often a run of `first` has a higher mean in a game than a run of `second`. A tie is half.

    Both have shape `(runs, games, boards)`. The chance varies at most as a share of so many trials as the
    smaller side has runs, so it gets Wilson's interval for those. A side with one run is a fixed policy.
    """
    from scipy import special

    leads = first.mean(axis=2)[:, np.newaxis] - second.mean(axis=2)
    chance = float(np.mean(np.sign(leads) + 1) / 2)
    if not (trials := min((len(side) for side in (first, second) if len(side) > 1), default=0)):
        return Estimate(chance)
    spread = float(special.ndtri(1 - _TAIL)) ** 2 / trials
    margin = math.sqrt(spread * chance * (1 - chance) + spread**2 / 4)
    low, high = ((chance + spread / 2 + sign * margin) / (1 + spread) for sign in (-1, 1))
    return Estimate(chance, max(low, 0), min(high, 1))


def _student(values: Sequence[float]) -> tuple[float, float]:
    from scipy import special

    centre, size = float(np.mean(values)), len(values)
    margin = float(special.stdtrit(size - 1, 1 - _TAIL) * np.std(values, ddof=1)) / math.sqrt(size)
    return centre - margin, centre + margin
