"""The hint's answers in compiled code: advice, a move's rating, and how bad a mistake is.

Python, JavaScript and C all call `answer`, and only copy its record into their own types.
"""

import math

import numpy as np

from blockenv.agents.reasons import FACTS, LOST, explain
from blockenv.agents.search.beam import WORKSPACE, exact_points, play_action, search_tray
from blockenv.agents.search.features.block import set_tray, thread_record
from blockenv.agents.search.planner import Planner
from blockenv.agents.search.top_k import PLAN, ranked
from blockenv.agents.search.value import SAFE, planned_streak
from blockenv.compiler.bitboard import clear_lsb, load, lsb
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.compiler.text import TEXT, append
from blockenv.engine.actions import NO_ACTION, decode_action, encode_action
from blockenv.engine.game import greedy_move
from blockenv.engine.moves import placements
from blockenv.engine.records import TRAY_SIZE, Record, Records

TASKS = ("act", "advise", "rate", "judge")
ACT, ADVISE, RATE, JUDGE = range(len(TASKS))
"""`ACT` sets only `actions[0]`. `ADVISE` sets the advice, `RATE` the rating of a move, and `JUDGE` all."""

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
        ("actions", np.int64, TRAY_SIZE),
        ("points", np.int64),
        ("whole", np.int64),
        ("risk", np.float64),  # every risk is NaN if the networks cannot tell
        ("alternative_count", np.int64),
        ("alternatives", ALTERNATIVE, MOST_ALTERNATIVES),
        ("reason", TEXT),
        ("move_risk", np.float64),  # of the best plan that starts with the move asked about
        ("move_plan", np.int64, TRAY_SIZE),  # the actions after that move
        ("move_worth", np.float64),
        ("lost_tray", np.int64),  # 1 if no plan that starts with it places the tray
        ("loss", np.float64),  # how much worse it is than the advice, in risk or in worth; 0 for no mistake
    ]
)

SCRATCH = np.dtype([("work", WORKSPACE), ("plans", PLAN, PLANS_COMPARED), ("facts", FACTS)])


def answer_all(planner: Planner, states: Records, trays: Records, task: int, action: int = 0) -> Records:
    """Return an `ANSWER` record for each position."""
    answers = np.zeros(len(states), ANSWER)
    _answer_each(*planner.tables, thread_record(SCRATCH), states, trays, task, action, answers)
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
    action: int,
    answers: Records,
) -> None:
    for index in range(len(states)):
        state, tray = states[index], trays[index]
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
    work = scratch.work
    held = set_tray(work.block, tray)
    if task != RATE and held:
        _advise(rules, geometry, search, scratch, state, held, task == ACT, out)
    if task == RATE:
        _rate(rules, geometry, search, work, state, held, action, out)
    elif task == JUDGE:
        _judge(rules, geometry, search, work, state, held, action, out)


@inline
def _advise(
    rules: Record,
    geometry: Record,
    search: Record,
    scratch: Record,
    state: Record,
    held: int,
    move_only: bool,
    out: Record,
) -> None:
    work = scratch.work
    best = search_tray(rules, geometry, search, work, state, held, 1 if move_only else PLANS_COMPARED)
    if not best.size:
        _plan_lost_tray(rules, work, state, held, out)
        return
    plans = scratch.plans[: best.size]
    for rank in range(best.size):
        plans[rank] = ranked(best, rank)
    out.whole, out.length, out.actions[0] = 1, plans[0].length, plans[0].actions[0]
    if move_only:
        return
    work.state = state
    out.risk = _shown_risk(search, _follow(rules, geometry, search, work, held, plans[0], out.actions))
    out.points = exact_points(rules, work, state, held, out)
    _list_alternatives(rules, search, work, state, held, plans, out)
    work.state, actions = state, out.actions[: out.length]
    explain(rules, work.state, work.block.tray, actions, search.goal + 0, scratch.facts, out.reason)


@routine
def _follow(
    rules: Record, geometry: Record, search: Record, work: Record, held: int, plan: Record, actions: Records
) -> float:
    """Follow the hint from `work.state` to the end of the tray, starting with the first move of `plan`.

    A search from later in the tray looks more closely, and may change the plan. So it searches again after
    each move, and writes the moves into `actions`. Return the log risk of the last board.
    """
    length = plan.length
    for step in range(length):
        actions[step] = plan.actions[0]
        if step + 1 < length:
            held = play_action(rules, work, held, actions[step])[0]
            plan = ranked(search_tray(rules, geometry, search, work, work.state, held, 1), 0)
    return np.float64(plan.risk)


@inline
def _list_alternatives(
    rules: Record, search: Record, work: Record, state: Record, held: int, plans: Records, out: Record
) -> None:
    """List the first moves of the lesser plans, but none that the advice plays or that is already listed."""
    tray, listed = work.block.tray, out.alternatives
    for plan in plans:
        action, count, is_new = plan.actions[0] + 0, out.alternative_count, True
        for step in range(out.length):
            is_new &= not _is_same_move(rules, tray, action, out.actions[step])
        for index in range(count):
            is_new &= not _is_same_move(rules, tray, action, listed[index].action)
        if is_new and count < MOST_ALTERNATIVES:
            risk = _shown_risk(search, np.float64(plan.risk))
            while search.goal == SAFE and count and listed[count - 1].risk > risk:  # The safest comes first.
                listed[count] = listed[count - 1]
                count -= 1
            listed[count].action, listed[count].risk = action, risk
            listed[count].points = exact_points(rules, work, state, held, plan)
            out.alternative_count += 1


@routine
def _is_same_move(rules: Record, tray: Records, action: int, other: int) -> bool:
    """Return whether two actions put equal pieces on the same cell."""
    (slot, cell), (other_slot, other_cell) = decode_action(rules, action), decode_action(rules, other)
    return bool(cell == other_cell and load(tray[slot].mask) == load(tray[other_slot].mask))


@inline
def _plan_lost_tray(rules: Record, work: Record, state: Record, held: int, out: Record) -> None:
    """For a tray that cannot be placed whole, find the one or two moves that score most."""
    tray = work.block.tray
    for slot in range(TRAY_SIZE):
        legal = placements(tray[slot], load(state.board))
        while legal:
            first, legal = encode_action(rules, slot, lsb(legal)), clear_lsb(legal)
            work.state = state
            left, points = play_action(rules, work, held, first)
            second, more, _ = greedy_move(rules, work.state, tray, left)
            if points + more > out.points or not out.length:
                out.actions[0], out.actions[1], out.points = first, second, points + more
                out.length = 1 + (second != NO_ACTION)
    out.risk = 1
    append(out.reason, LOST)


@routine
def _rate(
    rules: Record,
    geometry: Record,
    search: Record,
    work: Record,
    state: Record,
    held: int,
    action: int,
    out: Record,
) -> None:
    """Set `move_risk`, `move_worth` and `lost_tray`, from the best plan that starts with the action."""
    costs, streak = search.costs, planned_streak(rules, state.streak + 0)
    work.state = state
    if costs.price:
        work.state.streak = streak
    left, points = play_action(rules, work, held, action)
    lapse = costs.lapse_price * (work.state.streak < streak)
    best = search_tray(rules, geometry, search, work, work.state, left, 1)
    plan, out.lost_tray = ranked(best, 0), best.size == 0
    if not costs.price:
        out.move_worth = LOST_WORTH if out.lost_tray else -plan.rating
    else:
        cost = np.float64(costs.price) + costs.lapse_price if out.lost_tray else np.float64(plan.rating)
        out.move_worth = points - cost - lapse
    if costs.lapse_price:  # Back from the planned streak to the real one.
        out.move_worth = out.move_worth * max(state.streak, 1) / planned_streak(rules, 1)

    if out.lost_tray:
        out.move_risk = 1 if search.has_risk else np.nan
    else:
        work.state = state
        play_action(rules, work, held, action)
        log_risk = _follow(rules, geometry, search, work, left, plan, out.move_plan)
        out.move_risk = _shown_risk(search, log_risk)


@inline
def _judge(
    rules: Record,
    geometry: Record,
    search: Record,
    work: Record,
    state: Record,
    held: int,
    action: int,
    out: Record,
) -> None:
    """Compare a move with the advice in `out`: by risk under the goal `safe`, and otherwise by worth."""
    if not out.whole or action == out.actions[0]:
        out.move_risk = out.risk
    elif search.goal == SAFE and search.has_risk:
        _rate(rules, geometry, search, work, state, held, action, out)
        out.loss = max(out.move_risk - out.risk, 0)
    else:
        _rate(rules, geometry, search, work, state, held, out.actions[0], out)
        best_worth = out.move_worth
        _rate(rules, geometry, search, work, state, held, action, out)
        loss = best_worth - out.move_worth
        out.loss = loss if loss > 0.05 * search.has_risk else 0  # Less than that shows as 0.0 points.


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
