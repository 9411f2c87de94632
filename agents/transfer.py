"""Transferring networks to other rules: to start training from, or as the hint of rules that have none.

A preset's risk network knows its own bag's shapes by name, and is lost without them. So it is lent only to a
close relative of its game. Other rules get the general networks.
"""

import functools
import math
import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag

from blockenv.agents.checkpoint import (
    GENERAL,
    Checkpoint,
    general_checkpoint,
    load_checkpoint,
    shipped_checkpoint,
)
from blockenv.agents.search.features.arrays import board_features
from blockenv.agents.search.features.catalog import catalog
from blockenv.agents.search.features.geometry import canonical_shape, shape_pictures
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import (
    NETWORKS,
    UNORDERED_EFFORTS,
    WIDENING_QUANTILES,
    Planner,
    SearchNetworks,
    plan_length,
)
from blockenv.agents.search.value import RISK, Costs, has_long_streaks, one_line_pay
from blockenv.engine.records import STATE, Records
from blockenv.piece import Piece
from blockenv.rules import PRESETS, Rules, RulesSource, load_rules

_CLOSE = 0.25  # The share of deals in which a close relative's shapes may differ.
_SAFE_PRICE = 1e9  # In lines cleared. It is so high that points only break ties.
_CAUTION = 2  # Borrowed estimates are rough, so `points` prices a death at so many times what it loses.
_MOVES_AT_STAKE = 501  # A death loses half of a game of 1,000 moves, on average.
_RISK_HORIZON = 5  # A risk is the discounted chance of a death, over about so many trays.
_PRIOR_DEATHS = 0.01  # Self-play that meets less danger than this says little about the risk.
_HIGHEST_THRESHOLD = -1.0  # The search takes a risk above 1 for 1, so dangerous plans must stay below that.


def find_checkpoint(source: str | os.PathLike[str]) -> Checkpoint:
    """Return the checkpoint at a path, or the one that ships under a name."""
    if source == GENERAL and not Path(source).is_file():  # The name is newer than some users' files.
        return general_checkpoint()
    if source in PRESETS:
        return shipped_checkpoint(source)
    if not Path(source).exists():
        names = ", ".join([*PRESETS, GENERAL])
        raise ValueError(f"there is no checkpoint at {source}; give a file, or one of {names}")
    return load_checkpoint(source)


def checkpoint_for(game: RulesSource) -> Checkpoint:
    """Return the checkpoint that ships for a game, or else a borrowed one."""
    rules = load_rules(game)
    return shipped_checkpoint(rules) if rules.preset else _borrowed(rules, rules.name)


def with_goals(checkpoint: Checkpoint, goals: Mapping[str, SearchNetworks | None]) -> Checkpoint:
    """Return the checkpoint with these goals' networks in place of all of its own."""
    return replace(checkpoint, search=goals.get("safe"), points=goals.get("points"))


def as_borrowed(checkpoint: Checkpoint, lender: str) -> Checkpoint:
    """Return the checkpoint with each goal marked as untrained. A goal that has a lender keeps it."""
    goals = checkpoint.goals.items()
    return with_goals(
        checkpoint, {goal: replace(each, borrowed_from=each.borrowed_from or lender) for goal, each in goals}
    )


@functools.lru_cache(maxsize=16)
def _borrowed(rules: Rules, name: str) -> Checkpoint:
    """Return borrowed networks for both goals. `name` keys the cache, since equal rules may differ in it."""
    presets = sorted(map(load_rules, PRESETS), key=lambda preset: _distance(rules, preset))
    presets = [preset for preset in presets if preset.refill in ("tray", rules.refill)]
    lender = next((preset for preset in presets if _is_close(rules, preset)), None)
    lent = transfer(shipped_checkpoint(lender) if lender else general_checkpoint(), rules)
    safe, underrated, points_per_tray = _calibrated(lent)
    alike = min(presets, key=lambda preset: _streak_differences(rules, preset))
    points = _borrowed_points(rules, safe, alike, underrated, points_per_tray)
    return replace(lent, search=safe, points=points, training={})


def _calibrated(lent: Checkpoint) -> tuple[SearchNetworks, float, float]:
    """Play briefly to calibrate the lent risk, which can be wrong by orders of magnitude.

    Logarithms are rounded, so that every machine gets the same bits.

    Returns:
        The networks for the goal `safe`; the factor by which their risk is still too low, which is 1 unless
        the game is very hard; and a tray's mean points.
    """
    assert lent.search
    rules, unpriced = lent.rules, replace(lent.search, costs=Costs())
    slowdown = (4 if rules.turning else 1) << max(plan_length(rules) - 3, 0)
    plans = _self_play(replace(lent, search=unpriced), games=32 // slowdown, trays=48).ravel()
    plans = plans[plans["length"] > 0]
    if not len(plans):
        return unpriced, 1, 0
    boards, log_risks = plans["board"], plans["log_risk"].astype(np.float64)
    deaths = loss_chances(rules, boards, np.random.default_rng(0), examined=4).dealt.sum()
    predicted = np.exp(log_risks.clip(max=0)).sum() / _RISK_HORIZON
    error = round(math.log((deaths + _PRIOR_DEATHS) / (predicted + _PRIOR_DEATHS)), 1)
    wide, wider = np.quantile(log_risks, WIDENING_QUANTILES).round(1).tolist()
    shift = min(error, _HIGHEST_THRESHOLD - wider)

    def shifted(network: Network) -> Network:
        outputs = np.eye(network.widths[-1])
        return _combined((network, outputs), offset=shift * outputs[RISK])

    networks = {name: shifted(getattr(unpriced, name)) for name in NETWORKS}
    costs, thresholds = Costs(_SAFE_PRICE * _line_pay(rules)), (wide + shift, wider + shift)
    safe = SearchNetworks(
        **networks, thresholds=thresholds, costs=costs, borrowed_from=unpriced.borrowed_from
    )
    return safe, math.exp(error - shift), float(plans["points"].mean())


def _borrowed_points(
    rules: Rules, safe: SearchNetworks, alike: Rules, underrated: float, points_per_tray: float
) -> SearchNetworks:
    """Return networks for the goal `points`: the risk of `safe`, and the value of the preset `alike`."""
    preset, is_close = shipped_checkpoint(alike), _is_close(rules, alike)
    value_source = (transfer(preset, rules) if is_close else preset).points
    assert value_source and value_source.move_ordering and safe.move_ordering
    costs = Costs(*(price * _line_pay(rules) / _line_pay(alike) for price in value_source.costs))
    price = _CAUTION * underrated * max(costs.price, _MOVES_AT_STAKE // plan_length(rules) * points_per_tray)

    def joined(risk: Network, value: Network) -> Network:
        takes_risk, takes_value = np.zeros((value.widths[-1], risk.widths[-1])), np.eye(value.widths[-1])
        takes_risk[RISK, RISK], takes_value[RISK, RISK] = 1, 0
        return _combined((risk, takes_risk), (value, takes_value))

    return replace(
        safe,
        leaf_filter=joined(safe.leaf_filter, value_source.leaf_filter),
        # A preset's leaf filter reads no shapes, so its value suits any bag.
        risk=joined(safe.risk, value_source.risk if is_close else value_source.leaf_filter),
        move_ordering=joined(safe.move_ordering, value_source.move_ordering),
        costs=costs._replace(price=float(round(price))),
    )


def _combined(*parts: tuple[Network, ArrayLike], offset: ArrayLike = 0) -> Network:
    """Return one network that runs several side by side, and sums each one's outputs times its matrix."""
    features = tuple(dict.fromkeys(name for network, _ in parts for name in network.features))
    depth, stacks = max(len(network.layers) for network, _ in parts), []
    for network, matrix in parts:
        (_, first_bias), *middle, (last, last_bias) = network.layers
        width = last.shape[1]  # A shallower network's hidden values pass through unchanged.
        padding = [(np.eye(width), np.zeros(width))] * (depth - len(network.layers))
        mixed = np.asarray(matrix) @ last, np.asarray(matrix) @ last_bias
        stacks.append([(network.first_weight_for(features), first_bias), *middle, *padding, mixed])
    first, *hidden, final = (tuple(zip(*layers, strict=True)) for layers in zip(*stacks, strict=True))
    embedded = block_diag(*(network.embedding_weight for network, _ in parts))
    layers = [
        (np.hstack([np.concatenate(first[0]), embedded]), np.concatenate(first[1])),
        *((block_diag(*weights), np.concatenate(biases)) for weights, biases in hidden),
        (np.concatenate(final[0], axis=1), np.sum(final[1], axis=0) + offset),
    ]
    embeddings = tuple(table for network, _ in parts for table in network.embeddings)
    return Network(features, tuple((w.astype("f4"), bias.astype("f4")) for w, bias in layers), embeddings)


def _is_close(rules: Rules, preset: Rules) -> bool:
    """Return whether the boards match, the bags are alike, and all the preset's features can be had."""
    read = {name for network in shipped_checkpoint(preset).networks.values() for name in network.features}
    return (
        (rules.size, rules.box) == (preset.size, preset.box)
        and _distance(rules, preset) < _CLOSE
        and set(map(_canonical_feature, read)) <= set(map(_canonical_feature, catalog(rules)))
    )


def _distance(rules: Rules, preset: Rules) -> float:
    """Return the share of deals in which the bags' shapes differ, plus a little for another size or boxes."""
    unshared = 1 - (_shape_shares(rules) & _shape_shares(preset)).total()
    return unshared + abs(rules.size - preset.size) / 8 + (bool(rules.box) != bool(preset.box)) / 2


def _shape_shares(rules: Rules) -> Counter[object]:
    shares: Counter[object] = Counter()
    for piece, weight in zip(rules.pieces, rules.weights, strict=True):
        shares[canonical_shape(piece)] += weight / sum(rules.weights)  # type: ignore[assignment]
    return shares


def _streak_differences(rules: Rules, preset: Rules) -> list[bool]:
    """Return whether two games differ in having a streak, in having a long one, and in how it pays."""
    kinds = [
        (each.highest_streak > 1, has_long_streaks(each), each.streak_multiplies) for each in (rules, preset)
    ]
    return [ours != theirs for ours, theirs in zip(*kinds, strict=True)]


def _line_pay(rules: Rules) -> int:
    return int(one_line_pay(rules.table.view(np.recarray)[0]))


def transfer(checkpoint: Checkpoint, rules: Rules) -> Checkpoint:
    """Return a checkpoint's networks for any rules. Its goals count as borrowed, unless they are its own."""
    if checkpoint.rules != rules:
        checkpoint = as_borrowed(checkpoint, checkpoint.rules.preset or checkpoint.rules.name)
    if checkpoint.rules.pieces == rules.pieces:
        return replace(checkpoint, rules=rules)
    by_shape, by_rank = _by_shape(checkpoint, rules), _by_rank(checkpoint, rules)
    goals = {}
    for goal, each in checkpoint.goals.items():
        convert = by_rank if each.borrowed_from == GENERAL else by_shape
        goals[goal] = replace(each, leaf_filter=convert(each.leaf_filter), risk=convert(each.risk))
    actor, critic = by_shape(checkpoint.actor), checkpoint.critic and by_shape(checkpoint.critic)
    return Checkpoint(rules, actor, critic, goals.get("safe"), checkpoint.training, goals.get("points"))


def _by_shape(checkpoint: Checkpoint, rules: Rules) -> Callable[[Network], Network]:
    """Return a function that fits a network to a new bag, by matching the shapes that its features name.

    A feature of a shape that the new bag lacks is fixed at its mean in the checkpoint's own games.
    """
    known = {_canonical_feature(name): name for name in catalog(rules)}

    @functools.cache
    def typical_boards() -> Records:
        states = np.zeros(256, STATE)
        states["board"] = _self_play(checkpoint, len(states), trays=6)["board"][-1]
        return states

    def convert(network: Network) -> Network:
        (weight, bias), *rest = network.layers
        keys = [*map(_canonical_feature, network.features)]
        kept = np.array([key in known for key in keys])
        if not kept.all():
            means = board_features(checkpoint.rules, network.features, typical_boards()).mean(axis=0)
            for column in np.flatnonzero(~kept):  # One by one, so that every machine gets the same bits.
                bias = bias + weight[:, column] * means[column]
        names = tuple(known[key] for key in keys if key in known)
        first = np.delete(weight, np.flatnonzero(~kept), axis=1), bias
        return Network(names, (first, *rest), network.embeddings)

    return convert


def _by_rank(checkpoint: Checkpoint, rules: Rules) -> Callable[[Network], Network]:
    """Return a function that fits a general network to a new bag, by matching shapes in order of size."""
    old, pictures = catalog(checkpoint.rules), shape_pictures(rules)

    def rename(feature: str) -> str:
        rank = min(old[feature].shape, len(pictures) - 1)
        return feature if rank < 0 else f"{feature.partition(' ')[0]} {pictures[rank]}"

    return lambda network: replace(network, features=tuple(map(rename, network.features)))


def _canonical_feature(feature: str) -> object:
    """Return a key that is the same for a shape's feature, whichever of its turns the bag names it by."""
    name, _, picture = feature.partition(" ")
    return name, picture and canonical_shape(Piece(picture))


def _self_play(checkpoint: Checkpoint, games: int, trays: int) -> Records:
    """Return the quick `safe` plans of some short games, shape `(trays, games)`. A lost game starts again."""
    rules, rng, states = checkpoint.rules, np.random.default_rng(0), np.zeros(games, STATE)
    planner = Planner(rules, checkpoint.actor, checkpoint.search, UNORDERED_EFFORTS["quick"])
    chances, plans = np.divide(rules.weights, sum(rules.weights)), []
    for ids in rng.choice(len(chances), (trays, games, plan_length(rules)), p=chances):
        plans.append(planner.search(states, rules.bag.take(ids), 1)[:, 0])
        states["board"] = plans[-1]["board"]
    return np.stack(plans)
