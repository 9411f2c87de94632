"""A checkpoint for rules that have none of their own, made from the shipped ones.

A preset's risk network knows its own bag's shapes by name, and is lost without them. So it is lent only to a
close relative of its game. Other rules get the general networks.
"""

import functools
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from blockenv.agents.checkpoint import GENERAL, Checkpoint, general_checkpoint, shipped_checkpoint
from blockenv.agents.search.features.arrays import board_features
from blockenv.agents.search.features.block import STATE
from blockenv.agents.search.features.catalog import catalog
from blockenv.agents.search.features.geometry import canonical_shape, shape_pictures
from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import UNSCOUTED_EFFORTS, Planner, SearchNetworks
from blockenv.agents.search.value import RISK, VALUE, Costs, has_long_streaks, one_line_pay
from blockenv.engine.records import Records
from blockenv.piece import Piece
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
    lent = transfer(shipped_checkpoint(lender) if lender else general_checkpoint(), rules)
    alike = next(preset for preset in presets if _streak_kind(preset) == _streak_kind(rules))
    points = transfer(shipped_checkpoint(alike), rules).points
    assert points and lent.search
    scale = _line_pay(rules) / _line_pay(alike)
    points = replace(points, stakes=Costs(*(price * scale for price in points.stakes)))
    safe = replace(lent.search, stakes=Costs()) if lender else _seconded(lent.search, lent.actor)
    points = points if _is_close(rules, alike) else _guarded(points, lent.actor)
    return replace(
        lent,
        search=replace(safe, borrowed_from=lender or GENERAL),
        points=replace(points, borrowed_from=lender or GENERAL),
        training={},
    )


def _is_close(rules: Rules, preset: Rules) -> bool:
    """Whether the boards are the same, the bags are alike, and all the preset's features can be had."""
    return (
        (rules.size, rules.box) == (preset.size, preset.box)
        and _distance(rules, preset) < _CLOSE
        and has_all_features(shipped_checkpoint(preset), rules)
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
    return replace(points, risk=_with_actor(fearless, actor, VALUE, _ACTOR_WEIGHT))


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
        shares[canonical_shape(piece)] += weight / sum(rules.weights)  # type: ignore[assignment]
    return shares


def _streak_kind(rules: Rules) -> tuple[bool, bool]:
    return rules.highest_streak > 1, has_long_streaks(rules)


def _line_pay(rules: Rules) -> int:
    return int(one_line_pay(rules.table.view(np.recarray)[0]))


_SAMPLE_GAMES, _SAMPLE_TRAYS = 256, 6


def transfer(checkpoint: Checkpoint, rules: Rules) -> Checkpoint:
    """A checkpoint's networks, for any rules."""
    if checkpoint.rules.pieces == rules.pieces:
        own = [each and replace(each, borrowed_from=None) for each in (checkpoint.search, checkpoint.points)]
        return replace(checkpoint, rules=rules, search=own[0], points=own[1])
    carry = (_by_rank if checkpoint.borrowed_from == GENERAL else _by_shape)(checkpoint, rules)

    def carry_goal(goal: SearchNetworks | None) -> SearchNetworks | None:
        return goal and replace(goal, sieve=carry(goal.sieve), risk=carry(goal.risk), borrowed_from=None)

    actor, critic, safe, points = checkpoint.actor, checkpoint.critic, checkpoint.search, checkpoint.points
    return Checkpoint(
        rules,
        carry(actor),
        critic and carry(critic),
        carry_goal(safe),
        checkpoint.training,
        carry_goal(points),
    )


def has_all_features(checkpoint: Checkpoint, rules: Rules) -> bool:
    """Whether these rules have every feature that the checkpoint reads."""
    read = {_meaning(name) for network in checkpoint.networks.values() for name in network.features}
    return read <= set(map(_meaning, catalog(rules)))


def _by_shape(checkpoint: Checkpoint, rules: Rules) -> Callable[[Network], Network]:
    """A feature about a shape that the new bag lacks gives way to its mean in the checkpoint's own games."""
    known, usual = {_meaning(name): name for name in catalog(rules)}, _usual_boards(checkpoint)

    def carry(network: Network) -> Network:
        (weight, bias), *rest = network.layers
        kept = np.array([_meaning(name) in known for name in network.features])
        means = board_features(checkpoint.rules, network.features, usual).mean(axis=0)
        for column in np.flatnonzero(~kept):  # One by one, so that every machine gets the same bits.
            bias = bias + weight[:, column] * means[column]
        names = tuple(known[_meaning(name)] for name in network.features if _meaning(name) in known)
        return Network(names, ((weight[:, kept], bias), *rest))

    return carry


def _by_rank(checkpoint: Checkpoint, rules: Rules) -> Callable[[Network], Network]:
    """The general networks know a bag's largest shapes by their rank, whatever they look like."""
    old, pictures = catalog(checkpoint.rules), shape_pictures(rules)

    def rename(feature: str) -> str:
        rank = min(old[feature].shape, len(pictures) - 1)
        return feature if rank < 0 else f"{feature.partition(' ')[0]} {pictures[rank]}"

    return lambda network: Network(tuple(map(rename, network.features)), network.layers)


def _meaning(feature: str) -> object:
    """The same for a shape's feature whichever of its turns the bag names it by."""
    name, _, picture = feature.partition(" ")
    return name, picture and canonical_shape(Piece(picture))


def _usual_boards(checkpoint: Checkpoint) -> Records:
    """`STATE` records from a few trays into its games. A game that is lost starts again."""
    rules, rng, states = checkpoint.rules, np.random.default_rng(0), np.zeros(_SAMPLE_GAMES, STATE)
    planner = Planner(rules, checkpoint.actor, checkpoint.search, UNSCOUTED_EFFORTS["quick"])
    chances = np.divide(rules.weights, sum(rules.weights))
    for ids in rng.choice(len(chances), (_SAMPLE_TRAYS, _SAMPLE_GAMES, 3), p=chances):
        states["board"] = planner.search(states, rules.bag.take(ids), 1)["board"][:, 0]
    return states
