import numpy as np
import pytest

from blockenv.agents import can_place_whole
from blockenv.agents.afterstates import afterstates
from blockenv.agents.policy import PolicyAgent
from blockenv.agents.search.exhaustive import richest_partial_plan
from blockenv.agents.search.planner import EFFORTS, EVERY_PLACE, Budget, Planner, planner_networks
from blockenv.agents.search.ranking import WIDEST
from blockenv.compiler.bitboard import from_words, to_words
from blockenv.training.search.boards import board_features
from tests.agents.positions import drawn, random_checkpoint, random_positions, run_network, whole_plans
from tests.odd_rules import ODD_RULES

GAMES = {name: name for name in ("fit", "puzzle", "boxes")} | {"five": ODD_RULES["five"]}
UNLIMITED = Budget(*[WIDEST] * 5)
NARROWEST = Budget(1, 1, 1, 1, 1)


def crowded(game, count):
    """Positions with few enough plans to list them all in Python."""
    positions = random_positions(game, 500, least_filled=0.35)
    few = [each for each in positions if len(each.legal_moves()) <= 24]
    return [each for each in few if all(each.tray)][:count] + [each for each in few if not all(each.tray)][
        :count
    ]


def search_of(checkpoint, *budgets, alarms=()):
    return Planner(checkpoint.rules, planner_networks(checkpoint), budgets, alarms)


def follow(position, plan):
    points = 0
    for action in plan["actions"][: plan["length"]].tolist():
        position, outcome = position.after(action)
        points += outcome.points
    return position, points


def most_points(position):
    steps = (position.after(move) for move in position.legal_moves())
    return max((outcome.points + most_points(after) for after, outcome in steps), default=0)


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_unlimited_search_equals_brute_force(game):
    checkpoint, with_three_pieces = random_checkpoint(game), 0
    search = search_of(checkpoint, UNLIMITED)
    for position in crowded(game, 15):
        ends, plans = whole_plans(position), search.plans(position, WIDEST)
        assert sorted(from_words(board) for board in plans["board"]) == sorted(ends)
        if ends:
            with_three_pieces += all(position.tray)
            boards = np.array([to_words(bits) for bits in ends], np.uint64)
            ratings = run_network(checkpoint.search.risk, board_features(position.rules, boards))
            assert plans["rating"] == pytest.approx(np.sort(ratings), abs=1e-4)
            end, points = follow(position, plans[0])
            assert (end.bits, points, end.tray) == (
                from_words(plans[0]["board"]),
                plans[0]["points"],
                (None,) * 3,
            )
    assert with_three_pieces >= 3


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_whole_plan_is_found_exactly_when_there_is_one(game):
    checkpoint, outcomes = random_checkpoint(game), set()
    search = search_of(checkpoint, NARROWEST, Budget(EVERY_PLACE, EVERY_PLACE, 1, 1, 1), alarms=[np.inf])
    for position in random_positions(game, 400, least_filled=0.35):
        outcomes.add(can_place_whole(position))
        assert bool(len(search.plans(position))) == can_place_whole(position)
    assert outcomes == {True, False}


@pytest.mark.parametrize("effort", EFFORTS)
def test_every_effort_ends_in_a_sweep_that_keeps_every_first_move(effort):
    last = EFFORTS[effort][-1]
    assert min(last.first_shortlist, last.first_beam) >= EVERY_PLACE >= 11 * 11
    assert max(map(max, EFFORTS[effort])) <= WIDEST


def test_a_lost_tray_gets_the_plan_that_scores_most():
    lost = 0
    for position in crowded("fit", 30):
        plan = richest_partial_plan(position)
        assert (plan is None) == bool(whole_plans(position))
        if plan is not None:
            lost, after, points = lost + 1, position, 0
            for move in plan:
                after, outcome = after.after(move)
                points += outcome.points
            assert points == most_points(position)
    assert lost >= 10


def test_the_search_widens_only_above_its_alarm():
    checkpoint = random_checkpoint("fit")
    position = drawn("fit", ["#..##..#", "##.###.#"], ["##/#.", "###", "##/##"])
    narrow, wide = (
        search_of(checkpoint, each).plans(position)[0]["rating"] for each in (NARROWEST, UNLIMITED)
    )
    assert wide < narrow
    for alarm, wanted in ((narrow, narrow), (narrow - 0.01, wide)):
        assert (
            search_of(checkpoint, NARROWEST, UNLIMITED, alarms=[alarm]).plans(position)[0]["rating"] == wanted
        )


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_policy_plays_the_move_that_its_actor_rates_highest(game):
    checkpoint = random_checkpoint(game)
    agent = PolicyAgent(checkpoint)
    for position in random_positions(game, 30):
        ratings = run_network(checkpoint.actor, afterstates(position).features)
        chosen = position.legal_moves().index(agent.act(position))
        assert ratings[chosen] == pytest.approx(ratings.max(), abs=1e-5)
