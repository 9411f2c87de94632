from dataclasses import replace

import numpy as np
import pytest

from blockenv import Position
from blockenv.agents import can_place_whole, hint
from blockenv.agents.afterstates import afterstates
from blockenv.agents.policy import PolicyAgent
from blockenv.agents.search.expectimax import MOST_CANDIDATES, TREE
from blockenv.agents.search.plan import decode_move
from blockenv.agents.search.planner import (
    EFFORTS,
    EXPECTIMAX_EFFORTS,
    UNORDERED_EFFORTS,
    Budget,
    Planner,
    as_records,
)
from blockenv.agents.search.top_k import WIDEST
from blockenv.agents.search.value import planned_streak
from blockenv.compiler.bitboard import from_words
from tests.agents.positions import (
    drawn,
    network_inputs,
    random_checkpoint,
    random_positions,
    run_network,
    whole_plans,
)
from tests.odd_rules import ODD_RULES

GAMES = {name: name for name in ("fit", "puzzle", "boxes", "combo")} | {"five": ODD_RULES["five"]}
UNLIMITED = Budget(*[WIDEST] * 3)
NARROWEST = Budget(1, 1, 1)


def crowded(game, count):
    """Positions with few enough plans to list them all in Python."""
    positions = random_positions(game, 500, least_filled=0.35)
    few = [each for each in positions if len(each.legal_moves()) <= 24]
    return [each for each in few if all(each.tray)][:count] + [each for each in few if not all(each.tray)][
        :count
    ]


def search_of(checkpoint, *budgets, thresholds=()):
    trained = replace(checkpoint.search, thresholds=thresholds)
    return Planner(checkpoint.rules, checkpoint.actor, trained, budgets)


def plans_of(planner, position, most=1):
    plans = planner.search(*as_records([position]), most)[0]
    return plans[plans["rating"] < np.inf]


def follow(position, plan):
    points = 0
    for slot, _, cell in map(decode_move, plan["moves"][: plan["length"]].tolist()):
        position, outcome = position.after((slot, *divmod(cell, position.rules.size)))
        points += outcome.points
    return position, points


def most_points(position):
    steps = (position.after(move) for move in position.legal_moves())
    return max((outcome.points + most_points(after) for after, outcome in steps), default=0)


def endings(position):
    """Each position that placing the whole tray can leave, with the points on the way."""
    if not any(position.tray):
        return {(position, 0)}
    steps = map(position.after, position.legal_moves())
    return {(end, outcome.points + points) for after, outcome in steps for end, points in endings(after)}


def ratings_by_hand(trained, start, ends):
    positions, points = zip(*ends, strict=True)
    features = network_inputs(start.rules, trained.risk, as_records(positions)[0])
    risk, promise, lapse = run_network(trained.risk, features).T
    lapsed = [end.streak < max(start.streak, 1) for end in positions]
    price, streak_price, value_unit = trained.costs
    costs = price * np.exp(risk.clip(max=0)) + streak_price * (np.exp(lapse.clip(max=0)) + lapsed)
    return costs - value_unit * promise - points


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_unlimited_search_equals_brute_force(game):
    checkpoint, with_three_pieces = random_checkpoint(game), 0
    search = search_of(checkpoint, UNLIMITED)
    for position in crowded(game, 12):
        rules, plans = position.rules, plans_of(search, position, WIDEST)
        streak = planned_streak(rules, position.streak)
        planned = Position(rules, position.board, position.tray, streak, position.grace)
        ends = endings(planned)
        assert {from_words(board) for board in plans["board"]} == {end.bits for end, _ in ends}
        if ends:
            with_three_pieces += all(position.tray)
            best = ratings_by_hand(checkpoint.search, planned, ends).min()
            assert plans[0]["rating"] == pytest.approx(best, abs=0.02)
            end, points = follow(position, plans[0])
            assert (end.bits, points) == (from_words(plans[0]["board"]), plans[0]["points"])
            assert end.tray == (None,) * 3
    assert with_three_pieces >= 3


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_whole_plan_is_found_exactly_when_there_is_one(game):
    checkpoint, outcomes = random_checkpoint(game), set()
    search = search_of(checkpoint, NARROWEST)
    for position in random_positions(game, 400, least_filled=0.35):
        outcomes.add(can_place_whole(position))
        assert bool(len(plans_of(search, position))) == can_place_whole(position)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "sweeps", [sweeps for efforts in (*EFFORTS.values(), UNORDERED_EFFORTS) for sweeps in efforts.values()]
)
def test_no_effort_is_wider_than_a_beam_can_be(sweeps):
    assert max(map(max, sweeps)) <= WIDEST


def test_a_lost_tray_gets_the_plan_that_scores_most():
    lost = 0
    for position in crowded("fit", 30):
        advice = hint(position, effort="quick")
        assert advice.whole == can_place_whole(position) == bool(whole_plans(position))
        if not advice.whole:
            lost, after, points = lost + 1, position, 0
            for move in advice.plan:
                after, outcome = after.after(move)
                points += outcome.points
            assert points == advice.points == most_points(position)
    assert lost >= 10


def test_the_search_widens_only_above_its_threshold():
    checkpoint = random_checkpoint("fit")
    position = drawn("fit", ["#..##..#", "##.###.#"], ["##/#.", "###", "##/##"])
    narrow, wide = (plans_of(search_of(checkpoint, each), position)[0] for each in (NARROWEST, UNLIMITED))
    assert wide["rating"] < narrow["rating"]
    for alarm, wanted in ((narrow["log_risk"], narrow), (narrow["log_risk"] - 0.01, wide)):
        assert (
            plans_of(search_of(checkpoint, NARROWEST, UNLIMITED, thresholds=[alarm]), position)[0] == wanted
        )


@pytest.mark.parametrize("effort", [each for table in EXPECTIMAX_EFFORTS.values() for each in table.values()])
def test_no_expectimax_outgrows_its_memory(effort):
    assert effort.candidates <= MOST_CANDIDATES
    assert effort.draws <= TREE["draws"].shape[0]
    assert effort.draws * effort.budget.finalists <= TREE["leaves"].shape[0]


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_policy_plays_the_move_that_its_actor_rates_highest(game):
    checkpoint = random_checkpoint(game)
    agent = PolicyAgent(checkpoint)
    for position in random_positions(game, 30):
        ratings = run_network(checkpoint.actor, afterstates(position).features)[:, 0]
        chosen = position.legal_moves().index(agent.act(position))
        assert ratings[chosen] == pytest.approx(ratings.max(), abs=1e-5)
