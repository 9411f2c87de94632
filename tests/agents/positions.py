"""Positions and untrained agents for the tests of the agents."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from blockenv import Game, Position
from blockenv.agents.afterstates import feature_names
from blockenv.agents.checkpoint import Checkpoint, SearchNetworks
from blockenv.agents.search.features.arrays import board_features
from blockenv.agents.search.features.patterns import EMBEDDING_ROWS
from blockenv.agents.search.network import EMBEDDING_WIDTH, Network
from blockenv.agents.search.value import Costs, has_long_streaks
from blockenv.rules import load_rules
from blockenv.training.features import features_for


def random_positions(game, count, seed=0, least_filled=0.0):
    """Positions from random play, which crowds a board within a few trays."""
    rng, found, size = np.random.default_rng(seed), [], load_rules(game).size
    while len(found) < count:
        play = Game(game, board_number=int(rng.integers(1_000_000, 2_000_000)))
        while not play.over and play.moves < 60:
            if play.board.sum() >= least_filled * size * size and rng.random() < 0.3:
                found.append(play.position)
            moves = play.legal_moves()
            play.play(moves[rng.integers(len(moves))])
    return found[:count]


def whole_plans(position):
    """By brute force: each board that placing the whole tray can leave, with the most points on the way."""
    if not any(position.tray):
        return {position.bits: 0}
    ends = {}
    for move in position.legal_moves():
        after, outcome = position.after(move)
        for bits, points in whole_plans(after).items():
            ends[bits] = max(ends.get(bits, 0), outcome.points + points)
    return ends


def drawn(game, rows, tray, streak=0):
    """A position whose board ends in these rows."""
    size = load_rules(game).size
    return Position(game, board=["." * size] * (size - len(rows)) + rows, tray=tray, streak=streak)


def random_network(features, *widths, seed=0, embeddings=0):
    rng = np.random.default_rng(seed)
    layers = [
        (rng.normal(0, 1 / math.sqrt(inputs), (outputs, inputs)), rng.normal(0, 0.1, outputs))
        for inputs, outputs in pairwise([len(features) + EMBEDDING_WIDTH * embeddings, *widths])
    ]
    tables = rng.normal(0, 0.1, (embeddings, EMBEDDING_ROWS, EMBEDDING_WIDTH)).astype("f4")
    layers = tuple((weight.astype("f4"), bias.astype("f4")) for weight, bias in layers)
    return Network(tuple(features), layers, tuple(tables))


def board_patterns(rules, states):
    return board_features(rules, ("filled",), states, patterns=True)[:, 1:].astype(int)


def network_inputs(rules, network, states):
    sums = [table[board_patterns(rules, states)].sum(axis=1) for table in network.embeddings]
    return np.hstack([board_features(rules, network.features, states), *sums])


def random_goal(rules, seed):
    """Networks under which the risks, the promise and the points all sway a plan."""

    def network(name, *hidden):
        drawn = random_network(
            features_for(name, rules), *hidden, 3, seed=seed, embeddings=int(name == "risk")
        )
        *layers, (weight, bias) = drawn.layers
        return replace(drawn, layers=(*layers, (weight, bias - np.float32([3, 0, 3]))))

    costs = Costs(1000, 500 * has_long_streaks(rules), 20)
    return SearchNetworks(
        network("leaf_filter", 8), network("risk", 16, 8), (-3.0, -2.0), network("move_ordering", 8), costs
    )


def random_checkpoint(game, searched=True):
    rules = load_rules(game)
    actor, critic = (random_network(feature_names(rules), 16, 1, seed=seed) for seed in (1, 2))
    safe, points = (random_goal(rules, seed) if searched else None for seed in (3, 4))
    return Checkpoint(rules, actor, critic, safe, points=points)


def run_network(network, features):
    for weight, bias in network.layers[:-1]:
        features = np.maximum(features @ weight.T + bias, 0)
    weight, bias = network.layers[-1]
    return features @ weight.T + bias
