"""A beam search for the best way to place all the pieces in view.

There is one beam for each set of pieces that may be left. To fill a beam, every plan with one more piece left
is extended by each placement of that piece, and the move-ordering network keeps the best distinct boards. For
whole plans the leaf filter makes a shortlist, which the risk network then ranks. A lower rating is better.

Like iterative widening, the search runs up to three sweeps with growing beams, and stops once the best plan's
risk is low enough. It always finds a whole plan if there is one.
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
from blockenv.agents.search.plan import encode_move, play_plan
from blockenv.agents.search.top_k import TOP_K, WIDEST, insert, ranked, reset
from blockenv.agents.search.value import COSTS, RISK, STREAK_RISK, VALUE, planned_streak, rate_plans
from blockenv.compiler.bitboard import Bitboard, clear_lsb, join_words, load, lsb
from blockenv.compiler.floats import LANES, floats, load_floats, store_floats
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.moves import footprint, is_playable, piece_count, placement_count, placements, tray_fits
from blockenv.engine.records import MOST_PLANNED, STATE, Record, Records

LEAF_FILTER, MOVE_ORDERING, ACTOR, RISK_NETWORK = range(4)
"""Indexes of the networks. With no move ordering, the leaf filter shortlists and the actor ranks."""

FIRST, LATER, LAST = range(3)
"""The moves of a plan that a sweep has widths for."""

SWEEP = np.dtype(
    [
        ("threshold", np.float32),  # the sweep runs only if the best plan so far has a higher log risk
        ("widths", np.int32, 3),  # by `FIRST`, `LATER` and `LAST`
        ("is_rough", np.int32),  # 1 if no shortlist is rated again, so that the ratings mean little
    ]
)

EXPECTIMAX = np.dtype(
    [
        ("threshold", np.float32),
        ("candidates", np.int32),
        ("draws", np.int32),
        ("sweeps", SWEEP, (1,)),  # a rough one, for the search after each draw
    ]
)
"""As `planner.Expectimax` explains."""

SEARCH = np.dtype(
    [
        ("networks", NETWORK, 4),
        ("costs", COSTS),
        ("sweeps", SWEEP, 3),
        ("sweep_count", np.int32),
        ("expectimax", EXPECTIMAX),
        ("goal", np.int32),  # an index into `GOALS`
        ("has_risk", np.int32),  # 0 if the networks did not learn risks under these rules
        ("key", np.int64),  # differs between the searches that share one working memory
    ],
    align=True,
)
"""All that sets one search apart from another under the same rules."""

WORKSPACE = np.dtype(
    [
        ("block", BLOCK),
        ("alive", np.float32, LANES),  # for each lane, 0 if its last piece fits nowhere
        ("moves", np.int16, (LANES, 8)),  # the moves that led to each lane
        ("shortlist", TOP_K),
        ("beams", TOP_K, 2**MOST_PLANNED),  # indexed by the set of pieces left
        ("state", STATE),  # for replaying a plan
        ("least_streak", np.int32),  # a plan that ends below it has lost a long streak
        ("only_completable", np.int32),  # 1 while a sweep keeps only the plans that can be finished
    ]
)

_SHORTEST_SHORTLIST = 16


@kernel
def search_positions(
    table: Records,
    geometry: Records,
    searches: Records,
    workspace: Records,
    states: Records,
    trays: Records,
    plans: Records,
) -> None:
    """Fill each position's row of `plans` with its best whole plans. Infinite ratings pad a row."""
    rules, search, work = table[0], searches[0], workspace[0]
    for index in range(len(states)):
        state, held = states[index], set_tray(work.block, trays[index])
        best = search_tray(rules, geometry[0], search, work, state, held, plans.shape[1])
        for rank in range(plans.shape[1]):
            if rank < best.size:
                plans[index, rank], work.state = ranked(best, rank), state
                plans[index, rank].points = play_plan(
                    rules, work.state, trays[index], held, plans[index, rank]
                )
            else:
                plans[index, rank].rating = np.inf


@inline
def search_tray(
    rules: Record, geometry: Record, search: Record, work: Record, state: Record, held: int, most: int
) -> Record:
    """Return a `TOP_K` of the `most` best plans from `state`, for the pieces `held` of the block's tray."""
    return run_sweeps(rules, geometry, search, search.sweeps[: search.sweep_count], work, state, held, most)


@routine
def run_sweeps(
    rules: Record,
    geometry: Record,
    search: Record,
    sweeps: Records,
    work: Record,
    state: Record,
    held: int,
    most: int,
) -> Record:
    """Do as `search_tray` does, with these sweeps."""
    best = work.beams[0]
    reset(best, most)
    _set_root(rules, search, work, state, held)
    if not held:
        _rate_shortlist(rules, geometry, search, work, 0)
        return best
    for sweep in sweeps:  # Each sweep's whole plans join the earlier ones'.
        leader = ranked(best, 0)
        if best.size and leader.log_risk <= sweep.threshold and leader.streak >= work.least_streak:
            break
        _sweep(rules, geometry, search, sweep, work, held)
    if not best.size and tray_fits(rules, load(state.board), work.block.tray[:], held):
        work.only_completable = 1
        _sweep(rules, geometry, search, sweeps[len(sweeps) - 1], work, held)
        work.only_completable = 0
    return best


@routine
def actor_moves(
    rules: Record, geometry: Record, search: Record, work: Record, state: Record, held: int, most: int
) -> Record:
    """Return a `TOP_K` of the `most` plans of one move that the PPO actor likes best."""
    _set_root(rules, search, work, state, held)
    reset(work.shortlist, most)
    for index in range(rules.tray_size):
        if held >> index & 1:
            work.block.left = held ^ 1 << index
            _expand(rules, geometry, search, ACTOR, work, work.shortlist, index, 1)
    return work.shortlist


@inline
def _set_root(rules: Record, search: Record, work: Record, state: Record, held: int) -> None:
    start = work.beams[held] if held else work.shortlist
    reset(start, 1)
    root = start.plans[insert(start, np.float32(0), load(state.board), np.int64(0))]
    root.length, root.grace = 0, state.grace
    # Networks with no price ignore points, so they need no `planned_streak`.
    root.streak = planned_streak(rules, state.streak) if search.costs.price else state.streak
    work.least_streak = max(root.streak, 1) if search.costs.streak_price else 0
    work.block.left = held


@routine
def _sweep(rules: Record, geometry: Record, search: Record, sweep: Record, work: Record, held: int) -> None:
    """Fill the beam of each subset of `held`, and last the beam of whole plans."""
    has_ordering = search.networks[MOVE_ORDERING].depth > 0
    for left in range(held - 1, -1, -1):  # Each set comes after all those that contain it.
        if left & ~held:
            continue
        length, beam, work.block.left = piece_count(held ^ left), work.beams[left], left
        width = sweep.widths[LAST if not left else FIRST if length == 1 < piece_count(left) else LATER] + 0
        if left or sweep.is_rough:
            reset(beam, width)
        if left and has_ordering:
            _extend(rules, geometry, search, MOVE_ORDERING, work, beam, held)
        elif sweep.is_rough:
            _extend(rules, geometry, search, LEAF_FILTER, work, beam, held)
        else:
            reset(work.shortlist, min(max(2 * width, _SHORTEST_SHORTLIST), WIDEST) if left else width)
            _extend(rules, geometry, search, LEAF_FILTER, work, work.shortlist, held)
            _rate_shortlist(rules, geometry, search, work, length)


@routine
def _extend(
    rules: Record, geometry: Record, search: Record, network: int, work: Record, top: Record, held: int
) -> None:
    """Offer a `TOP_K` the plans that leave the pieces `block.left`, with each placed piece played last."""
    left = work.block.left + 0
    for index in range(MOST_PLANNED):
        is_last = (held ^ left) >> index & 1 and is_playable(rules, left | 1 << index, index)
        if is_last and not _has_earlier_twin(work.block, index):
            _expand(rules, geometry, search, network, work, top, index, piece_count(held ^ left))


@routine
def _expand(
    rules: Record,
    geometry: Record,
    search: Record,
    network: int,
    work: Record,
    top: Record,
    index: int,
    length: int,
) -> None:
    """Offer a `TOP_K` every plan that places the piece at `index` last, a block at a time."""
    block = work.block
    parents, piece = work.beams[block.left | 1 << index], block.tray[index]
    rank, turn, legal = -1, piece.turn_count - 1, join_words(0, 0)
    parent = parents.plans[0]
    while True:
        lanes = 0
        while lanes < LANES and (legal or turn + 1 < piece.turn_count or rank + 1 < parents.size):
            if not legal:
                rank, turn = (rank, turn + 1) if turn + 1 < piece.turn_count else (rank + 1, 0)
                parent = ranked(parents, rank)
                legal = placements(piece.turns[turn], load(parent.board))
                continue
            cell, legal = lsb(legal), clear_lsb(legal)
            _load_lane(work, lanes, parent, load(parent.board) | footprint(piece.turns[turn], cell))
            work.moves[lanes, length - 1] = encode_move(index, turn, cell)
            lanes += 1
        if not lanes:
            return
        score_block(rules, block, piece.cells)
        alive = floats(1)
        if piece_count(block.left) == 1 and network != ACTOR:  # Dead ends would fill a narrow beam.
            alive = placement_count(block.tray[piece_count(block.left - 1)], boards_of(block))
        store_floats(work.alive, 0, alive)
        rate_block(rules, geometry, search, network, work)
        _offer(rules, work, top, length, lanes)


@routine
def _rate_shortlist(rules: Record, geometry: Record, search: Record, work: Record, length: int) -> None:
    """Rate the shortlist by the actor or the risk network, and offer it to the beam."""
    store_floats(work.alive, 0, floats(1))
    for first in range(0, work.shortlist.size, LANES):
        lanes = min(work.shortlist.size - first, LANES)
        for lane in range(lanes):
            plan = ranked(work.shortlist, first + lane)
            _load_lane(work, lane, plan, load(plan.board))
        rate_block(rules, geometry, search, ACTOR if work.block.left else RISK_NETWORK, work)
        _offer(rules, work, work.beams[work.block.left], length, lanes)


@routine
def rate_block(rules: Record, geometry: Record, search: Record, network: int, work: Record) -> None:
    """Set `block.rating` by one of the networks."""
    run_network(rules, geometry, work.block, search.networks[network])
    if network == ACTOR:  # Its one output is already a rating.
        store_floats(work.block.rating, 0, load_floats(work.block.outputs, 0))
    else:
        rate_plans(work.block, search.costs, work.least_streak)


@inline
def _load_lane(work: Record, lane: int, plan: Record, board: Bitboard) -> None:
    set_lane(work.block, lane, board, plan, plan.points)
    for step in range(MOST_PLANNED):
        work.moves[lane, step] = plan.moves[step]


@routine
def _offer(rules: Record, work: Record, top: Record, length: int, lanes: int) -> None:
    """Insert the block's plans into a `TOP_K`, if they are good enough."""
    block = work.block
    for lane in range(lanes):
        if block.rating[lane] <= top.cutoff[0] and work.alive[lane]:
            board = lane_board(block, lane)
            if work.only_completable and not tray_fits(rules, board, block.tray[:], block.left):
                continue
            index = insert(top, block.rating[lane], board, np.int64(block.points[lane]))
            if index >= 0:
                plan, outputs = top.plans[index], block.outputs
                plan.length, plan.streak, plan.grace = length, block.streak[lane], block.grace[lane]
                plan.log_risk, plan.value = outputs[RISK * LANES + lane], outputs[VALUE * LANES + lane]
                plan.streak_risk = outputs[STREAK_RISK * LANES + lane]
                for step in range(MOST_PLANNED):
                    plan.moves[step] = work.moves[lane, step]


@inline
def _has_earlier_twin(block: Record, index: int) -> bool:
    """Return whether an earlier piece that is left is the same, which makes playing this one redundant."""
    mask = load(block.tray[index].turns[0].mask)
    for other in range(index):
        if block.left >> other & 1 and load(block.tray[other].turns[0].mask) == mask:
            return True
    return False
