import dataclasses

import pytest
from scipy import stats

from blockenv.evaluation import GameResult, Result, compare, evaluate


def result(agent, scores, end="dead"):
    games = tuple(GameResult(number, score, 10, end) for number, score in enumerate(scores, 1))
    return Result(game="fit", agent=agent, par=9, max_moves=10, games=games, rules_hash="a")


def test_the_difference_is_the_paired_t_interval_whatever_the_order_of_the_boards():
    first, second = evaluate("classic", "fit", range(1, 31)), evaluate("greedy", "fit", range(30, 0, -1))
    expected = stats.ttest_rel(first.scores, second.scores[::-1]).confidence_interval()
    comparison = compare(first, second)
    assert comparison.difference == pytest.approx((first.mean - second.mean, *expected))
    assert comparison.differ and comparison.wins + comparison.ties + comparison.losses == 30


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([110, 511, 912], "new is better than old: +11.0 points a board (95% interval +8.5 to +13.5)"),
        ([90, 489, 888], "new is worse than old"),
        ([150, 400, 990], "No clear difference between new and old"),
        ([100, 500, 900], "do not differ"),
        ([110], "One board cannot tell"),
    ],
)
def test_it_says_in_words_whether_they_differ(scores, words):
    assert words in str(compare(result("new", scores), result("old", [100, 500, 900][: len(scores)])))


def test_it_warns_that_scores_say_nothing_of_survival_when_both_reach_the_cap():
    assert "not their survival" in str(compare(result("a", [5, 7], "cap"), result("b", [1, 2], "cap")))
    assert "survival" not in str(compare(result("a", [5, 7], "cap"), result("b", [1, 2])))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rules_hash": "b"}, "rules differ"),
        ({"max_moves": 11}, "caps differ"),
        ({"games": result("", [1]).games}, r"boards differ \(boards 1-2 and board 1\)"),
        ({"games": ()}, "no finished game"),
    ],
)
def test_results_of_different_tasks_are_refused(change, cause):
    first = result("a", [1, 2])
    with pytest.raises(ValueError, match=cause):
        compare(first, dataclasses.replace(first, **change))
