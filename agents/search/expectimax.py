"""Expectimax over the next piece, for rules that refill the tray after every move.

The beam search plans the pieces in view as if no others would come. But one comes after the first move, and
the plan can then change. So a few first moves are compared by the mean rating of the best plan after each
piece that might come.
"""

import numpy as np

from blockenv.agents.search.beam import LAST, RISK_NETWORK, actor_moves, rate_block, run_sweeps
from blockenv.agents.search.features.block import set_lane
from blockenv.agents.search.plan import NO_MOVE, PLAN, decode_move, is_same_move, play_move
from blockenv.agents.search.top_k import ranked
from blockenv.agents.search.value import chance, planned_streak
from blockenv.compiler.bitboard import has_cell, load
from blockenv.compiler.floats import LANES
from blockenv.compiler.jit import inline, routine
from blockenv.engine.dealing import pick
from blockenv.engine.moves import held_pieces, piece_count, placement_count, placements
from blockenv.engine.records import MOST_PLANNED, Record, Records

_MOST_CANDIDATES, _MOST_DRAWS = 8, 64
_MOST_LEAVES = 16 * _MOST_DRAWS

TREE = np.dtype(
    [
        ("candidates", np.int16, _MOST_CANDIDATES),  # the first moves that are compared
        ("leaves", PLAN, _MOST_LEAVES),  # under one of them, the best few plans after each draw
        ("draws", np.int16, _MOST_LEAVES),  # each leaf's draw
        ("costs", np.float64, _MOST_DRAWS),  # each draw's lowest
    ]
)
"""The working memory of `best_on_average`."""

_DEATH = 8.0
"""The cost of having no legal move, where pieces that cannot all be placed yet cost 1."""
_DISCOUNT = 0.8  # A risk that is still to come costs less than a stuck piece now.


@routine
def best_on_average(
    rules: Record,
    geometry: Record,
    search: Record,
    work: Record,
    tree: Record,
    state: Record,
    tray: Records,
    plans: Records,
) -> int:
    """Return the best first move, or `NO_MOVE`. It is given the best plans, and changes the block's tray."""
    count = _list_candidates(rules, geometry, search, work, tree, state, tray, plans)
    if count < 2:
        return int(tree.candidates[0]) if count else NO_MOVE
    lowest, best = np.inf, NO_MOVE
    for move in tree.candidates[:count]:
        left, gain = play_first(rules, search, work, state, tray, move + 0)
        kept = 0
        for index in range(MOST_PLANNED):
            if left >> index & 1:
                work.block.tray[kept], kept = tray[index], kept + 1
        cost = _expected_cost(rules, geometry, search, work, tree, kept) - gain
        if cost < lowest:
            lowest, best = cost, move + 0
    return best


@routine
def play_first(
    rules: Record, search: Record, work: Record, state: Record, tray: Records, move: int
) -> tuple[int, float]:
    """Set `work.state` to the state after a move. Return the pieces left, and the move's own worth."""
    costs, streak = search.costs, planned_streak(rules, state.streak + 0)
    work.state = state
    if costs.price:
        work.state.streak = streak
    left, points = play_move(rules, work.state, tray, held_pieces(tray), move)
    return left, points - np.float64(costs.streak_price) * (
        work.state.streak < streak
    ) if costs.price else 0.0


@inline
def _list_candidates(
    rules: Record,
    geometry: Record,
    search: Record,
    work: Record,
    tree: Record,
    state: Record,
    tray: Records,
    plans: Records,
) -> int:
    """Fill `tree.candidates` with moves of the best plans and then the PPO actor's. Return how many.

    The search keeps one order of moves that reach the same board. Here the order matters, so any move of a
    plan that can be played now is a candidate.
    """
    count, most = 0, search.expectimax.candidates
    for plan in plans:
        for move in plan.moves[: plan.length]:
            index, turn, cell = decode_move(move + 0)
            is_legal = has_cell(placements(tray[index].turns[turn], load(state.board)), cell)
            if is_legal and index < rules.tray_size and count < most - 1:
                count = _add_if_new(tree, count, tray, move + 0)
    favourites = actor_moves(rules, geometry, search, work, state, held_pieces(tray), most + 0)
    for rank in range(favourites.size):
        if count < most:
            count = _add_if_new(tree, count, tray, ranked(favourites, rank).moves[0] + 0)
    return count


@routine
def _add_if_new(tree: Record, count: int, tray: Records, move: int) -> int:
    for other in tree.candidates[:count]:
        if is_same_move(tray, move, other + 0):
            return count
    tree.candidates[count] = move
    return count + 1


@inline
def _expected_cost(
    rules: Record, geometry: Record, search: Record, work: Record, tree: Record, kept: int
) -> float:
    """Return the mean rating from `work.state`, when a new piece joins the block's first `kept`.

    The risk network is most of the work. So it rates the leaves of all draws together, in full blocks.
    """
    block, costs, sweeps, held = work.block, search.costs, search.expectimax.sweeps[:], (2 << kept) - 1
    price = np.float64(costs.price) + costs.streak_price if costs.price else 1.0
    most = search.expectimax.draws // (2 if rules.turning else 1)  # Turning makes each search dearer.
    draws, count = min(rules.piece_count, most), 0
    for draw in range(draws):
        block.tray[kept] = rules.bag[_drawn(rules, draw, draws)[0]]
        best = run_sweeps(
            rules, geometry, search, sweeps, work, work.state, held, sweeps[0].shortlists[LAST] + 0
        )
        tree.costs[draw] = (
            np.inf if best.size else price * (_DEATH if _is_early_death(rules, work, held) else 1)
        )
        for rank in range(best.size):
            tree.leaves[count], tree.draws[count], count = ranked(best, rank), draw, count + 1

    block.left = 0
    for first in range(0, count, LANES):
        leaves = tree.leaves[first : min(first + LANES, count)]
        for lane in range(len(leaves)):
            set_lane(block, lane, load(leaves[lane].board), leaves[lane], leaves[lane].points)
        rate_block(rules, geometry, search, RISK_NETWORK, work)
        for lane in range(len(leaves)):
            rating, draw = np.float64(block.rating[lane]), tree.draws[first + lane]
            cost = rating if costs.price else _DISCOUNT * chance(rating)  # With no price, it is a log risk.
            tree.costs[draw] = min(tree.costs[draw], cost)

    total = 0.0
    for draw in range(draws):
        total += _drawn(rules, draw, draws)[1] * tree.costs[draw]
    return total


@inline
def _drawn(rules: Record, draw: int, draws: int) -> tuple[int, float]:
    """Return a draw's piece and its share of the mean. A large bag is sampled at evenly spaced weights."""
    if draws == rules.piece_count:
        return draw, rules.bag[draw].weight / rules.total_weight
    return pick(rules, (2 * draw + 1 << 31) // draws), 1 / draws


@inline
def _is_early_death(rules: Record, work: Record, held: int) -> bool:
    """Return whether no move is legal, in rules where a stuck piece could otherwise have waited."""
    moves = 0
    for index in range(min(rules.tray_size, piece_count(held))):
        moves += placement_count(work.block.tray[index], load(work.state.board))
    return bool(rules.tray_size > 1 and not moves)
