"""A ranking: the best few distinct boards that a search has met, lowest rating first."""

import numpy as np

from blockenv.agents.search.features.block import STATE
from blockenv.compiler.bitboard import Bitboard, load, store
from blockenv.compiler.jit import inline, routine
from blockenv.engine.records import Record

WIDEST = 4096

PLAN = np.dtype(
    [
        *STATE.descr,  # after its moves
        ("points", np.int64),
        ("rating", np.float32),
        ("risk", np.float32),  # these three are the outputs of the network that rated it
        ("promise", np.float32),
        ("lapse", np.float32),
        ("actions", np.int16, 3),
        ("length", np.int16),
    ]
)

RANKING = np.dtype(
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
def empty_ranking(ranking: Record, width: int) -> None:
    """Forget everything, and keep `width` plans from now on."""
    ranking.size, ranking.width, ranking.cutoff[0] = 0, width, np.inf


@inline
def ranked(ranking: Record, rank: int) -> Record:
    """The plan at this rank; 0 is the best."""
    return ranking.plans[ranking.order[rank]]


@routine
def admit(ranking: Record, rating: np.float32, board: Bitboard, points: np.int64) -> int:
    """Make room for a board, and give the index of the plan whose other fields the caller must fill in.

    Gives -1 if it is not wanted. Among equal ratings the first comer leads, and of two ways to one board
    the one with more points stays.
    """
    low, high = 0, ranking.size
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ranking.ratings[middle] < rating else (low, middle)
    rank = low
    while rank < ranking.size and ranking.ratings[rank] == rating:
        plan = ranked(ranking, rank)
        if load(plan.board) == board:
            if points <= plan.points:
                return -1
            plan.points = points
            return int(ranking.order[rank])
        rank += 1
    if rank == ranking.width:
        return -1

    last = min(ranking.size, ranking.width - 1)
    index = ranking.size if last == ranking.size else int(ranking.order[last])
    _shift_up(ranking.ratings[rank : last + 1])
    _shift_up(ranking.order[rank : last + 1])
    ranking.ratings[rank], ranking.order[rank], ranking.size = rating, index, last + 1
    if ranking.size == ranking.width:
        ranking.cutoff[0] = ranking.ratings[last]
    plan = ranking.plans[index]
    store(plan.board, board)
    plan.rating, plan.points = rating, points
    return int(index)


@inline
def _shift_up(items: Record) -> None:
    index = np.uint64(len(items) - 1)  # Unsigned, so that the loop becomes one block move.
    while index:
        items[index] = items[index - np.uint64(1)]
        index -= np.uint64(1)
