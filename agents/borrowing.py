"""A checkpoint for rules that have none of their own, made from the shipped ones.

A preset's risk network knows its own bag's shapes by name, and is lost without them. So it is lent only to a
close relative of its game. Other rules get the general networks.
"""

import functools
import math
from collections import Counter
from dataclasses import replace

import numpy as np

from blockenv.agents.carrying import carried_over, carries_whole
from blockenv.agents.checkpoint import GENERAL, Checkpoint, general_checkpoint, shipped_checkpoint
from blockenv.agents.search.features.geometry import least_way
from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import SearchNetworks
from blockenv.agents.search.stakes import PROMISE, RISK, Stakes, has_long_streaks, one_line_pay
from blockenv.rules import PRESETS, Rules, RulesSource, load_rules

_CLOSE = 0.25  # The share of deals in which a close relative's shapes may differ.
_ACTOR_WEIGHT = 0.15  # What a unit of the actor's rating is worth to the goal `points`, in units of promise.
_ACTOR_VOTE = -0.1  # What it adds to the logarithm of the general risk.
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
    lent = carried_over(shipped_checkpoint(lender) if lender else general_checkpoint(), rules)
    alike = next(preset for preset in presets if _streak_kind(preset) == _streak_kind(rules))
    points = carried_over(shipped_checkpoint(alike), rules).points
    assert points and lent.search
    scale = _line_pay(rules) / _line_pay(alike)
    points = replace(points, stakes=Stakes(*(price * scale for price in points.stakes)))
    return replace(
        lent,
        search=replace(lent.search, stakes=Stakes()) if lender else _seconded(lent.search, lent.actor),
        points=points if _is_close(rules, alike) else _guarded(points, lent.actor),
        training={},
        borrowed_from=lender or GENERAL,
    )


def _is_close(rules: Rules, preset: Rules) -> bool:
    """Whether the boards are the same, the bags are alike, and all the preset's features can be had."""
    return (
        (rules.size, rules.box) == (preset.size, preset.box)
        and _distance(rules, preset) < _CLOSE
        and carries_whole(shipped_checkpoint(preset), rules)
    )


def _seconded(general: SearchNetworks, actor: Network) -> SearchNetworks:
    """The general risk with the actor's rating added. Together they last longer than either does alone."""
    risk = _with_actor(general.risk, actor, RISK, _ACTOR_VOTE)
    return SearchNetworks(general.sieve, risk, (math.inf, math.inf))


def _guarded(points: SearchNetworks, actor: Network) -> SearchNetworks:
    """The goal judged by its sieve, which knows no shapes, and with the actor in place of the risk."""
    weight, bias = map(np.copy, points.sieve.layers[-1])
    weight[RISK], bias[RISK] = 0, _NO_RISK
    fearless = replace(points.sieve, layers=(*points.sieve.layers[:-1], (weight, bias)))
    return replace(points, risk=_with_actor(fearless, actor, PROMISE, _ACTOR_WEIGHT))


def _with_actor(network: Network, actor: Network, output: int, factor: float) -> Network:
    """One network that runs both side by side, and adds a multiple of the actor's rating to an output."""
    (_, bias), *middle, (last, last_bias) = network.layers
    (_, actor_bias), (rating, _) = actor.layers
    features, extra = tuple(dict.fromkeys(network.features + actor.features)), len(actor_bias)
    rows = network.first_weight_for(features), actor.first_weight_for(features)
    layers = [(np.concatenate(rows), np.concatenate([bias, actor_bias]))]
    for weight, bias in middle:  # The actor's hidden values pass through unchanged.
        wider = np.pad(weight, (0, extra))
        wider[-extra:, -extra:] = np.eye(extra)
        layers.append((wider, np.pad(bias, (0, extra))))
    last = np.pad(last, ((0, 0), (0, extra)))
    last[output, -extra:] = factor * rating[0]
    return Network(features, (*layers, (last, last_bias)))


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
