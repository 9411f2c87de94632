"""The compiled work of the search stage: describing boards, and planning the trays dealt to them."""

from concurrent.futures import Executor
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.afterstates import copy_features
from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.features.block import BLOCK, set_lane, thread_record
from blockenv.agents.search.features.views import View, describe, feature_descriptions, feature_tables
from blockenv.agents.search.planner import Budget, Planner, planner_networks
from blockenv.agents.search.ranking import PLAN
from blockenv.compiler.bitboard import load
from blockenv.compiler.decorators import kernel
from blockenv.compiler.floats import LANES
from blockenv.engine.records import Records
from blockenv.rules import Rules

Boards = NDArray[np.uint64]
"""Boards as words, in a last axis of length 2."""

PLANS_KEPT = 16
_SWEEPS = (
    (0.0, Budget(16, 3, 16, 5, 16)),
    (0.7, Budget(32, 12, 48, 16, 32)),
    (2.5, Budget(128, 128, 96, 48, 48)),
)
"""Each budget is spent on the trays whose best rating so far exceeds the board's own by so much."""
_BOARDS_IN_A_TASK = 512


class Deals(NamedTuple):
    """Boards and the trays dealt to them. Every array has a row for each board.

    Attributes:
        expected: the board's own rating.
        trays: for each tray, three ids.
        rival_ranks: for each tray, which of its lesser plans to keep, from 1 to `PLANS_KEPT - 1`.
    """

    boards: Boards
    expected: NDArray[np.float32]
    trays: NDArray[np.int64]
    rival_ranks: NDArray[np.int64]


def board_features(rules: Rules, boards: Boards) -> NDArray[np.float32]:
    """The risk network's features, a row for each board. The sieve's are the first of them."""
    flat = np.ascontiguousarray(boards).reshape(-1, 2)
    features = np.empty((len(flat), len(feature_descriptions(rules, View.BOARD))), np.float32)
    _describe_boards(*feature_tables(rules), thread_record(BLOCK), flat, features)
    return features.reshape(*boards.shape[:-1], -1)


def plan_deals(checkpoint: Checkpoint, deals: Deals, executor: Executor) -> Records:
    """For each board and each of its trays, two `PLAN` records: the best, and a rival that lost to it."""
    cuts = range(_BOARDS_IN_A_TASK, len(deals.boards), _BOARDS_IN_A_TASK)
    tasks = map(Deals, *(np.split(each, cuts) for each in deals))
    return np.concatenate(list(executor.map(_plan, repeat(checkpoint), tasks)))


def _plan(checkpoint: Checkpoint, deals: Deals) -> Records:
    """Search narrowly, and again more widely where the result is bad enough to sway the board's mean."""
    shape = deals.rival_ranks.shape
    pieces = checkpoint.rules.bag.take(deals.trays.reshape(-1, 3))
    boards, streaks = deals.boards.repeat(shape[1], axis=0), np.zeros(len(pieces), np.int64)
    expected = deals.expected.repeat(shape[1])
    plans = np.zeros((len(pieces), PLANS_KEPT), PLAN)
    plans["rating"] = np.inf
    for excess, budget in _SWEEPS:
        todo = plans["rating"][:, 0] > expected + excess
        search = Planner(checkpoint.rules, planner_networks(checkpoint), [budget], [])
        found = search.batch_plans(boards[todo], pieces[todo], streaks[todo], PLANS_KEPT)
        plans[todo] = np.where(found["rating"][:, :1] <= plans["rating"][todo, :1], found, plans[todo])
    rivals = plans[np.arange(len(plans)), deals.rival_ranks.ravel()]
    return np.stack([plans[:, 0], rivals], axis=-1).reshape(*shape, 2)


@kernel
def _describe_boards(
    table: Records, geometry: Records, blocks: Records, boards: Boards, features: NDArray[np.float32]
) -> None:
    rules, block = table[0], blocks[0]
    for first in range(0, len(boards), LANES):
        lanes = min(len(boards) - first, LANES)
        for lane in range(lanes):
            set_lane(block, lane, load(boards[first + lane]), 0, 0)
        describe(rules, geometry[0], block, View.BOARD.value)
        for lane in range(lanes):
            copy_features(block, lane, features[first + lane])
