"""The evaluation function. A plan is worth its points, plus its last board's value, less its risks' costs.

A network that rates plans has up to three outputs. `RISK` is the logarithm of the chance of dying soon.
`VALUE` is what the board and its streak will score over the average. `STREAK_RISK` is the logarithm of the
chance of losing a long streak soon.
"""

from typing import Any, NamedTuple

import numpy as np

from blockenv.compiler.floats import LANES, Floats, load_floats, store_floats
from blockenv.compiler.jit import inline
from blockenv.engine.moves import line_pay
from blockenv.engine.records import Record

RISK, VALUE, STREAK_RISK = range(3)
GOALS = ("safe", "points")
SAFE, POINTS = range(len(GOALS))
SHORT_STREAK, LONG_STREAK = 16, 100


class Costs(NamedTuple):
    """A goal's prices, in points. With a price of 0, plans are rated by the first output alone.

    Attributes:
        price: what a death costs.
        streak_price: what the loss of a long streak costs; 0 for rules that have none.
        value_unit: what one unit of the output `VALUE` is worth.
    """

    price: float = 0.0
    streak_price: float = 0.0
    value_unit: float = 0.0


COSTS = np.dtype([(name, np.float32) for name in Costs._fields])


@inline
def has_long_streaks(rules: Any) -> bool:
    """Return whether a streak can be kept for hundreds of moves. It takes `Rules` or their record."""
    return bool(rules.highest_streak > SHORT_STREAK and rules.streak_grace + rules.grace_per_piece >= 2)


@inline
def planned_streak(rules: Any, streak: int) -> int:
    """Return the streak that the search scores plans from.

    A network cannot learn a value that grows without bound. So all long streaks are planned as one length,
    and `streak_price` stands for what their real length is worth.
    """
    if has_long_streaks(rules):
        return int(min(streak, 1) * min(rules.highest_streak, LONG_STREAK))
    return min(streak, SHORT_STREAK)


@inline
def one_line_pay(rules: Record) -> int:
    """Return about what a line pays on the highest streak that is planned, and at least 1."""
    pay, steps = line_pay(rules, 1), planned_streak(rules, rules.highest_streak) - 1
    pay += steps * (pay * rules.streak_multiplies + rules.streak_bonus)
    return int(max(pay + rules.size * rules.cleared_cell_points, 1))


@inline
def rate_plans(block: Record, costs: Record, least_streak: int) -> None:
    """Turn `block.outputs` into `block.rating`, which is minus the worth.

    A plan that ends below `least_streak` has lost a long streak, and pays for that.
    """
    rating = load_floats(block.outputs, RISK * LANES)
    if costs.price:
        gain = load_floats(block.points, 0) + load_floats(block.outputs, VALUE * LANES) * costs.value_unit
        rating = chance(rating) * costs.price - gain
    if costs.streak_price:
        is_lost = min(max(least_streak - load_floats(block.streak, 0), 0), 1)
        rating += (is_lost + chance(load_floats(block.outputs, STREAK_RISK * LANES))) * costs.streak_price
    store_floats(block.rating, 0, rating)


@inline
def chance(logarithm: Floats) -> Floats:
    """Return `exp`, up to 1, by the four operations alone, so that every machine gets the same bits."""
    small = min(max(logarithm, -32), 0) * (1 / 64)
    power = 1 + small * (1 + small * (1 / 2 + small * (1 / 6)))
    for _ in range(6):
        power *= power
    return power
