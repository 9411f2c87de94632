"""The search for the best way to place a whole tray.

There is a beam for each set of slots that may be left. To fill one, every plan with one more piece left is
extended by each place of that piece. The sieve cuts these to a shortlist of distinct boards; the actor, or
the risk network once the tray is empty, picks the beam from it. Every network rates better plans lower.
"""

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.features.block import (
    BLOCK,
    boards_of,
    lane_board,
    set_lane,
    set_tray,
    settle_block,
)
from blockenv.agents.search.network import rate
from blockenv.agents.search.ranking import RANKING, admit, empty_ranking, ranked
from blockenv.compiler.bitboard import Bitboard, count, first_cell, join_words, load, without_first
from blockenv.compiler.decorators import inline, kernel, routine
from blockenv.compiler.floats import LANES, floats, store_floats
from blockenv.engine.placing import footprint, places
from blockenv.engine.records import Record, Records

SIEVE, ACTOR, RISK = range(3)
"""The order of the networks: `ACTOR` rates plans with pieces left, and `RISK` whole ones."""

SWEEP = np.dtype(
    [
        ("alarm", np.float32),  # the sweep runs only if the best rating so far is above this
        ("shortlists", np.int32, 3),  # widths after a first move, a second, and the tray's last
        ("beams", np.int32, 2),  # the same for the first two
    ]
)

WORKSPACE = np.dtype(
    [
        ("block", BLOCK),
        ("room", np.float32, LANES),  # for each lane, 0 if its last piece fits nowhere
        ("actions", np.int16, (LANES, 4)),  # the moves that led to it
        ("shortlist", RANKING),
        ("beams", RANKING, 8),  # indexed by a bit for each slot that is left
    ]
)


@kernel
def plan_trays(
    table: Records,
    geometry: Records,
    networks: Records,
    sweeps: Records,
    workspace: Records,
    boards: NDArray[np.uint64],
    trays: Records,
    streaks: NDArray[np.int64],
    plans: Records,
) -> None:
    """Fill each position's row of `plans` with its best whole plans. Infinite ratings pad a row."""
    rules, work = table[0], workspace[0]
    block, best = work.block, work.beams[0]
    for index in range(len(boards)):
        held = set_tray(block, trays[index])
        empty_ranking(best, plans.shape[1])
        start = work.beams[held] if held else work.shortlist
        empty_ranking(start, 1)
        root = start.plans[admit(start, np.float32(0), load(boards[index]), np.int64(0))]
        root.length, root.streak = 0, streaks[index]
        if not held:
            _choose(rules, geometry[0], networks[RISK], work, held)

        for sweep in sweeps:  # Each sweep's whole plans join those of the earlier ones.
            if best.size and best.ratings[0] <= sweep.alarm:
                break
            for left in range(held - 1, -1, -1):
                if left & ~held:
                    continue
                block.left, length = left, _slot_count(held ^ left)
                empty_ranking(work.shortlist, sweep.shortlists[length - 1 if left else 2])
                if left:
                    empty_ranking(work.beams[left], sweep.beams[length - 1])
                for slot in range(3):
                    if (held ^ left) >> slot & 1 and not _has_earlier_twin(block, slot):
                        _extend(rules, geometry[0], networks[SIEVE], work, slot, length)
                _choose(rules, geometry[0], networks[ACTOR if left else RISK], work, length)

        for rank in range(plans.shape[1]):
            if rank < best.size:
                plans[index, rank] = ranked(best, rank)
            else:
                plans[index, rank].rating = np.inf


@routine
def _extend(rules: Record, geometry: Record, sieve: Record, work: Record, slot: int, length: int) -> None:
    """Offer the shortlist every plan that places `slot` last, sixteen at a time."""
    block = work.block
    parents, piece, rank = work.beams[block.left | 1 << slot], block.tray[slot], -1
    parent, spots = parents.plans[0], join_words(0, 0)
    while True:
        lanes = 0
        while lanes < LANES and (spots or rank + 1 < parents.size):
            if not spots:
                rank += 1
                parent = ranked(parents, rank)
                spots = places(piece, load(parent.board))
                continue
            cell, spots = first_cell(spots), without_first(spots)
            _queue(work, lanes, parent, load(parent.board) | footprint(piece, cell), piece.cells)
            work.actions[lanes, length - 1] = slot * rules.size * rules.size + cell
            lanes += 1
        if not lanes:
            return
        settle_block(rules, block)
        # Dropping dead ends here means that a beam of any width keeps a plan that can be finished.
        one_left = _slot_count(block.left) == 1
        room = count(places(block.tray[block.left >> 1], boards_of(block))) if one_left else floats(1)
        store_floats(work.room, 0, room)
        rate(rules, geometry, block, sieve)
        _offer(work, work.shortlist, length, lanes)


@routine
def _choose(rules: Record, geometry: Record, network: Record, work: Record, length: int) -> None:
    """Rate the shortlist closely, and offer it to the beam."""
    store_floats(work.room, 0, floats(1))
    for first in range(0, work.shortlist.size, LANES):
        lanes = min(work.shortlist.size - first, LANES)
        for lane in range(lanes):
            plan = ranked(work.shortlist, first + lane)
            _queue(work, lane, plan, load(plan.board), 0)
        rate(rules, geometry, work.block, network)
        _offer(work, work.beams[work.block.left], length, lanes)


@inline
def _queue(work: Record, lane: int, plan: Record, board: Bitboard, more_points: int) -> None:
    set_lane(work.block, lane, board, plan.streak, plan.points + more_points)
    for step in range(3):
        work.actions[lane, step] = plan.actions[step]


@routine
def _offer(work: Record, ranking: Record, length: int, lanes: int) -> None:
    block = work.block
    for lane in range(lanes):
        if block.rating[lane] <= ranking.cutoff[0] and work.room[lane]:
            index = admit(ranking, block.rating[lane], lane_board(block, lane), np.int64(block.points[lane]))
            if index >= 0:
                plan = ranking.plans[index]
                plan.length, plan.streak = length, block.streak[lane]
                for step in range(3):
                    plan.actions[step] = work.actions[lane, step]


@inline
def _has_earlier_twin(block: Record, slot: int) -> bool:
    """Whether an earlier slot still holds the same piece, which makes playing this one first redundant."""
    for other in range(slot):
        if block.left >> other & 1 and load(block.tray[other].mask) == load(block.tray[slot].mask):
            return True
    return False


@inline
def _slot_count(slots: int) -> int:
    return (slots & 1) + (slots >> 1 & 1) + (slots >> 2)
