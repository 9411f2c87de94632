"""Rollouts: planning the trays that are dealt to boards. This runs on the workers, which need no torch."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.arrays import Features, move_features
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.search.network import Network
from blockenv.agents.search.plan import PLAN
from blockenv.agents.search.planner import Budget, Planner, SearchNetworks
from blockenv.agents.search.value import RISK, STREAK_RISK, VALUE, Costs, has_long_streaks, planned_streak
from blockenv.engine.records import NO_PIECE, STATE, Records
from blockenv.rules import Rules

PLANS_KEPT = 16
NEVER_WIDEN = np.float32(1e9)
"""A log risk that no plan exceeds."""
_SWEEPS = {
    "safe": (Budget(4, 6, 8), Budget(10, 16, 24), Budget(32, 32, 32)),
    "points": (Budget(6, 8, 16), Budget(12, 16, 24), Budget(32, 32, 32)),
}
_MARGINS = (-math.inf, 1.5, 3.5)
"""Each sweep is spent on the trays whose best plan so far exceeds the board's own log risk by so much."""
_BOARDS_IN_A_TASK = 256


class Player(NamedTuple):
    """All that plans a goal's trays. It travels to a cluster's workers."""

    rules: Rules
    goal: str
    actor: Network
    trained: SearchNetworks | None

    def best_plans(
        self, states: Records, trays: Records, log_risks: NDArray[np.float32], most: int
    ) -> Records:
        """Search narrowly, and again more widely where the result is bad enough to sway a board's mean."""
        plans = np.zeros((len(states), most), PLAN)
        plans["rating"], best = np.inf, plans[:, 0]
        for margin, budget in zip(_MARGINS, _SWEEPS[self.goal], strict=True):
            todo = (
                (best["length"] == 0)
                | (best["log_risk"] > log_risks + margin)
                | loses_streak(self.rules, states, best)
            )
            planner = Planner(self.rules, self.actor, self.trained, [budget])
            found = planner.search(states[todo], trays[todo], most)
            plans[todo] = np.where(found["rating"][:, :1] <= plans["rating"][todo, :1], found, plans[todo])
        return plans


class Deals(NamedTuple):
    """Boards and the trays dealt to them. Every array has a row for each board.

    Attributes:
        states: `STATE` records, with planned streaks.
        log_risks: the logarithm of the board's own risk.
        trays: for each tray, its ids. With a refill, a tray here is as many pieces as a plan has.
        runner_up_ranks: for each tray, the rank of the runner-up plan to keep, from 1 to `PLANS_KEPT - 1`.
            It is random, so that the networks learn on close and on distant runner-ups.
    """

    states: Records
    log_risks: NDArray[np.float32]
    trays: NDArray[np.int64]
    runner_up_ranks: NDArray[np.int64]


class Played(NamedTuple):
    """What came of some `Deals`.

    Attributes:
        best: for each board and tray the best `PLAN`, with length 0 if the tray cannot be placed whole.
        runner_ups: a plan that lost to it, likewise.
        death_chance: for each board, the chance that the game deals it a tray that cannot be placed whole.
        fit_chance: the chance that a tray drawn from the bag, with no re-deals, can be placed whole.
    """

    best: Records
    runner_ups: Records
    death_chance: NDArray[np.float64]
    fit_chance: NDArray[np.float64]


def play_deals(player: Player, deals: Deals, executor: Executor, rng: np.random.Generator) -> Played:
    """Plan every tray. The result does not depend on the executor."""
    cuts = range(_BOARDS_IN_A_TASK, len(deals.states), _BOARDS_IN_A_TASK)
    tasks = map(Deals, *(np.split(each, cuts) for each in deals))
    parts = executor.map(_play, repeat(player), tasks, rng.spawn(len(cuts) + 1))
    return Played(*map(np.concatenate, zip(*parts, strict=True)))


def planned_states(rules: Rules, ends: Records) -> Records:
    """Return the `STATE` of some plans or states, with the streaks that the planner would start from."""
    states = ends[list(STATE.names or ())].astype(STATE)
    streaks, where = np.unique(states["streak"], return_inverse=True)
    states["streak"] = np.array([planned_streak(rules, each) for each in streaks.tolist()], np.int32)[where]
    return states


def loses_streak(rules: Rules, states: Records, plans: Records) -> NDArray[np.bool_]:
    """Return whether each plan from a planned state loses a long streak, or ends without one."""
    return np.asarray((plans["streak"] < np.maximum(states["streak"], 1)) & has_long_streaks(rules))


def _play(player: Player, deals: Deals, rng: np.random.Generator) -> Played:
    shape = deals.runner_up_ranks.shape
    states, log_risks = deals.states.repeat(shape[1]), deals.log_risks.repeat(shape[1])
    plans = player.best_plans(
        states, player.rules.bag.take(deals.trays.reshape(len(states), -1)), log_risks, PLANS_KEPT
    )
    runner_ups = plans[np.arange(len(plans)), deals.runner_up_ranks.ravel()]
    chances = loss_chances(player.rules, deals.states["board"], rng)
    return Played(
        plans[:, 0].reshape(shape).copy(), runner_ups.reshape(shape), chances.dealt, 1 - chances.drawn
    )


class Examples(NamedTuple):
    """Training examples for move ordering: each position's features, and its three target outputs."""

    features: Features
    outputs: NDArray[np.float32]


def ordering_examples(
    player: Player,
    states: Records,
    trays: NDArray[np.int64],
    inputs: tuple[str, ...],
    rate: Callable[[Features], NDArray[np.float32]],
    rng: np.random.Generator,
) -> Examples:
    """Play all but the last move of each tray of ids, and label each position with its best plan's outputs.

    `rate` is the move-ordering network, on these `inputs`. The moves that it likes are played more often, so
    that what it overrates gets corrected.
    """
    assert player.trained
    rules, costs, parts = player.rules, player.trained.costs, []
    for _ in range(max(trays.shape[1] - 1, 1)):
        moves, features = move_features(rules, inputs, states, rules.bag.take(trays))
        chosen = _choose(moves["game"], _ratings(costs, rate(features), moves["points"]), rng)
        moves, trays = moves[chosen], trays[moves["game"][chosen]]
        slots = [move.slot for move in rules.actions.moves[moves["action"]]]
        coming = np.pad(trays[:, rules.tray_size :], ((0, 0), (0, 1)), constant_values=NO_PIECE)
        trays[np.arange(len(moves)), slots], trays[:, rules.tray_size :] = coming[:, 0], coming[:, 1:]
        states = planned_states(rules, moves["state"])
        plans = player.best_plans(states, rules.bag.take(trays), np.full(len(states), NEVER_WIDEN), 1)[:, 0]
        outputs = np.zeros((len(plans), 3), np.float32)
        outputs[:, RISK] = plans["log_risk"].clip(max=0)
        outputs[:, VALUE] = plans["value"] + plans["points"] / costs.value_unit
        outputs[:, STREAK_RISK] = np.where(
            loses_streak(rules, states, plans), 0, plans["streak_risk"].clip(max=0)
        )
        parts.append(Examples(features[chosen], outputs))  # A lost tray's plan is all zeros: its risk is 1.
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _ratings(costs: Costs, outputs: NDArray[np.float32], points: NDArray[np.int64]) -> NDArray[np.float64]:
    risks = np.exp(outputs[:, ::2].clip(max=0))
    cost = risks @ [costs.price, costs.streak_price][: risks.shape[1]]
    return np.asarray(cost - outputs[:, VALUE] * costs.value_unit - points)


def _choose(
    games: NDArray[np.int64], ratings: NDArray[np.float64], rng: np.random.Generator
) -> NDArray[np.intp]:
    """Return one row of each game. The logarithm of its rank is uniform."""
    _, starts, counts = np.unique(games, return_index=True, return_counts=True)
    ranks = ((counts + 1) ** rng.random(len(counts))).astype(np.intp) - 1
    return np.asarray(np.lexsort((ratings, games))[starts + ranks])
