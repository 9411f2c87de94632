"""The compiled work of the search stage: planning the trays that are dealt to boards."""

import math
from concurrent.futures import Executor
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.block import STATE
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import ALL_PLACEMENTS, Budget, Planner, SearchNetworks
from blockenv.agents.search.top_k import PLAN
from blockenv.agents.search.value import has_long_streaks, planned_streak
from blockenv.engine.records import Records
from blockenv.rules import Rules

PLANS_KEPT = 16
_LAST_SWEEP = Budget(ALL_PLACEMENTS, ALL_PLACEMENTS, 48, 32, 32)
_SWEEPS = {
    "safe": (Budget(16, 5, 16, 7, 16), Budget(24, 16, 32, 20, 16), _LAST_SWEEP),
    "points": (Budget(16, 10, 16, 12, 16), Budget(24, 16, 32, 20, 16), _LAST_SWEEP),
}
_EXCESSES = (-math.inf, 1.5, 3.5)
"""Each sweep is spent on the trays whose best plan so far exceeds the board's own log risk by so much."""
_BOARDS_IN_A_TASK = 256


class Player(NamedTuple):
    """All that plans a goal's trays. It travels to a cluster's workers."""

    rules: Rules
    goal: str
    actor: Network
    trained: SearchNetworks | None

    def best_plans(
        self, states: Records, trays: Records, expected: NDArray[np.float32], most: int
    ) -> Records:
        """Search narrowly, and again more widely where the result is bad enough to sway a board's mean."""
        plans = np.zeros((len(states), most), PLAN)
        plans["rating"], best = np.inf, plans[:, 0]
        for excess, budget in zip(_EXCESSES, _SWEEPS[self.goal], strict=True):
            todo = (
                (best["length"] == 0) | (best["risk"] > expected + excess) | lapsed(self.rules, states, best)
            )
            planner = Planner(self.rules, self.actor, self.trained, [budget])
            found = planner.search(states[todo], trays[todo], most)
            plans[todo] = np.where(found["rating"][:, :1] <= plans["rating"][todo, :1], found, plans[todo])
        return plans


class Deals(NamedTuple):
    """Boards and the trays dealt to them. Every array has a row for each board.

    Attributes:
        states: `STATE` records, with planned streaks.
        expected: the logarithm of the board's own risk.
        trays: for each tray, three ids.
        rival_ranks: for each tray, which of its lesser plans to keep, from 1 to `PLANS_KEPT - 1`.
    """

    states: Records
    expected: NDArray[np.float32]
    trays: NDArray[np.int64]
    rival_ranks: NDArray[np.int64]


class Played(NamedTuple):
    """What came of some `Deals`.

    Attributes:
        best: for each board and tray the best `PLAN`, with length 0 if the tray cannot be placed whole.
        rivals: a plan that lost to it, likewise.
        loss: for each board, the chance that the game deals it a lost tray.
        placed: the chance that three plain draws from the bag can be placed.
    """

    best: Records
    rivals: Records
    loss: NDArray[np.float64]
    placed: NDArray[np.float64]


def play_deals(player: Player, deals: Deals, executor: Executor, rng: np.random.Generator) -> Played:
    """Plan every tray. The result does not depend on the executor."""
    cuts = range(_BOARDS_IN_A_TASK, len(deals.states), _BOARDS_IN_A_TASK)
    tasks = map(Deals, *(np.split(each, cuts) for each in deals))
    parts = executor.map(_play, repeat(player), tasks, rng.spawn(len(cuts) + 1))
    return Played(*map(np.concatenate, zip(*parts, strict=True)))


def planned_states(rules: Rules, ends: Records) -> Records:
    """The `STATE` of some plans or states, with the streaks that the planner would start from."""
    states = ends[list(STATE.names or ())].astype(STATE)
    streaks, where = np.unique(states["streak"], return_inverse=True)
    states["streak"] = np.array([planned_streak(rules, each) for each in streaks.tolist()], np.int32)[where]
    return states


def lapsed(rules: Rules, states: Records, plans: Records) -> NDArray[np.bool_]:
    """Whether each plan from a planned state loses a long streak, or ends without one."""
    return np.asarray((plans["streak"] < np.maximum(states["streak"], 1)) & has_long_streaks(rules))


def _play(player: Player, deals: Deals, rng: np.random.Generator) -> Played:
    shape = deals.rival_ranks.shape
    states, expected = deals.states.repeat(shape[1]), deals.expected.repeat(shape[1])
    plans = player.best_plans(states, player.rules.bag.take(deals.trays.reshape(-1, 3)), expected, PLANS_KEPT)
    rivals = plans[np.arange(len(plans)), deals.rival_ranks.ravel()]
    losses = loss_chances(player.rules, deals.states["board"], rng)
    return Played(plans[:, 0].reshape(shape).copy(), rivals.reshape(shape), losses.dealt, 1 - losses.drawn)
