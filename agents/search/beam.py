"""A beam search for the best way to place a whole tray.

There is one beam for each set of slots that may be left. To fill a beam, every plan with one more piece left
is extended by each placement of that piece, and a small network cuts the results to a shortlist of distinct
boards. While pieces are left, that is the move-ordering network, and the beam takes its best plans plus the
PPO actor's favourites among the rest. For whole plans it is the leaf filter, and the risk network then ranks
the shortlist. A lower rating is better.

Like iterative widening, the search runs up to three sweeps with growing beams, and stops once the best plan's
risk is low enough.
"""

import numpy as np

from blockenv.agents.search.features.block import (
    BLOCK,
    boards_of,
    lane_board,
    score_block,
    set_lane,
    set_tray,
)
from blockenv.agents.search.network import NETWORK, run_network
from blockenv.agents.search.top_k import TOP_K, insert, ranked, reset
from blockenv.agents.search.value import COSTS, RISK, STREAK_RISK, VALUE, planned_streak, rate_plans
from blockenv.compiler.bitboard import Bitboard, clear_lsb, join_words, load, lsb, popcount
from blockenv.compiler.floats import LANES, floats, load_floats, store_floats
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.actions import decode_action, encode_action
from blockenv.engine.moves import footprint, placements, play_piece, slot_count
from blockenv.engine.records import STATE, TRAY_SIZE, Record, Records

LEAF_FILTER, MOVE_ORDERING, ACTOR, RISK_NETWORK = range(4)
"""Indexes of the networks. With no move ordering, the leaf filter shortlists and the actor fills the beam."""

SWEEP = np.dtype(
    [
        ("threshold", np.float32),  # the sweep runs only if the best plan so far has a higher log risk
        ("shortlists", np.int32, TRAY_SIZE),  # widths after a first move, a second, and the tray's last
        ("beams", np.int32, TRAY_SIZE - 1),
    ]
)

SEARCH = np.dtype(
    [
        ("networks", NETWORK, 4),
        ("costs", COSTS),
        ("sweeps", SWEEP, 3),
        ("sweep_count", np.int32),
        ("goal", np.int32),  # an index into `GOALS`
        ("has_risk", np.int32),  # 0 if the networks did not learn risks under these rules
    ],
    align=True,
)
"""All that sets one search apart from another under the same rules."""

WORKSPACE = np.dtype(
    [
        ("block", BLOCK),
        ("alive", np.float32, LANES),  # for each lane, 0 if its last piece fits nowhere
        ("actions", np.int16, (LANES, 4)),  # the moves that led to each lane
        ("shortlist", TOP_K),
        ("beams", TOP_K, 2**TRAY_SIZE),  # indexed by a bit for each slot that is left
        ("state", STATE),  # for replaying a plan
        ("least_streak", np.int32),  # a plan that ends below it has lost a long streak
    ]
)

_ALWAYS_KEPT = np.float32(-1e6)


@kernel
def search_positions(
    table: Records,
    geometry: Records,
    search: Records,
    workspace: Records,
    states: Records,
    trays: Records,
    plans: Records,
) -> None:
    """Fill each position's row of `plans` with its best whole plans. Infinite ratings pad a row."""
    rules, work = table[0], workspace[0]
    for index in range(len(states)):
        held = set_tray(work.block, trays[index])
        best = search_tray(rules, geometry[0], search[0], work, states[index], held, plans.shape[1])
        for rank in range(plans.shape[1]):
            if rank < best.size:
                plans[index, rank] = ranked(best, rank)
                plans[index, rank].points = exact_points(rules, work, states[index], held, plans[index, rank])
            else:
                plans[index, rank].rating = np.inf


@routine
def search_tray(
    rules: Record, geometry: Record, search: Record, work: Record, state: Record, held: int, most: int
) -> Record:
    """Return a `TOP_K` of the `most` best plans from `state`, for the slots `held` of the block's tray."""
    best, start = work.beams[0], work.beams[held] if held else work.shortlist
    reset(best, most)
    reset(start, 1)
    root = start.plans[insert(start, np.float32(0), load(state.board), np.int64(0))]
    root.length, root.grace = 0, state.grace
    root.streak = planned_streak(rules, state.streak) if search.costs.price else state.streak
    work.least_streak = max(root.streak, 1) if search.costs.lapse_price else 0
    work.block.left = held
    if not held:
        _rate_shortlist(rules, geometry, search, work, 0, 0)
    for sweep in search.sweeps[: search.sweep_count]:  # Each sweep's whole plans join the earlier ones'.
        leader = ranked(best, 0)
        if best.size and leader.risk <= sweep.threshold and leader.streak >= work.least_streak:
            break
        for left in range(held - 1, -1, -1):
            if not left & ~held:
                _fill_beam(rules, geometry, search, sweep, work, held, left)
    return best


@routine
def exact_points(rules: Record, work: Record, start: Record, held: int, plan: Record) -> int:
    """Return what a plan really scores. The search counts in floats, and from the planned streak."""
    work.state, total = start, 0
    for step in range(plan.length):
        held, points = play_action(rules, work, held, plan.actions[step] + 0)
        total += points
    return total


@routine
def play_action(rules: Record, work: Record, held: int, action: int) -> tuple[int, int]:
    """Play a legal move on `work.state`. Return the slots that are left, and the points."""
    slot, cell = decode_action(rules, action)
    left = held ^ 1 << slot
    return left, play_piece(rules, work.state, work.block.tray[slot], cell, slot_count(left))[0]


@inline
def _fill_beam(
    rules: Record, geometry: Record, search: Record, sweep: Record, work: Record, held: int, left: int
) -> None:
    """Fill the beam of plans that leave the slots `left`."""
    is_ordered, length = left and search.networks[MOVE_ORDERING].depth, slot_count(held ^ left)
    level = TRAY_SIZE - 1 - slot_count(left) if is_ordered or not left else length - 1
    work.block.left = left
    reset(work.shortlist, sweep.shortlists[level])
    for slot in range(TRAY_SIZE):
        if (held ^ left) >> slot & 1 and not _has_earlier_twin(work.block, slot):
            _expand(rules, geometry, search, MOVE_ORDERING if is_ordered else LEAF_FILTER, work, slot, length)
    beam = work.beams[left]
    if left:
        reset(beam, sweep.beams[level])
    kept = min(sweep.beams[level] * 3 // 4, work.shortlist.size) if is_ordered else 0
    for rank in range(kept):
        plan, rating = ranked(work.shortlist, rank), np.float32(_ALWAYS_KEPT * (kept - rank))
        beam.plans[insert(beam, rating, load(plan.board), plan.points)] = plan
    _rate_shortlist(rules, geometry, search, work, length, kept)


@routine
def _expand(
    rules: Record, geometry: Record, search: Record, network: int, work: Record, slot: int, length: int
) -> None:
    """Offer the shortlist every plan that places `slot` last, a block at a time."""
    block = work.block
    parents, piece, rank = work.beams[block.left | 1 << slot], block.tray[slot], -1
    parent, legal = parents.plans[0], join_words(0, 0)
    while True:
        lanes = 0
        while lanes < LANES and (legal or rank + 1 < parents.size):
            if not legal:
                rank += 1
                parent = ranked(parents, rank)
                legal = placements(piece, load(parent.board))
                continue
            cell, legal = lsb(legal), clear_lsb(legal)
            _load_lane(work, lanes, parent, load(parent.board) | footprint(piece, cell))
            work.actions[lanes, length - 1] = encode_action(rules, slot, cell)
            lanes += 1
        if not lanes:
            return
        score_block(rules, block, piece.cells)
        # Pruning dead ends here means that a beam of any width keeps a plan that can be finished.
        one_left = slot_count(block.left) == 1
        alive = popcount(placements(block.tray[block.left >> 1], boards_of(block))) if one_left else floats(1)
        store_floats(work.alive, 0, alive)
        run_network(rules, geometry, block, search.networks[network])
        rate_plans(block, search.costs, work.least_streak)
        _offer(work, work.shortlist, length, lanes)


@routine
def _rate_shortlist(
    rules: Record, geometry: Record, search: Record, work: Record, length: int, start: int
) -> None:
    """Rate the shortlist from rank `start` on, by the actor or the risk network, and offer it to the beam."""
    block = work.block
    store_floats(work.alive, 0, floats(1))
    for first in range(start, work.shortlist.size, LANES):
        lanes = min(work.shortlist.size - first, LANES)
        for lane in range(lanes):
            plan = ranked(work.shortlist, first + lane)
            _load_lane(work, lane, plan, load(plan.board))
        run_network(rules, geometry, block, search.networks[ACTOR if block.left else RISK_NETWORK])
        if block.left:  # The actor's one output is already a rating.
            store_floats(block.rating, 0, load_floats(block.outputs, 0))
        else:
            rate_plans(block, search.costs, work.least_streak)
        _offer(work, work.beams[block.left], length, lanes)


@inline
def _load_lane(work: Record, lane: int, plan: Record, board: Bitboard) -> None:
    set_lane(work.block, lane, board, plan, plan.points)
    for step in range(TRAY_SIZE):
        work.actions[lane, step] = plan.actions[step]


@routine
def _offer(work: Record, top: Record, length: int, lanes: int) -> None:
    """Insert the block's plans into a `TOP_K`, if they are good enough."""
    block = work.block
    for lane in range(lanes):
        if block.rating[lane] <= top.cutoff[0] and work.alive[lane]:
            index = insert(top, block.rating[lane], lane_board(block, lane), np.int64(block.points[lane]))
            if index >= 0:
                plan, outputs = top.plans[index], block.outputs
                plan.length, plan.streak, plan.grace = length, block.streak[lane], block.grace[lane]
                plan.risk, plan.promise = outputs[RISK * LANES + lane], outputs[VALUE * LANES + lane]
                plan.lapse = outputs[STREAK_RISK * LANES + lane]
                for step in range(TRAY_SIZE):
                    plan.actions[step] = work.actions[lane, step]


@inline
def _has_earlier_twin(block: Record, slot: int) -> bool:
    """Return whether an earlier slot still holds the same piece, which makes playing this one redundant."""
    for other in range(slot):
        if block.left >> other & 1 and load(block.tray[other].mask) == load(block.tray[slot].mask):
            return True
    return False
