"""Each interval, against a published value and against simulated games whose true figures are known."""

import functools
import math

import numpy as np
import pytest
from scipy import special, stats

from blockenv.evaluation import statistics
from blockenv.evaluation.statistics import FEWEST_GAMES

BOARDS, CAP, TRIALS = 200, 1000, 1000


def simulate(moves_per_death, shape, seed=0):
    """The moves and scores of games that may die at any move, at about 11 points a move."""
    chance = np.random.default_rng(seed)
    lives = chance.geometric(1 / moves_per_death, shape)
    moves = np.minimum(lives, CAP)
    return moves, lives <= CAP, np.round(11 * moves + 7 * np.sqrt(moves) * chance.normal(size=shape))


def noise(trials):
    """How far a simulated coverage of 95% may fall short by chance."""
    return 2 * math.sqrt(0.95 * 0.05 / trials)


def coverage(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


@functools.cache
def population(moves_per_death):
    return simulate(moves_per_death, 10**6, seed=1)[2]


@pytest.mark.parametrize("boards", [FEWEST_GAMES, 50, BOARDS])
@pytest.mark.parametrize("moves_per_death", [130, 2000, 5000, 100_000])
@pytest.mark.parametrize(
    ("method", "truth", "trials"),
    [
        (statistics.mean_score, np.mean, TRIALS),
        (statistics.median, np.median, TRIALS // 4),
        (statistics.interquartile_mean, lambda scores: stats.trim_mean(scores, 0.25), TRIALS),
    ],
    ids=["mean", "median", "interquartile"],
)
def test_an_interval_for_scores_holds_the_truth_95_times_in_100(
    method, truth, trials, moves_per_death, boards
):
    samples = simulate(moves_per_death, (trials, boards))[2].tolist()
    assert coverage(map(method, samples), truth(population(moves_per_death))) >= 0.95 - noise(trials)


@pytest.mark.parametrize("boards", [FEWEST_GAMES, 50, BOARDS])
@pytest.mark.parametrize("lives", [(400, 130), (130, 14), (20_000, 100_000)], ids=str)
def test_the_interval_of_a_paired_difference_holds_the_truth_95_times_in_100(lives, boards):
    first, second = (simulate(each, (TRIALS, boards), seed=each)[2].tolist() for each in lives)
    truth = population(lives[0]).mean() - population(lives[1]).mean()
    assert coverage(map(statistics.mean_difference, first, second), truth) >= 0.95 - noise(TRIALS)


@pytest.mark.parametrize("method", [statistics.mean_score, statistics.interquartile_mean])
def test_an_interval_on_200_boards_is_not_much_wider_than_its_figure_varies(method):
    value, low, high = np.array([*map(method, simulate(130, (TRIALS, BOARDS))[2].tolist())]).T
    assert np.mean(high - low) < 1.25 * 2 * 1.96 * value.std()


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
    assert statistics.mean(range(1, 21), 10, 11) == pytest.approx((10.5, 7.731, 13.269), rel=1e-3)
    assert statistics.median(range(1, 101)) == (50.5, 40, 61)
    assert statistics.interquartile_mean([0, 1, 2, 3, 4, 5, 6, 1000]).value == 3.5


def test_with_no_death_moves_per_death_is_a_lower_bound_by_the_rule_of_three():
    value, low, high = statistics.moves_per_death(3000, 0)
    assert (value, high) == (math.inf, math.inf) and low == pytest.approx(1000, rel=0.01)


@pytest.mark.parametrize("boards", [1, 2, 5, 10, FEWEST_GAMES - 1])
@pytest.mark.parametrize("method", [statistics.mean_score, statistics.interquartile_mean])
def test_a_mean_of_too_few_scores_has_no_interval(method, boards):
    assert method([7] * boards).to_dict() == {"value": 7, "low": None, "high": None}


def simulate_runs(chance, boards, moves_per_death, skills):
    """Game lengths of shape (runs, boards). Half of a game's luck is its board's, which all runs share."""
    luck = (boards + chance.normal(size=(len(skills), len(boards)))) / math.sqrt(2)
    return -moves_per_death * skills[:, np.newaxis] * np.log(special.ndtr(luck))


def skills(chance, spread, runs):
    """What training did for each run: log-normal, with a mean of 1."""
    return chance.lognormal(-(spread**2) / 2, spread, runs)


@pytest.mark.parametrize(
    ("runs", "spread", "least"),
    [
        (2, 0.2, 0.95),
        (3, 0.2, 0.95),
        (5, 0.2, 0.95),
        (10, 0, 0.95),
        (3, 0.5, 0.91),
    ],  # The last is very skewed.
)
def test_intervals_over_runs_cover_the_luck_of_training_and_of_the_boards(runs, spread, least):
    chance, trials, held = np.random.default_rng(0), 400, []
    lives = np.array([100, 130, 300])
    typical = stats.trim_mean(np.outer(lives, skills(chance, spread, 10**5)), 0.25, axis=None)
    for _ in range(trials):
        boards, own = chance.normal(size=100), skills(chance, spread, runs)
        games = np.stack([simulate_runs(chance, boards, life, own) for life in lives], axis=1)
        ours = games[:, 0]
        twin = simulate_runs(chance, boards, 100, skills(chance, spread, runs))
        steadier = simulate_runs(chance, boards, 130, skills(chance, spread / 3, runs))
        found = [
            (statistics.mean_of_runs(ours), 100),
            (statistics.difference_of_runs(ours, twin), 0),
            (statistics.difference_of_runs(ours, steadier), -30),
            (statistics.moves_per_death_of_runs(ours.sum(axis=1), [len(boards)] * runs), 100),
            (statistics.interquartile_mean_of_games(games), typical),
            (statistics.chance_of_improvement(games[:, :1], twin[:, np.newaxis]), 0.5),
        ]
        held.append([each.low <= truth <= each.high for each, truth in found])
    assert np.mean(held, axis=0).min() >= least - noise(trials)


def test_the_interval_between_methods_is_not_much_wider_than_their_difference_varies():
    chance, found = np.random.default_rng(0), []
    for _ in range(300):
        boards = chance.normal(size=BOARDS)
        sides = (simulate_runs(chance, boards, 100, skills(chance, 0.2, 5)) for _ in range(2))
        found.append(statistics.difference_of_runs(*sides))
    value, low, high = np.array(found).T
    assert np.mean(high - low) < 1.35 * 2 * 1.96 * value.std()


def test_the_aggregates_over_games_are_the_trimmed_mean_and_mann_and_whitneys_statistic():
    first, second = (np.random.default_rng(runs).integers(4, size=(runs, 3, 2)) for runs in (5, 4))
    ours, theirs = first.mean(axis=2), second.mean(axis=2)
    trimmed = stats.trim_mean(ours, 0.25, axis=None)
    assert statistics.interquartile_mean_of_games(first).value == pytest.approx(trimmed)
    wins = stats.mannwhitneyu(ours, theirs).statistic
    assert statistics.chance_of_improvement(first, second).value == pytest.approx(wins.mean() / 20)
    assert statistics.chance_of_improvement(first + 9, second)[1:] == pytest.approx((0.5101, 1), abs=1e-4)
