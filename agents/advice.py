"""The hint's answers in compiled code: advice, a move's rating, and how bad a mistake is.

Python, JavaScript and C all call `answer`, and only copy its record into their own types.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from blockenv.agents.reasons import FACTS, explain, explain_partial
from blockenv.agents.search.beam import WORKSPACE, search_tray
from blockenv.agents.search.expectimax import MOST_CANDIDATES, TREE, best_first_move, best_plan, play_first
from blockenv.agents.search.features.block import set_tray, thread_record
from blockenv.agents.search.plan import (
    NO_MOVE,
    PLAN,
    decode_move,
    encode_move,
    greedy_move,
    is_same_move,
    play_move,
    play_plan,
)
from blockenv.agents.search.planner import Planner
from blockenv.agents.search.top_k import ranked
from blockenv.agents.search.value import SAFE, planned_streak
from blockenv.compiler.bitboard import clear_lsb, load, lsb
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.compiler.text import TEXT
from blockenv.engine.actions import decode_action, encode_action
from blockenv.engine.moves import held_pieces, placements
from blockenv.engine.records import MOST_PLANNED, STATE, Record, Records

TASKS = ("act", "advise", "judge", "rate", "worth")
ACT, ADVISE, JUDGE, RATE, WORTH = range(len(TASKS))
"""What to work out.

- `ACT`: only the first action.
- `ADVISE`: the advice, which is the fields of `ANSWER` up to `reason`.
- `JUDGE`: the advice, and a given move's `move_risk`, `regret` and `lost_tray` beside it.
- `RATE`: a given move's `move_worth` and `move_risk`.
- `WORTH`: only its `move_worth`.
"""

PLANS_COMPARED = 24
MOST_ALTERNATIVES = 3
HIGHEST_RISK = 0.99  # 1 is kept for a tray that is lost.
LOST_WORTH = -1e9  # Of a move that loses the tray, to networks that put no price on a death.

_LOG_10 = math.log(10)
_LOWEST_LOG_RISK = -46.0  # About 1e-20. Smaller risks would need powers of ten that are not exact.

ALTERNATIVE = np.dtype([("action", np.int64), ("risk", np.float64), ("points", np.int64)])

ANSWER = np.dtype(
    [
        ("length", np.int64),  # of the plan; 0 if no move is legal
        ("actions", np.int64, MOST_PLANNED),
        ("pieces", np.int64, MOST_PLANNED),  # for each, its piece's index in the tray followed by the preview
        ("points", np.int64),
        ("whole", np.int64),
        ("risk", np.float64),  # a chance; 1 if the plan is not whole, else NaN if the networks cannot tell
        ("alternative_count", np.int64),
        ("alternatives", ALTERNATIVE, MOST_ALTERNATIVES),
        ("reason", TEXT),
        ("move_risk", np.float64),  # of the best plan that starts with the move asked about
        ("move_worth", np.float64),
        ("lost_tray", np.int64),  # 1 if that move loses the game, and the advice would not
        ("regret", np.float64),  # how much worse it is than the advice, in risk or in worth
        ("end", STATE),  # what the plan leaves
    ]
)

SCRATCH = np.dtype(
    [
        ("work", WORKSPACE),
        ("plans", PLAN, PLANS_COMPARED),  # the search's best
        ("later_plans", PLAN, MOST_CANDIDATES),  # the same, from later in the tray
        ("plan", PLAN),  # the one that is advised or rated
        ("tree", TREE),
        ("facts", FACTS),
    ]
)


def answer_all(
    planner: Planner, states: Records, trays: Records, task: int, actions: ArrayLike = 0
) -> Records:
    """Return an `ANSWER` record for each position. `actions` are the moves to rate or judge."""
    answers, moves = np.zeros(len(states), ANSWER), np.full(len(states), actions, np.int64)
    _answer_each(*planner.tables, thread_record(SCRATCH), states, trays, task, moves, answers)
    return answers


@kernel
def _answer_each(
    table: Records,
    geometry: Records,
    search: Records,
    scratch: Records,
    states: Records,
    trays: Records,
    task: int,
    actions: NDArray[np.int64],
    answers: Records,
) -> None:
    for index in range(len(states)):
        state, tray, action = states[index], trays[index], actions[index]
        answer(table[0], geometry[0], search[0], scratch[0], state, tray, task, action, answers[index])


@routine
def answer(
    rules: Record,
    geometry: Record,
    search: Record,
    scratch: Record,
    state: Record,
    tray: Records,
    task: int,
    action: int,
    out: Record,
) -> None:
    """Fill in a zeroed `ANSWER`. `action` is the move to rate or judge, which must be legal."""
    if held_pieces(tray) and task < RATE:
        _advise(rules, geometry, search, scratch, state, tray, task == ACT, out)
    if task >= RATE:
        _rate(rules, geometry, search, scratch, state, tray, action, task == RATE, out)
    elif task == JUDGE:
        _judge(rules, geometry, search, scratch, state, tray, action, out)


@inline
def _advise(
    rules: Record,
    geometry: Record,
    search: Record,
    scratch: Record,
    state: Record,
    tray: Records,
    move_only: bool,
    out: Record,
) -> None:
    work, plan, held = scratch.work, scratch.plan, held_pieces(tray)
    plans = scratch.plans[: _search(rules, geometry, search, work, state, tray, held, scratch.plans[:])]
    out.whole = len(plans) > 0
    if _needs_first_move(rules, search, plans):
        move = best_first_move(rules, geometry, search, work, scratch.tree, state, tray, plans)
        if move == NO_MOVE:
            return
        out.whole = _plan_after(rules, geometry, search, scratch, state, tray, move)[0]
    elif out.whole:
        scratch.plan = plans[best_plan(rules, geometry, search, work, scratch.tree, plans)]
    else:
        _plan_lost_tray(rules, scratch, state, tray)
    if out.whole and not move_only:
        _follow(rules, geometry, search, scratch, state, tray)
    _write_actions(rules, plan, out)
    if move_only or not plan.length:
        return

    out.end = state
    out.points = play_plan(rules, out.end, tray, held, plan)
    if out.whole:
        out.risk, work.state = _shown_risk(search, np.float64(plan.log_risk)), state
        explain(rules, work.state, tray, plan, search.goal + 0, scratch.facts, out.reason)
        _list_alternatives(rules, search, scratch, state, tray, plans, out)
    else:
        out.risk = 1
        explain_partial(rules, tray, out.reason)


@routine
def _search(
    rules: Record,
    geometry: Record,
    search: Record,
    work: Record,
    state: Record,
    tray: Records,
    held: int,
    out: Records,
) -> int:
    """Fill `out` with the best plans for the pieces `held`, and return how many there are."""
    set_tray(work.block, tray)
    best = search_tray(rules, geometry, search, work, state, held, len(out))
    for rank in range(best.size):
        out[rank] = ranked(best, rank)
    return int(best.size)


@inline
def _needs_first_move(rules: Record, search: Record, plans: Records) -> bool:
    """Return whether, with a refill, expectimax should choose the first move."""
    if not rules.refills:
        return False
    if not len(plans):  # With one slot, a stuck piece cannot wait for a better board.
        return bool(rules.tray_size > 1)
    if search.has_risk:
        return bool(plans[0].log_risk > search.expectimax.threshold)
    return bool(rules.tray_size + rules.preview <= 2)  # With more in view, the plan alone does well.


@inline
def _write_actions(rules: Record, plan: Record, out: Record) -> None:
    """Copy a plan's moves as actions. A piece of the preview is played from the slot that it refills."""
    out.length = plan.length
    for step in range(plan.length):
        index, turn, cell = decode_move(plan.moves[step] + 0)
        slot = (
            index
            if index < rules.tray_size
            else decode_action(rules, out.actions[index - rules.tray_size])[0]
        )
        out.actions[step], out.pieces[step] = encode_action(rules, slot, turn, cell), index


@routine
def _plan_after(
    rules: Record, geometry: Record, search: Record, scratch: Record, state: Record, tray: Records, move: int
) -> tuple[bool, float]:
    """Set `scratch.plan` to the best that starts with a move. Return whether it is whole, and its worth."""
    work, plan, costs = scratch.work, scratch.plan, search.costs
    left, gain = play_first(rules, search, work, state, tray, move)
    plan.moves[0], plan.length = move, 1
    if not _search(rules, geometry, search, work, work.state, tray, left, scratch.later_plans[:1]):
        return False, gain - costs.price - costs.streak_price if costs.price else LOST_WORTH
    rest = scratch.later_plans[0]
    plan.length, plan.log_risk = 1 + rest.length, rest.log_risk
    for step in range(rest.length):
        plan.moves[1 + step] = rest.moves[step]
    return True, gain - rest.rating


@routine
def _follow(
    rules: Record, geometry: Record, search: Record, scratch: Record, state: Record, tray: Records
) -> None:
    """Make `scratch.plan` what following the hint plays, after its first move.

    A search from later in the tray looks more closely, and may change the plan. So this searches again after
    each move. With a refill the next piece may change the plan anyway, and it is left as it is.
    """
    work, plan, held = scratch.work, scratch.plan, held_pieces(tray)
    work.state = state
    for step in range(0 if rules.refills else plan.length - 1):
        held = play_move(rules, work.state, tray, held, plan.moves[step] + 0)[0]
        plans = scratch.later_plans[:]
        plans = plans[: _search(rules, geometry, search, work, work.state, tray, held, plans)]
        rest = plans[best_plan(rules, geometry, search, work, scratch.tree, plans)]
        plan.moves[step + 1], plan.log_risk = rest.moves[0], rest.log_risk


@inline
def _list_alternatives(
    rules: Record, search: Record, scratch: Record, state: Record, tray: Records, plans: Records, out: Record
) -> None:
    """List the first moves of the lesser plans, but none that the advice plays or that is already listed.

    Their risks are those of the plans as found. Following each, as `_rate` does, would cost several searches.
    """
    work, listed = scratch.work, out.alternatives
    for plan in plans:
        move, count, is_new = plan.moves[0] + 0, out.alternative_count, True
        for step in range(out.length):
            is_new &= not is_same_move(tray, move, scratch.plan.moves[step] + 0)
        for index in range(count):
            is_new &= not is_same_move(tray, move, _as_move(rules, listed[index].action))
        if is_new and count < MOST_ALTERNATIVES:
            risk, work.state = _shown_risk(search, np.float64(plan.log_risk)), state
            while search.goal == SAFE and count and listed[count - 1].risk > risk:  # The safest comes first.
                listed[count] = listed[count - 1]
                count -= 1
            slot, turn, cell = decode_move(move)
            listed[count].action, listed[count].risk = encode_action(rules, slot, turn, cell), risk
            listed[count].points = play_plan(rules, work.state, tray, held_pieces(tray), plan)
            out.alternative_count += 1


@inline
def _as_move(rules: Record, action: int) -> int:
    slot, turn, cell = decode_action(rules, action)
    return encode_move(slot, turn, cell)


@inline
def _plan_lost_tray(rules: Record, scratch: Record, state: Record, tray: Records) -> None:
    """For a lost tray, find the first move that scores most with greedy play after it."""
    work, trial, scratch.plan.length = scratch.work, scratch.plans[0], 0
    for slot in range(rules.tray_size):
        for turn in range(tray[slot].turn_count):
            legal = placements(tray[slot].turns[turn], load(state.board))
            while legal:
                move, legal = encode_move(slot, turn, lsb(legal)), clear_lsb(legal)
                work.state, held, trial.length, trial.points = state, held_pieces(tray), 0, 0
                while move != NO_MOVE:
                    held, points = play_move(rules, work.state, tray, held, move)
                    trial.moves[trial.length] = move
                    trial.length, trial.points = trial.length + 1, trial.points + points
                    move = greedy_move(rules, work.state, tray, held)[0]
                if not scratch.plan.length or trial.points > scratch.plan.points:
                    scratch.plan = trial


@routine
def _rate(
    rules: Record,
    geometry: Record,
    search: Record,
    scratch: Record,
    state: Record,
    tray: Records,
    action: int,
    with_risk: bool,
    out: Record,
) -> None:
    """Set `move_worth`, `lost_tray` and perhaps `move_risk`, by the best plan that starts with an action."""
    whole, out.move_worth = _plan_after(
        rules, geometry, search, scratch, state, tray, _as_move(rules, action)
    )
    out.lost_tray = not whole and not (rules.refills and rules.tray_size > 1)
    if search.costs.streak_price:  # Points grow with the streak, so scale from the planned one to the real.
        out.move_worth = out.move_worth * max(state.streak, 1) / planned_streak(rules, 1)
    if whole and with_risk:
        _follow(rules, geometry, search, scratch, state, tray)
        out.move_risk = _shown_risk(search, np.float64(scratch.plan.log_risk))
    elif with_risk:
        out.move_risk = 1 if search.has_risk else np.nan


@inline
def _judge(
    rules: Record,
    geometry: Record,
    search: Record,
    scratch: Record,
    state: Record,
    tray: Records,
    action: int,
    out: Record,
) -> None:
    """Compare a move with the advice in `out`: by risk under the goal `safe`, and otherwise by worth."""
    if not out.whole or action == out.actions[0]:
        out.move_risk = out.risk
    elif search.goal == SAFE and search.has_risk:
        _rate(rules, geometry, search, scratch, state, tray, action, True, out)
        out.regret = max(out.move_risk - out.risk, 0)
    else:
        _rate(rules, geometry, search, scratch, state, tray, out.actions[0], False, out)
        best_worth = out.move_worth
        _rate(rules, geometry, search, scratch, state, tray, action, True, out)
        regret = best_worth - out.move_worth
        out.regret = regret if regret > 0.05 * search.has_risk else 0  # Less than that shows as 0.0 points.


@routine
def _shown_risk(search: Record, log_risk: float) -> float:
    return rounded_risk(log_risk) if search.has_risk else np.nan


@inline
def rounded_risk(log_risk: float) -> float:
    """Return `exp(log_risk)` to three digits, by arithmetic that gives the same bits on every machine."""
    rest, scale = min(max(log_risk, _LOWEST_LOG_RISK), 0.0), 100.0
    while rest < 0:
        rest, scale = rest + _LOG_10, scale * 10
    leading = 1.0
    for term in range(30, 0, -1):  # The Taylor series of exp(rest), which is from 1 to 10.
        leading = 1 + leading * rest / term
    return min(int(leading * 100 + 0.5) / scale, HIGHEST_RISK)
