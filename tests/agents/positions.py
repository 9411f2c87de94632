"""Positions and untrained agents for the tests of the agents."""

import math
from itertools import pairwise

import numpy as np

from blockenv import Game, Position
from blockenv.agents.checkpoint import Checkpoint, SearchNetworks
from blockenv.agents.search.features.views import View, feature_descriptions
from blockenv.agents.search.network import Network
from blockenv.rules import load_rules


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


def random_network(rules, view, hidden, seed=0):
    rng, widths = np.random.default_rng(seed), [len(feature_descriptions(rules, view)), *hidden, 1]
    layers = [
        (rng.normal(0, 1 / math.sqrt(inputs), (outputs, inputs)), rng.normal(0, 0.1, outputs))
        for inputs, outputs in pairwise(widths)
    ]
    return Network(view, tuple((weight.astype("f4"), bias.astype("f4")) for weight, bias in layers))


def random_checkpoint(game, searched=True):
    rules = load_rules(game)
    actor, critic = (random_network(rules, View.MOVE, [16], seed) for seed in (1, 2))
    sieve, risk = random_network(rules, View.GLANCE, [8]), random_network(rules, View.BOARD, [16, 8])
    return Checkpoint(rules, actor, critic, SearchNetworks(sieve, risk, (0.0, 1.0)) if searched else None)


def run_network(network, features):
    for weight, bias in network.layers[:-1]:
        features = np.maximum(features @ weight.T + bias, 0)
    weight, bias = network.layers[-1]
    return (features @ weight.T + bias)[..., 0]
