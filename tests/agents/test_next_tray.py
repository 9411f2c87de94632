"""Expectimax over the next tray."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from blockenv import Position, Rules, load_rules
from blockenv.agents import HintAgent, load
from blockenv.agents.advice import ADVISE, answer_all
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.agents.search.planner import EFFORTS, Budget, Expectimax, Planner, as_records
from blockenv.agents.search.value import GOALS
from blockenv.agents.transfer import checkpoint_for
from blockenv.engine.records import STATE
from tests.agents.positions import random_checkpoint, random_positions

SMALL = Rules.from_dict(
    {"size": 6, "pieces": ["##", "####", "#/#/#/#", {"picture": "###/###/###", "weight": 2}]}
)


def ends(planner, positions):
    return answer_all(planner, *as_records(positions), ADVISE)["end"]


def true_cost(planner, price, plan):
    """The plan's rating if the next tray is averaged over exactly."""
    ids = np.array([*product(range(len(SMALL.pieces)), repeat=3)])
    states = np.full(len(ids), plan[list(STATE.names)].astype(STATE))
    ratings = planner.search(states, SMALL.bag.take(ids), 1)["rating"][:, 0]
    weights = np.take(SMALL.weights, ids).prod(axis=1)
    return np.average(np.where(ratings < np.inf, ratings, price), weights=weights) - plan["points"]


@pytest.mark.parametrize("goal", GOALS)
def test_it_finds_nearly_all_that_trying_every_next_tray_finds(goal):
    checkpoint = random_checkpoint(SMALL)
    trained = checkpoint.goals[goal]
    trained = replace(trained, thresholds=(-50.0, -49.0))
    expectimax = Expectimax(0, 8, 64, Budget(8, 16, 16))
    planner = Planner(SMALL, checkpoint.actor, trained, EFFORTS[goal]["normal"], goal, True, expectimax)
    positions = [
        Position(SMALL, each.board, ["##"]) for each in random_positions(SMALL, 60, least_filled=0.2)
    ]
    positions = [each for each in positions if len(each.legal_moves()) >= 8]
    costs = []
    for plans, end in zip(planner.search(*as_records(positions), 8), ends(planner, positions), strict=True):
        true = np.array([true_cost(planner, trained.costs.price, plan) for plan in plans])
        costs.append((true[0], true[(plans["board"] == end["board"]).all(axis=1)].min(), true.min()))
    by_network, chosen, best = np.mean(costs, axis=0)
    assert by_network - best > 20
    assert chosen - best < 0.2 * (by_network - best)


@pytest.mark.parametrize("goal", GOALS)
def test_deep_often_overrules_its_risk_network_on_crowded_boards(goal):
    checkpoint = shipped_checkpoint("blast")
    deep = HintAgent(checkpoint, "deep", goal=goal).planner
    plain = Planner(checkpoint.rules, checkpoint.actor, checkpoint.goals[goal], EFFORTS[goal]["deep"])
    positions = random_positions("blast", 60)
    assert 3 < (ends(deep, positions) != ends(plain, positions)).sum() < 40


def test_an_untrained_hint_looks_past_the_tray_too():
    checkpoint = checkpoint_for(replace(load_rules("blast"), size=7))
    deep = HintAgent(checkpoint, "deep").planner
    plain = Planner(checkpoint.rules, checkpoint.actor, checkpoint.search, EFFORTS["safe"]["deep"])
    positions = random_positions(checkpoint.rules, 60)
    assert checkpoint.borrowed_from and (ends(deep, positions) != ends(plain, positions)).sum() > 3


def test_what_one_agent_remembers_never_sways_another_or_itself():
    agents = [load("hint", "blast", effort=effort) for effort in ("normal", "deep")]
    agents.append(HintAgent(agents[0].checkpoint, goal="points"))
    positions = random_positions("blast", 30, least_filled=0.3)
    apart = [agent.advise_all(positions) for agent in agents]
    by_turns = [[agent.advise(position) for agent in agents] for position in positions[::-1]]
    assert [list(each) for each in zip(*by_turns[::-1], strict=True)] == apart
    assert apart[0] != apart[1]


def test_a_deep_plan_is_what_following_deep_plays():
    agent = load("hint", "blast", effort="deep")
    for advice in agent.advise_all(random_positions("blast", 25, least_filled=0.25)):
        position, fresh = advice.position, HintAgent(agent.checkpoint, "deep")
        for move in advice.plan:
            assert fresh.act(position) == move
            position = position.after(move)[0]
