"""The planner's one kernel: search each position, and follow the hint from there to the end of the tray."""

import numpy as np

from blockenv.agents.search.beams import search_tray
from blockenv.agents.search.features.block import set_tray, slot_count
from blockenv.agents.search.ranking import ranked
from blockenv.compiler.bitboard import load, store
from blockenv.compiler.decorators import inline, kernel, routine
from blockenv.engine.placing import footprint, settle
from blockenv.engine.records import Record, Records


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
    board, state.streak, state.grace, _, bonus = settle(
        rules, filled, np.int64(state.streak), np.int64(state.grace), slot_count(left)
    )
    store(state.board, board)
    return left, piece.cells + bonus
