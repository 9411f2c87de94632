"""A top-k list: the best few distinct boards that a search has met, lowest rating first."""

import numpy as np

from blockenv.agents.search.plan import PLAN
from blockenv.compiler.bitboard import Bitboard, load, store
from blockenv.compiler.jit import inline, routine
from blockenv.engine.records import Record

WIDEST = 2048

TOP_K = np.dtype(
    [
        ("size", np.int64),
        ("width", np.int64),  # the most that it keeps
        ("cutoff", np.float32, 12),  # item 0 is the worst rating that can still enter; the rest pads
        ("ratings", np.float32, WIDEST),  # in rising order
        ("order", np.uint16, WIDEST),  # for each rating, its index in `plans`
        ("plans", PLAN, WIDEST),
    ]
)


@inline
def reset(top: Record, width: int) -> None:
    """Forget everything, and keep `width` plans from now on."""
    top.size, top.width, top.cutoff[0] = 0, width, np.inf


@inline
def ranked(top: Record, rank: int) -> Record:
    """Return the plan at this rank; 0 is the best."""
    return top.plans[top.order[rank]]


@routine
def insert(top: Record, rating: np.float32, board: Bitboard, points: np.int64) -> int:
    """Make room for a board, and return the index of the plan whose other fields the caller must fill in.

    Return -1 if it is not kept. Among equal ratings the earlier plan ranks first, and of two plans that
    reach one board the one with more points stays.
    """
    low, high = 0, top.size
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if top.ratings[middle] < rating else (low, middle)
    rank = low
    while rank < top.size and top.ratings[rank] == rating:
        plan = ranked(top, rank)
        if load(plan.board) == board:
            if points <= plan.points:
                return -1
            plan.points = points
            return int(top.order[rank])
        rank += 1
    if rank == top.width:
        return -1

    last = min(top.size, top.width - 1)
    index = top.size if last == top.size else int(top.order[last])
    _shift_up(top.ratings[rank : last + 1])
    _shift_up(top.order[rank : last + 1])
    top.ratings[rank], top.order[rank], top.size = rating, index, last + 1
    if top.size == top.width:
        top.cutoff[0] = top.ratings[last]
    plan = top.plans[index]
    store(plan.board, board)
    plan.rating, plan.points = rating, points
    return int(index)


@inline
def _shift_up(items: Record) -> None:
    index = np.uint64(len(items) - 1)  # Unsigned, so that the loop becomes one block move.
    while index:
        items[index] = items[index - np.uint64(1)]
        index -= np.uint64(1)
