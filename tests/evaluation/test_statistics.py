"""Each interval, against a published value and against simulated games whose true figures are known."""

import math

import numpy as np
import pytest
from scipy import stats

from blockenv.evaluation import statistics

BOARDS, CAP, TRIALS = 200, 1000, 2000


def simulate(moves_per_death, shape, seed=0):
    """The moves and scores of games that may die at any move, at about 11 points a move."""
    chance = np.random.default_rng(seed)
    lives = chance.geometric(1 / moves_per_death, shape)
    moves = np.minimum(lives, CAP)
    return moves, lives <= CAP, np.round(11 * moves + 7 * np.sqrt(moves) * chance.normal(size=shape))


def coverage(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


@pytest.mark.parametrize("moves_per_death", [130, 5000, 20_000, 100_000])
@pytest.mark.parametrize(
    ("method", "truth", "trials"),
    [
        (statistics.mean_score, np.mean, TRIALS),
        (statistics.median, np.median, TRIALS // 4),
        (statistics.interquartile_mean, lambda scores: stats.trim_mean(scores, 0.25), TRIALS),
    ],
    ids=["mean", "median", "interquartile"],
)
def test_an_interval_for_scores_holds_the_truth_95_times_in_100(method, truth, trials, moves_per_death):
    population = simulate(moves_per_death, 10**6, seed=1)[2]
    samples = simulate(moves_per_death, (trials, BOARDS))[2]
    most = 1 if method is statistics.mean_score and moves_per_death > 1000 else 0.98
    assert 0.93 <= coverage(map(method, samples), truth(population)) <= most


def test_the_interval_of_a_paired_difference_holds_the_truth_95_times_in_100():
    def leads(shape):
        return simulate(400, shape, seed=2)[2] - simulate(130, shape, seed=3)[2]

    assert 0.93 <= coverage(map(statistics.mean, leads((TRIALS, BOARDS))), leads(10**6).mean()) <= 0.975


def test_the_interval_for_boards_at_par_never_covers_less_than_95_percent():
    counts = np.arange(BOARDS + 1)
    _, low, high = np.array([statistics.count(count, BOARDS) for count in counts.tolist()]).T
    for share in np.linspace(0.001, 0.999, 100):
        held = (low <= share * BOARDS) & (share * BOARDS <= high)
        assert stats.binom.pmf(counts, BOARDS, share)[held].sum() >= 0.95


@pytest.mark.parametrize("truth", [130, 5000, 100_000, 1_000_000])
def test_the_interval_for_moves_per_death_holds_whether_all_games_die_or_hardly_any(truth):
    moves, died, _ = simulate(truth, (TRIALS, BOARDS))
    assert coverage(map(statistics.moves_per_death, moves.sum(1), died.sum(1)), truth) >= 0.94


def test_intervals_equal_textbook_values():
    assert statistics.count(5, 20) == pytest.approx((5, 20 * 0.0866, 20 * 0.4910), rel=1e-3)
    assert statistics.moves_per_death(1000, 10) == pytest.approx((100, 1000 / 18.39, 1000 / 4.795), rel=1e-3)
    assert statistics.mean([1, 2, 3, 4, 5]) == pytest.approx((3, 1.0368, 4.9632), rel=1e-3)
    assert statistics.median(range(1, 101)) == (50.5, 40, 61)
    assert statistics.interquartile_mean([0, 1, 2, 3, 4, 5, 6, 1000]).value == 3.5


def test_with_no_death_moves_per_death_is_a_lower_bound_by_the_rule_of_three():
    value, low, high = statistics.moves_per_death(3000, 0)
    assert (value, high) == (math.inf, math.inf) and low == pytest.approx(1000, rel=0.01)


@pytest.mark.parametrize("method", [statistics.mean_score, statistics.median, statistics.interquartile_mean])
def test_one_score_has_no_interval(method):
    assert method([7]).to_dict() == {"value": 7, "low": None, "high": None}
