"""What PPO is charged for in place of deaths: the chance that a move leads straight to one.

A death comes once in a thousand moves, mostly by bad luck, so it says little about the moves before it. This
chance has the same mean, and tells each tray's last move how safe a board it left.
"""

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.search.losing import loss_chances
from blockenv.compiler.bitboard import load
from blockenv.compiler.decorators import kernel
from blockenv.engine.placing import fit_in_turn, fit_whole
from blockenv.engine.records import Records
from blockenv.rules import Rules

_EXAMINED = 8


def move_dangers(
    rules: Rules, states: Records, trays: Records, moves: Records, rng: np.random.Generator
) -> NDArray[np.float64]:
    """For a `MOVE` from each position: 1 if it spoils a tray that could be placed whole, or else 0.

    For a tray's last move, the chance that the next tray cannot be placed.
    """
    dangers, last = np.empty(len(moves)), (trays["cells"] > 0).sum(axis=1) == 1
    _mark_spoiled(rules.table, states, trays, moves, dangers)
    dangers[last] = loss_chances(rules, moves["state"]["board"][last], rng, _EXAMINED).dealt
    return dangers


@kernel
def _mark_spoiled(
    table: Records, states: Records, trays: Records, moves: Records, dangers: NDArray[np.float64]
) -> None:
    rules = table[0]
    for game in range(len(moves)):
        tray, slot, after = trays[game], moves[game].action // rules.size**2, load(moves[game].state.board)
        one, other = tray[(slot + 1) % 3], tray[(slot + 2) % 3]
        lost = not (fit_in_turn(rules, after, one, other) or fit_in_turn(rules, after, other, one))
        dangers[game] = lost and fit_whole(rules, load(states[game].board), tray[0], tray[1], tray[2])
