"""The search for the best way to place a whole tray.

There is a beam for each set of slots that may be left. To fill one, every plan with one more piece left is
extended by each place of that piece. A small network cuts these to a shortlist of distinct boards: the scout
while pieces are left, and then the sieve. A beam takes the scout's best plans and the actor's favourites
among the rest. The risk network ranks the whole plans. A lower rating is better.
"""

import numpy as np

from blockenv.agents.search.features.block import (
    BLOCK,
    STATE,
    boards_of,
    lane_board,
    set_lane,
    set_tray,
    settle_block,
    slot_count,
)
from blockenv.agents.search.network import run_network
from blockenv.agents.search.top_k import RANKING, admit, empty_ranking, ranked
from blockenv.agents.search.value import COSTS, RISK, STREAK_RISK, VALUE, planned_streak, rate_plans
from blockenv.compiler.bitboard import Bitboard, clear_lsb, join_words, load, lsb, popcount, store
from blockenv.compiler.floats import LANES, floats, load_floats, store_floats
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.moves import clear_and_score, footprint, placements
from blockenv.engine.records import Record, Records

SIEVE, SCOUT, ACTOR, RISK_NETWORK = range(4)
"""The order of the networks. With no scout, the sieve does its job and the actor picks the whole beam."""

SWEEP = np.dtype(
    [
        ("alarm", np.float32),  # the sweep runs only if the best plan so far has a higher risk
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
        ("state", STATE),  # where the search starts
        ("least_streak", np.int32),  # a plan that ends below it has lost a long streak
        ("stakes", COSTS),
    ]
)

_SURE_TO_STAY = np.float32(-1e6)


@routine
def search_tray(
    rules: Record, geometry: Record, networks: Records, sweeps: Records, work: Record, held: int, most: int
) -> None:
    """Put in `work.beams[0]` the `most` best plans from `work.state`, for the block's slots `held`."""
    best, start = work.beams[0], work.beams[held] if held else work.shortlist
    empty_ranking(best, most)
    empty_ranking(start, 1)
    root = start.plans[admit(start, np.float32(0), load(work.state.board), np.int64(0))]
    root.length, root.grace = 0, work.state.grace
    root.streak = planned_streak(rules, work.state.streak) if work.stakes.price else work.state.streak
    work.least_streak = max(root.streak, 1) if work.stakes.lapse_price else 0
    work.block.left = held
    if not held:
        _choose(rules, geometry, networks[RISK_NETWORK], work, 0, 0)
    for sweep in sweeps:  # Each sweep's whole plans join those of the earlier ones.
        if best.size and ranked(best, 0).risk <= sweep.alarm and ranked(best, 0).streak >= work.least_streak:
            return
        for left in range(held - 1, -1, -1):
            if not left & ~held:
                _fill_beam(rules, geometry, networks, sweep, work, held, left)


@inline
def _fill_beam(
    rules: Record, geometry: Record, networks: Records, sweep: Record, work: Record, held: int, left: int
) -> None:
    scouted, length = left and networks[SCOUT].depth, slot_count(held ^ left)
    level = 2 - slot_count(left) if scouted or not left else length - 1
    work.block.left = left
    empty_ranking(work.shortlist, sweep.shortlists[level])
    for slot in range(3):
        if (held ^ left) >> slot & 1 and not _has_earlier_twin(work.block, slot):
            _extend(rules, geometry, networks[SCOUT if scouted else SIEVE], work, slot, length)
    if left:
        empty_ranking(work.beams[left], sweep.beams[level])
    kept = min(sweep.beams[level] * 3 // 4, work.shortlist.size) if scouted else 0
    for rank in range(kept):
        plan, beam = ranked(work.shortlist, rank), work.beams[left]
        beam.plans[admit(beam, np.float32(_SURE_TO_STAY * (kept - rank)), load(plan.board), plan.points)] = (
            plan
        )
    _choose(rules, geometry, networks[ACTOR if left else RISK_NETWORK], work, length, kept)


@routine
def _extend(rules: Record, geometry: Record, network: Record, work: Record, slot: int, length: int) -> None:
    """Offer the shortlist every plan that places `slot` last, a block at a time."""
    block = work.block
    parents, piece, rank = work.beams[block.left | 1 << slot], block.tray[slot], -1
    parent, spots = parents.plans[0], join_words(0, 0)
    while True:
        lanes = 0
        while lanes < LANES and (spots or rank + 1 < parents.size):
            if not spots:
                rank += 1
                parent = ranked(parents, rank)
                spots = placements(piece, load(parent.board))
                continue
            cell, spots = lsb(spots), clear_lsb(spots)
            _queue(work, lanes, parent, load(parent.board) | footprint(piece, cell), piece.cells)
            work.actions[lanes, length - 1] = slot * rules.size * rules.size + cell
            lanes += 1
        if not lanes:
            return
        settle_block(rules, block)
        # Dropping dead ends here means that a beam of any width keeps a plan that can be finished.
        one_left = slot_count(block.left) == 1
        room = popcount(placements(block.tray[block.left >> 1], boards_of(block))) if one_left else floats(1)
        store_floats(work.room, 0, room)
        run_network(rules, geometry, block, network)
        rate_plans(block, work.stakes, work.least_streak)
        _offer(work, work.shortlist, length, lanes)


@routine
def _choose(rules: Record, geometry: Record, network: Record, work: Record, length: int, start: int) -> None:
    """Rate the shortlist closely, from the rank `start` on, and offer it to the beam."""
    block = work.block
    store_floats(work.room, 0, floats(1))
    for first in range(start, work.shortlist.size, LANES):
        lanes = min(work.shortlist.size - first, LANES)
        for lane in range(lanes):
            plan = ranked(work.shortlist, first + lane)
            _queue(work, lane, plan, load(plan.board), 0)
        run_network(rules, geometry, block, network)
        if block.left:  # The actor knows no prices.
            store_floats(block.rating, 0, load_floats(block.outputs, 0))
        else:
            rate_plans(block, work.stakes, work.least_streak)
        _offer(work, work.beams[block.left], length, lanes)


@inline
def _queue(work: Record, lane: int, plan: Record, board: Bitboard, more_points: int) -> None:
    set_lane(work.block, lane, board, plan, plan.points + more_points)
    for step in range(3):
        work.actions[lane, step] = plan.actions[step]


@routine
def _offer(work: Record, ranking: Record, length: int, lanes: int) -> None:
    block = work.block
    for lane in range(lanes):
        if block.rating[lane] <= ranking.cutoff[0] and work.room[lane]:
            index = admit(ranking, block.rating[lane], lane_board(block, lane), np.int64(block.points[lane]))
            if index >= 0:
                plan, outputs = ranking.plans[index], block.outputs
                plan.length, plan.streak, plan.grace = length, block.streak[lane], block.grace[lane]
                plan.risk, plan.promise = outputs[RISK * LANES + lane], outputs[VALUE * LANES + lane]
                plan.lapse = outputs[STREAK_RISK * LANES + lane]
                for step in range(3):
                    plan.actions[step] = work.actions[lane, step]


@inline
def _has_earlier_twin(block: Record, slot: int) -> bool:
    """Whether an earlier slot still holds the same piece, which makes playing this one first redundant."""
    for other in range(slot):
        if block.left >> other & 1 and load(block.tray[other].mask) == load(block.tray[slot].mask):
            return True
    return False


@kernel
def plan_trays(
    table: Records,
    geometry: Records,
    networks: Records,
    stakes: Records,
    sweeps: Records,
    workspace: Records,
    states: Records,
    trays: Records,
    plans: Records,
    followed: Records,
) -> None:
    """Fill each position's row of `plans` with its best whole plans. Infinite ratings pad a row.

    A search from later in the tray looks more closely, and may change the plan. If `followed` has room, it
    gets what the hint will really play: each move is the first of the best plan from where that move is made.
    """
    rules, work = table[0], workspace[0]
    best, work.stakes = work.beams[0], stakes[0]
    for index in range(len(states)):
        held = set_tray(work.block, trays[index])
        work.state = states[index]
        search_tray(rules, geometry[0], networks, sweeps, work, held, plans.shape[1])
        for rank in range(plans.shape[1]):
            if rank < best.size:
                plans[index, rank] = ranked(best, rank)
                _score(rules, work, states[index], held, plans[index, rank])
            else:
                plans[index, rank].rating = np.inf
        if len(followed) and best.size:
            followed[index], work.state = plans[index, 0], states[index]
            _follow(rules, geometry[0], networks, sweeps, work, held, followed[index])
            _score(rules, work, states[index], held, followed[index])


@inline
def _follow(
    rules: Record, geometry: Record, networks: Records, sweeps: Records, work: Record, held: int, plan: Record
) -> None:
    """Plan again after each move but the last. The plan gets those moves, and the risk at their end."""
    for step in range(1, plan.length):
        held = _play(rules, work, held, plan.actions[step - 1])[0]
        search_tray(rules, geometry, networks, sweeps, work, held, 1)
        rest = ranked(work.beams[0], 0)
        plan.actions[step], plan.risk = rest.actions[0], rest.risk


@routine
def _score(rules: Record, work: Record, start: Record, held: int, plan: Record) -> None:
    """Give a plan its exact points. The search counted them in floats, from the planned streak."""
    work.state, plan.points = start, 0
    for step in range(plan.length):
        held, points = _play(rules, work, held, plan.actions[step])
        plan.points += points


@routine
def _play(rules: Record, work: Record, held: int, action: int) -> tuple[int, int]:
    """Play a legal move on `work.state`. Gives the slots that are left, and the points."""
    slot, cell = divmod(int(action), rules.size * rules.size)
    state, piece, left = work.state, work.block.tray[slot], held ^ 1 << slot
    filled = load(state.board) | footprint(piece, cell)
    board, state.streak, state.grace, _, bonus = clear_and_score(
        rules, filled, np.int64(state.streak), np.int64(state.grace), slot_count(left)
    )
    store(state.board, board)
    return left, piece.cells + bonus
