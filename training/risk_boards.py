"""The compiled work of the search stage: describing boards, and planning the trays dealt to them."""

from concurrent.futures import Executor
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.afterstates import copy_features
from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.features.block import BLOCK, set_lane, thread_record
from blockenv.agents.features.views import View, describe, feature_descriptions, feature_tables
from blockenv.agents.search import Budget, Search
from blockenv.bitboard import load
from blockenv.jit import kernel
from blockenv.lanes import LANES
from blockenv.rules import Rules
from blockenv.tables import Records

Boards = NDArray[np.uint64]
"""Boards as words, in a last axis of length 2."""

_BUDGETS = Budget(16, 4, 16, 8, 16), Budget(32, 12, 48, 16, 32), Budget(128, 128, 96, 48, 64)
_PLANS_KEPT = 16
_BOARDS_IN_A_TASK = 1024


def board_features(rules: Rules, boards: Boards) -> NDArray[np.float32]:
    """The risk network's features, a row for each board. The sieve's are the first of them."""
    flat = np.ascontiguousarray(boards).reshape(-1, 2)
    features = np.empty((len(flat), len(feature_descriptions(rules, View.BOARD))), np.float32)
    _describe_boards(*feature_tables(rules), thread_record(BLOCK), flat, features)
    return features.reshape(*boards.shape[:-1], -1)


def plan_deals(
    checkpoint: Checkpoint,
    boards: Boards,
    trays: NDArray[np.int64],
    executor: Executor,
    rng: np.random.Generator,
) -> Records:
    """For each board and each of its trays of ids, two `PLAN` records: the best, and a rival that lost to it."""
    cuts = range(_BOARDS_IN_A_TASK, len(boards), _BOARDS_IN_A_TASK)
    rival_ranks = rng.integers(1, _PLANS_KEPT, trays.shape[:2])
    tasks = (np.split(each, cuts) for each in (boards, trays, rival_ranks))
    return np.concatenate(list(executor.map(_plan, repeat(checkpoint), *tasks)))


def _plan(
    checkpoint: Checkpoint, boards: Boards, trays: NDArray[np.int64], rival_ranks: NDArray[np.int64]
) -> Records:
    pieces = checkpoint.rules.bag.take(trays.reshape(-1, 3))
    starts = boards.repeat(trays.shape[1], axis=0)
    search = Search.from_checkpoint(checkpoint, _BUDGETS)
    plans = search.batch_plans(starts, pieces, np.zeros(len(starts), np.int64), _PLANS_KEPT)
    rivals = plans[np.arange(len(plans)), rival_ranks.ravel()]
    return np.stack([plans[:, 0], rivals], axis=-1).reshape(*trays.shape[:2], 2)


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
