import dataclasses

import pytest
from scipy import stats

from blockenv.evaluation import Result, compare, evaluate
from blockenv.evaluation.results import GameResult


def result(agent, scores, end="dead"):
    games = tuple(GameResult(number, score, 10, end) for number, score in enumerate(scores, 1))
    return Result(game="fit", agent=agent, par=9, max_moves=10, games=games, rules_hash="a")


def test_the_difference_holds_the_paired_t_interval_whatever_the_order_of_the_boards():
    first, second = evaluate("classic", "fit", range(1, 31)), evaluate("greedy", "fit", range(30, 0, -1))
    low, high = stats.ttest_rel(first.scores, second.scores[::-1]).confidence_interval()
    comparison = compare(first, second)
    assert comparison == compare(first, dataclasses.replace(second, games=second.games[::-1]))
    assert comparison.difference.value == pytest.approx(first.mean - second.mean)
    assert 0.8 * low < comparison.difference.low <= low and high <= comparison.difference.high < 1.2 * high
    assert comparison.differ and comparison.wins + comparison.ties + comparison.losses == 30


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([400, 900] * 10, "new is better than old: +350.0 points a board (95% interval +222.1 to +435.4)"),
        ([10, 20] * 10, "new is worse than old"),
        ([150, 400] * 10, "No clear difference between new and old"),
        ([120, 520] * 10, "No clear difference"),  # One early death would undo so small a lead.
        ([100, 500] * 10, "do not differ"),
        ([120, 520], "Too few boards to tell whether new and old differ: that takes 20 or more, not 2."),
        ([9000] * 19, "Too few boards"),
    ],
)
def test_it_says_in_words_whether_they_differ(scores, words):
    comparison = compare(result("new", scores), result("old", ([100, 500] * 10)[: len(scores)]))
    assert words in str(comparison) and comparison.differ == ("than" in words)


def test_it_warns_that_scores_say_nothing_of_survival_when_both_reach_the_cap():
    first = result("a", [5, 7] * 10, "cap")
    assert "not their survival" in str(compare(first, result("b", [1, 2] * 10, "cap")))
    assert "survival" not in str(compare(first, result("b", [1, 2] * 10)))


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


def seeds(*levels):
    return [result(f"seed {level}", [level - 5, level + 5] * 100) for level in levels]


def test_two_seeds_differ_as_policies_though_their_methods_do_not():
    ours, theirs = seeds(100, 140, 90), seeds(130, 95, 120)
    single, pooled = compare(ours[0], theirs[0]), compare(ours, theirs)
    assert single.differ and "compares two policies and not two methods" in str(single)
    assert not pooled.differ and "compares two methods, by 3 and 3 runs" in str(pooled)
    low, high = stats.ttest_ind([100, 140, 90], [130, 95, 120], equal_var=False).confidence_interval()
    assert pooled.difference == pytest.approx((-5, low, high), rel=0.01)
    assert compare(ours, seeds(300, 310, 330)).differ
    assert "3 runs of a method with the one policy seed 130" in str(compare(ours, theirs[0]))


def test_a_run_given_twice_counts_once():
    assert compare(seeds(100, 100, 100), seeds(130, 95)).runs == (1, 2)


def test_every_run_of_a_method_must_have_played_the_same_boards():
    with pytest.raises(ValueError, match="boards differ"):
        compare([*seeds(100), result("short", [1, 2])], seeds(130))
    with pytest.raises(ValueError, match="one or more"):
        compare([], seeds(130))
