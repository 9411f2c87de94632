"""Agents as users might write them, and a checkpoint whose risks can be worked out by hand."""

import dataclasses
import functools
import math
import os
import random
import time

import numpy as np

from blockenv import Game
from blockenv.agents.checkpoint import SearchNetworks, shipped_checkpoint
from blockenv.agents.search.network import Network
from blockenv.agents.search.value import Costs

_LOG_RISK_WHEN_EMPTY, _PER_CELL = -12.0, 0.125
PRICE = 500


def first_legal(position):
    return int(position.action_mask.argmax())


def dice(position):
    """Draws from the global generators of both Python and numpy."""
    return random.choice(np.random.permutation(position.action_mask.nonzero()[0])[:3])


def slow_dice(position):
    """Lets other threads run between its draws."""
    time.sleep(0.001)
    return dice(position)


def played_out(act, game, board_number, max_moves=1000):
    """A game played with nothing of the evaluation's."""
    game = Game(game, board_number)
    while not game.over and game.moves < max_moves:
        game.play(act(game.position))
    return game


@functools.cache
def _trap():
    return played_out(first_legal, "fit", 5, max_moves=3).position


def raises_on_board_5(position):
    """Fails at move 4 of `fit`'s board 5."""
    if position == _trap():
        raise KeyError("lost my weights")
    return first_legal(position)


def interrupted_on_board_5(position):
    if position == _trap():
        raise KeyboardInterrupt
    return first_legal(position)


def crashes_on_board_5(position):
    if position == _trap():
        os._exit(1)
    return first_legal(position)


def always_zero(position):
    """Its second move names a used slot."""
    return 0


def counting_checkpoint(log_risk_when_empty=_LOG_RISK_WHEN_EMPTY):
    """An agent for `fit` whose risk is `risk_of` a board. For `points`, a death costs `PRICE`."""
    shipped = shipped_checkpoint("fit")

    layer = np.float32([[16 * _PER_CELL]]), np.float32([log_risk_when_empty])
    search = SearchNetworks(Network(("filled",), (layer,)), Network(("filled",), (layer,)), (0.0, 0.0))
    promising_nothing = Network(("filled",), (tuple(np.concatenate([each, 0 * each]) for each in layer),))
    points = SearchNetworks(promising_nothing, promising_nothing, (0.0, 0.0), costs=Costs(price=PRICE))
    return dataclasses.replace(shipped, search=search, points=points)


def risk_of(position):
    """It grows with the filled cells, and depends on nothing else."""
    return math.exp(_LOG_RISK_WHEN_EMPTY + _PER_CELL * position.bits.bit_count())


def endings(position):
    """By brute force, the position after each way of placing all that is in the tray."""
    if not any(position.tray):
        yield position
    for move in position.legal_moves():
        yield from endings(position.after(move)[0])
