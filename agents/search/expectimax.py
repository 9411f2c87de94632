"""Expectimax: comparing a few choices by the mean rating of the best plan after each deal that might come.

With whole trays it looks past the tray, at the boards that the best plans leave. The risk network errs by
about a quarter between one position's best boards, and the mean over the next tray corrects much of that.

With a refill, the beam search plans the pieces in view as if no others would come. But one comes after the
first move, and the plan can then change. So first moves are compared over the next piece.

The deals depend on the rules alone, so no later piece of a real game is ever seen.
"""

import numpy as np

from blockenv.agents.search.beam import LAST, RISK_NETWORK, actor_moves, rate_block, run_sweeps
from blockenv.agents.search.features.block import set_lane
from blockenv.agents.search.loss_chance import SORTED_BAG, chance_of_loss, sort_bag
from blockenv.agents.search.plan import NO_MOVE, PLAN, decode_move, is_same_move, play_move
from blockenv.agents.search.top_k import ranked
from blockenv.agents.search.value import chance, planned_streak
from blockenv.compiler.bitboard import has_cell, load, popcount, store
from blockenv.compiler.floats import LANES
from blockenv.compiler.jit import inline, routine
from blockenv.engine.dealing import pick
from blockenv.engine.moves import held_pieces, placement_count, placements
from blockenv.engine.records import MOST_PLANNED, MOST_SLOTS, STATE, Record, Records

MOST_CANDIDATES, _MOST_DRAWS, _MOST_LEAVES, _CACHED = 16, 128, 1024, 64

_DRAW = np.dtype(
    [
        ("weight", np.float64),  # its share of the mean
        ("cost", np.float64),  # the rating of its best plan, or infinity if it has none
        ("pieces", np.uint8, 2 * MOST_SLOTS),  # indexes in a bag
    ]
)

TREE = np.dtype(
    [
        ("candidates", np.int16, MOST_CANDIDATES),  # the first moves that are compared
        ("draws", _DRAW, _MOST_DRAWS),
        ("leaves", PLAN, _MOST_LEAVES),  # the best few plans after each draw
        ("leaf_draws", np.int16, _MOST_LEAVES),
        ("bag", SORTED_BAG),
        # A transposition table of the latest boards, since a tray's later hints meet the same ones.
        ("owner", np.int64),  # the `key` of the search that filled it
        ("stored", np.int64),
        ("states", STATE, _CACHED),
        ("costs", np.float64, _CACHED),
    ]
)
"""The working memory of expectimax."""

# Whole trays

_GAP_SLOPE = 3  # A rival that is behind by the cost of the whole risk counts as this much lower a log risk.
_NETWORK_DRAWS = 16  # The risk network's own estimate is about as good as the mean of so many draws.
_EXAMINED = 32.0
_STRIDES = (0.6180339887, 0.4142135624, 0.7320508076, 0.6457513111)
"""Irrational steps, one for each slot, which spread the draws evenly over the bag."""


@routine
def best_plan(
    rules: Record, geometry: Record, search: Record, work: Record, tree: Record, plans: Records
) -> int:
    """Return the rank of the best of a search's whole plans. It may change the block's tray."""
    count = 0 if rules.refills else _contenders(search, plans)
    if count < 2:
        return 0
    if tree.owner != search.key or not tree.stored:
        tree.owner, tree.stored = search.key, 0
        sort_bag(rules, tree.bag)
    costs, draws = search.costs, search.expectimax.draws
    lowest, best = np.inf, 0
    for rank in range(count):
        plan = plans[rank]
        estimate = _risk_cost(costs, plan) - np.float64(costs.value_unit) * plan.value
        error = _cost_of_next_tray(rules, geometry, search, work, tree, plan) - estimate
        rating = plan.rating + error * draws / (draws + _NETWORK_DRAWS)
        if rating < lowest:
            lowest, best = rating, rank
    return best


@inline
def _contenders(search: Record, plans: Records) -> int:
    """Return how many plans are worth a closer look. The riskier the best one is, the more."""
    wide, wider = np.float64(search.sweeps[1].threshold), search.sweeps[2].threshold
    if not search.costs.price or wider == np.inf:
        return 0
    excess = plans[0].log_risk - wide - search.expectimax.threshold * (wider - wide)
    highest, count = plans[0].rating + _risk_cost(search.costs, plans[0]) * excess / _GAP_SLOPE, 0
    while count < min(len(plans), search.expectimax.candidates) and plans[count].rating < highest:
        count += 1
    return count


@routine
def _risk_cost(costs: Record, plan: Record) -> float:
    streak_cost = costs.streak_price * chance(np.float64(plan.streak_risk)) if costs.streak_price else 0.0
    return float(costs.price * chance(np.float64(plan.log_risk)) + streak_cost)


@inline
def _cost_of_next_tray(
    rules: Record, geometry: Record, search: Record, work: Record, tree: Record, plan: Record
) -> float:
    """Return the mean rating of the next tray after a plan. Lost trays are rare, so they are not sampled."""
    board = load(plan.board)
    for index in range(min(tree.stored, _CACHED)):
        state = tree.states[index]
        if load(state.board) == board and state.streak == plan.streak and state.grace == plan.grace:
            return float(tree.costs[index])
    index, tree.stored, draws = tree.stored % _CACHED, tree.stored + 1, tree.draws[: search.expectimax.draws]
    state = tree.states[index]
    store(state.board, board)
    state.streak, state.grace = plan.streak, plan.grace
    _draw_trays(rules, tree.bag.pieces[: rules.piece_count], draws)
    _rate_draws(rules, geometry, search, work, tree, state, tree.bag.pieces[:], draws, 0, rules.tray_size + 0)

    total = placed = 0.0
    for draw in draws:
        if draw.cost < np.inf:
            total, placed = total + draw.weight * draw.cost, placed + draw.weight
    loss = chance_of_loss(rules, tree.bag, board, _EXAMINED, 0.5)[0] if placed else 1.0
    price = np.float64(search.costs.price) + search.costs.streak_price
    tree.costs[index] = loss * price + (1 - loss) * total / (placed or 1.0)
    return float(tree.costs[index])


@inline
def _draw_trays(rules: Record, pieces: Records, draws: Records) -> None:
    """Fill in trays that favour bulky pieces, and the importance weights that undo this."""
    total = 0.0
    for piece in pieces:
        total += piece.weight * _bulk(piece)
    for number in range(len(draws)):
        draw = draws[number]
        draw.weight = 1
        for slot in range(rules.tray_size):
            along = (number + 0.5) * _STRIDES[slot]
            ticket, rank = (along - int(along)) * total, -1
            while ticket >= 0 and rank + 1 < len(pieces):
                rank += 1
                ticket -= pieces[rank].weight * _bulk(pieces[rank])
            draw.pieces[slot], draw.weight = rank, draw.weight / _bulk(pieces[rank])


@routine
def _bulk(piece: Record) -> float:
    """Return about how much a piece adds to a tray's danger: more for more cells, and for fewer places."""
    return float((piece.cells + 2) / popcount(load(piece.turns[0].anchors)))


@routine
def _rate_draws(
    rules: Record,
    geometry: Record,
    search: Record,
    work: Record,
    tree: Record,
    state: Record,
    bag: Records,
    draws: Records,
    kept: int,
    dealt: int,
) -> None:
    """Set each draw's cost, when `dealt` of its pieces join the first `kept` of the block's tray.

    The risk network is most of the work. So it rates the leaves of all draws together, in full blocks.
    """
    block, sweeps, held, count = work.block, search.expectimax.sweeps[:], (1 << kept + dealt) - 1, 0
    for number in range(len(draws)):
        for slot in range(dealt):
            block.tray[kept + slot] = bag[draws[number].pieces[slot]]
        best = run_sweeps(rules, geometry, search, sweeps, work, state, held, sweeps[0].widths[LAST] + 0)
        draws[number].cost = np.inf
        for rank in range(best.size):
            tree.leaves[count], tree.leaf_draws[count], count = ranked(best, rank), number, count + 1

    block.left = 0
    for first in range(0, count, LANES):
        leaves = tree.leaves[first : min(first + LANES, count)]
        for lane in range(len(leaves)):
            set_lane(block, lane, load(leaves[lane].board), leaves[lane], leaves[lane].points)
        rate_block(rules, geometry, search, RISK_NETWORK, work)
        for lane in range(len(leaves)):
            draw = draws[tree.leaf_draws[first + lane]]
            draw.cost = min(draw.cost, block.rating[lane])


# A refill

_DEATH = 8.0
"""The cost of having no legal move, where pieces that cannot all be placed yet cost 1."""
_DISCOUNT = 0.8  # A risk that is still to come costs less than a stuck piece now.


@routine
def best_first_move(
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
        cost = _cost_of_next_piece(rules, geometry, search, work, tree, kept) - gain
        if cost < lowest:
            lowest, best = cost, move + 0
    return best


@routine
def play_first(
    rules: Record, search: Record, work: Record, state: Record, tray: Records, move: int
) -> tuple[int, float]:
    """Set `work.state` to the state after a move. Return the pieces left, and the move's own worth."""
    work.state = state
    if not search.costs.price:
        return play_move(rules, work.state, tray, held_pieces(tray), move)[0], 0.0
    work.state.streak = streak = planned_streak(rules, state.streak + 0)
    left, points = play_move(rules, work.state, tray, held_pieces(tray), move)
    return left, points - np.float64(search.costs.streak_price) * (work.state.streak < streak)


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
def _cost_of_next_piece(
    rules: Record, geometry: Record, search: Record, work: Record, tree: Record, kept: int
) -> float:
    """Return the mean rating from `work.state`, when a new piece joins the block's first `kept`."""
    most = search.expectimax.draws // (2 if rules.turning else 1)  # Turning makes each search dearer.
    costs, draws = search.costs, tree.draws[: min(rules.piece_count, most)]
    for number in range(len(draws)):
        draws[number].pieces[0], draws[number].weight = _drawn(rules, number, len(draws))
    _rate_draws(rules, geometry, search, work, tree, work.state, rules.bag[:], draws, kept, 1)

    total, price = 0.0, np.float64(costs.price) + costs.streak_price if costs.price else 1.0
    for draw in draws:
        if draw.cost < np.inf:  # With no price, a rating is a log risk.
            total += draw.weight * (draw.cost if costs.price else _DISCOUNT * chance(draw.cost))
        else:
            work.block.tray[kept] = rules.bag[draw.pieces[0]]
            total += draw.weight * price * (_DEATH if _is_early_death(rules, work, kept + 1) else 1)
    return total


@inline
def _drawn(rules: Record, draw: int, draws: int) -> tuple[int, float]:
    """Return a draw's piece and its share of the mean. A large bag is sampled at evenly spaced weights."""
    if draws == rules.piece_count:
        return draw, rules.bag[draw].weight / rules.total_weight
    return pick(rules, (2 * draw + 1 << 31) // draws), 1 / draws


@inline
def _is_early_death(rules: Record, work: Record, pieces: int) -> bool:
    """Return whether no move is legal, in rules where a stuck piece could otherwise have waited."""
    moves = 0
    for index in range(min(rules.tray_size, pieces)):
        moves += placement_count(work.block.tray[index], load(work.state.board))
    return bool(rules.tray_size > 1 and not moves)
