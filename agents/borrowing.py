"""A checkpoint for rules that have none of their own, made from the nearest shipped ones."""

import functools
from collections import Counter
from dataclasses import replace

import numpy as np

from blockenv.agents.carrying import carried_over
from blockenv.agents.checkpoint import Checkpoint, shipped_checkpoint
from blockenv.agents.search.features.geometry import least_way
from blockenv.agents.search.stakes import Stakes, has_long_streaks, one_line_pay
from blockenv.rules import PRESETS, Rules, RulesSource, load_rules


def checkpoint_for(game: RulesSource) -> Checkpoint:
    """The checkpoint that ships for a game, or else a borrowed one."""
    rules = load_rules(game)
    return shipped_checkpoint(rules) if rules.preset else _borrowed(rules, rules.name)


def borrow(rules: Rules, safe_from: str, points_from: str) -> Checkpoint:
    """Two presets' networks for these rules, one for each goal.

    Their risks are on another game's scale, so `safe` goes by their order alone and ignores points.
    """
    lent = carried_over(shipped_checkpoint(safe_from), rules)
    points = carried_over(shipped_checkpoint(points_from), rules).points
    if points:
        scale = _line_pay(rules) / _line_pay(load_rules(points_from))
        stakes = Stakes(*(price * scale for price in points.stakes))
        points = replace(points, stakes=stakes if has_long_streaks(rules) else stakes._replace(lapse_price=0))
    safe = lent.search and replace(lent.search, stakes=Stakes())
    return replace(lent, search=safe, points=points, training={}, borrowed_from=safe_from)


@functools.lru_cache(maxsize=16)
def _borrowed(rules: Rules, name: str) -> Checkpoint:
    """Equal rules may differ in name, and a checkpoint shows its own."""
    presets = sorted(map(load_rules, PRESETS), key=lambda preset: _distance(rules, preset))
    alike = next(preset for preset in presets if _streak_kind(preset) == _streak_kind(rules))
    return borrow(rules, presets[0].name, alike.name)


def _distance(rules: Rules, preset: Rules) -> float:
    """The share of deals in which the bags' shapes differ, plus a little for another size or for boxes."""
    unshared = 1 - (_shape_shares(rules) & _shape_shares(preset)).total()
    return unshared + abs(rules.size - preset.size) / 8 + (bool(rules.box) != bool(preset.box)) / 2


def _shape_shares(rules: Rules) -> Counter[object]:
    shares: Counter[object] = Counter()
    for piece, weight in zip(rules.pieces, rules.weights, strict=True):
        shares[least_way(piece)] += weight / sum(rules.weights)  # type: ignore[assignment]
    return shares


def _streak_kind(rules: Rules) -> tuple[bool, bool]:
    return rules.highest_streak > 1, has_long_streaks(rules)


def _line_pay(rules: Rules) -> int:
    return int(one_line_pay(rules.table.view(np.recarray)[0]))
