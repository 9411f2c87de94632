"""Carrying a checkpoint's networks to other rules, to borrow them or to train on from them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from blockenv.agents.checkpoint import GENERAL, Checkpoint
from blockenv.agents.search.describing import board_features
from blockenv.agents.search.features.block import STATE
from blockenv.agents.search.features.catalog import catalog
from blockenv.agents.search.features.geometry import least_way, shape_pictures
from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import UNSCOUTED_EFFORTS, Planner, SearchNetworks
from blockenv.engine.records import Records
from blockenv.piece import Piece
from blockenv.rules import Rules

_SAMPLE_GAMES, _SAMPLE_TRAYS = 256, 6


def carried_over(checkpoint: Checkpoint, rules: Rules) -> Checkpoint:
    """A checkpoint's networks, for any rules."""
    if checkpoint.rules.pieces == rules.pieces:
        return replace(checkpoint, rules=rules, borrowed_from=None)
    carry = (_by_rank if checkpoint.borrowed_from == GENERAL else _by_shape)(checkpoint, rules)

    def carry_goal(goal: SearchNetworks | None) -> SearchNetworks | None:
        return goal and replace(goal, sieve=carry(goal.sieve), risk=carry(goal.risk))

    actor, critic, safe, points = checkpoint.actor, checkpoint.critic, checkpoint.search, checkpoint.points
    return Checkpoint(
        rules, carry(actor), carry(critic), carry_goal(safe), checkpoint.training, carry_goal(points)
    )


def carries_whole(checkpoint: Checkpoint, rules: Rules) -> bool:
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
    return name, picture and least_way(Piece(picture))


def _usual_boards(checkpoint: Checkpoint) -> Records:
    """`STATE` records from a few trays into its games. A game that is lost starts again."""
    rules, rng, states = checkpoint.rules, np.random.default_rng(0), np.zeros(_SAMPLE_GAMES, STATE)
    planner = Planner(rules, checkpoint.actor, checkpoint.search, UNSCOUTED_EFFORTS["quick"])
    chances = np.divide(rules.weights, sum(rules.weights))
    for ids in rng.choice(len(chances), (_SAMPLE_TRAYS, _SAMPLE_GAMES, 3), p=chances):
        states["board"] = planner.search(states, rules.bag.take(ids), 1)["board"][:, 0]
    return states
