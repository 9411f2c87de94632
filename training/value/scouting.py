"""Lessons for the scout: positions with pieces left, and what the best plan from each comes to."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.arrays import Features, move_features
from blockenv.agents.search.value import RISK, STREAK_RISK, VALUE, Costs
from blockenv.engine.records import NO_PIECE, Records
from blockenv.training.inputs import features_for
from blockenv.training.value.dealing import Player, lapsed, planned_states


class Lessons(NamedTuple):
    """A row of features for each position, and a row of the three outputs that the scout should give."""

    features: Features
    outputs: NDArray[np.float32]


def scout_lessons(
    player: Player,
    states: Records,
    trays: NDArray[np.int64],
    scout: Callable[[Features], NDArray[np.float32]],
    rng: np.random.Generator,
) -> Lessons:
    """Play two moves of each tray of ids, and take a lesson from the position after each.

    The moves lean toward those that `scout` likes, so that what it overrates gets corrected.
    """
    assert player.trained
    rules, stakes, parts = player.rules, player.trained.stakes, []
    for _ in range(2):
        moves, features = move_features(rules, features_for("scout", rules), states, rules.bag.take(trays))
        chosen = _choose(moves["game"], _ratings(stakes, scout(features), moves["points"]), rng)
        moves, trays = moves[chosen], trays[moves["game"][chosen]]
        trays[np.arange(len(moves)), moves["action"] // rules.size**2] = NO_PIECE
        states = planned_states(rules, moves["state"])
        never_widen = np.full(len(states), 1e9, np.float32)
        plans = player.best_plans(states, rules.bag.take(trays), never_widen, 1)[:, 0]
        outputs = np.zeros((len(plans), 3), np.float32)
        outputs[:, RISK] = plans["risk"].clip(max=0)
        outputs[:, VALUE] = plans["promise"] + plans["points"] / stakes.promise_price
        outputs[:, STREAK_RISK] = np.where(lapsed(rules, states, plans), 0, plans["lapse"].clip(max=0))
        parts.append(Lessons(features[chosen], outputs))  # A lost tray's plan is all zeros, so its risk is 1.
    return Lessons(*map(np.concatenate, zip(*parts, strict=True)))


def _ratings(stakes: Costs, outputs: NDArray[np.float32], points: NDArray[np.int64]) -> NDArray[np.float64]:
    hazards = np.exp(outputs[:, ::2].clip(max=0))
    costs = hazards @ [stakes.price, stakes.lapse_price][: hazards.shape[1]]
    return np.asarray(costs - outputs[:, VALUE] * stakes.promise_price - points)


def _choose(
    games: NDArray[np.int64], ratings: NDArray[np.float64], rng: np.random.Generator
) -> NDArray[np.intp]:
    """One row of each game. The logarithm of its rank is uniform."""
    _, starts, counts = np.unique(games, return_index=True, return_counts=True)
    ranks = ((counts + 1) ** rng.random(len(counts))).astype(np.intp) - 1
    return np.asarray(np.lexsort((ratings, games))[starts + ranks])
