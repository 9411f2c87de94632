"""A checkpoint for rules that have none of their own, made from the shipped ones.

A risk network knows its own bag's shapes by name, and is lost without them. So it is lent only to a close
relative of its game. Other rules go by the PPO actor, which sees the bag only through means over its pieces.
"""

import functools
from collections import Counter
from dataclasses import replace

import numpy as np

from blockenv.agents.carrying import carried_over, carries_whole
from blockenv.agents.checkpoint import Checkpoint, shipped_checkpoint
from blockenv.agents.search.features.geometry import least_way
from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import SearchNetworks
from blockenv.agents.search.stakes import PROMISE, RISK, Stakes, has_long_streaks, one_line_pay
from blockenv.rules import PRESETS, Rules, RulesSource, load_rules

_CLOSE = 0.25  # The share of deals in which a close relative's shapes may differ.
_BEST_ACTOR = "fit"
_ACTOR_WEIGHT = 0.15  # What a unit of the actor's rating is worth to the goal `points`, in units of promise.
_NO_RISK = -30


def checkpoint_for(game: RulesSource) -> Checkpoint:
    """The checkpoint that ships for a game, or else a borrowed one."""
    rules = load_rules(game)
    return shipped_checkpoint(rules) if rules.preset else _borrowed(rules, rules.name)


@functools.lru_cache(maxsize=16)
def _borrowed(rules: Rules, name: str) -> Checkpoint:
    """Equal rules may differ in name, and a checkpoint shows its own."""
    presets = sorted(map(load_rules, PRESETS), key=lambda preset: _distance(rules, preset))
    lender = next((preset.name for preset in presets if _is_close(rules, preset)), None)
    lent = carried_over(shipped_checkpoint(lender or _BEST_ACTOR), rules)
    alike = next(preset for preset in presets if _streak_kind(preset) == _streak_kind(rules))
    points = carried_over(shipped_checkpoint(alike), rules).points
    assert points and lent.search
    scale = _line_pay(rules) / _line_pay(alike)
    points = replace(points, stakes=Stakes(*(price * scale for price in points.stakes)))
    return replace(
        lent,
        search=replace(lent.search, stakes=Stakes()) if lender else None,
        points=points if _is_close(rules, alike) else _guarded(points, lent.actor),
        training={},
        borrowed_from=lender or _BEST_ACTOR,
    )


def _is_close(rules: Rules, preset: Rules) -> bool:
    """Whether the boards are the same, the bags are alike, and all the preset's features can be had."""
    return (
        (rules.size, rules.box) == (preset.size, preset.box)
        and _distance(rules, preset) < _CLOSE
        and carries_whole(shipped_checkpoint(preset), rules)
    )


def _guarded(points: SearchNetworks, actor: Network) -> SearchNetworks:
    """The goal judged by its sieve, which knows no shapes, and with the actor in place of the risk."""
    (sieve_weight, sieve_bias), (sieve_output, bias) = points.sieve.layers
    (actor_weight, actor_bias), (actor_output, _) = actor.layers
    features = tuple(dict.fromkeys(points.sieve.features + actor.features))
    first = np.concatenate(
        [
            weight @ np.equal.outer(network.features, features)
            for weight, network in ((sieve_weight, points.sieve), (actor_weight, actor))
        ]
    )
    last, bias = np.pad(sieve_output, ((0, 0), (0, len(actor_bias)))), bias.copy()
    last[RISK], bias[RISK], last[PROMISE, len(sieve_bias) :] = 0, _NO_RISK, _ACTOR_WEIGHT * actor_output[0]
    layers = (first, np.concatenate([sieve_bias, actor_bias])), (last, bias)
    return replace(points, risk=Network(features, layers))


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
