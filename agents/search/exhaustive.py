"""Trying every order and place of a tray's pieces, with no network."""

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, clear_lsb, load, lsb
from blockenv.compiler.jit import inline, kernel
from blockenv.engine.moves import clear_and_score, footprint, pieces_in, placements
from blockenv.engine.records import Record, Records
from blockenv.position import Move, Position, kernel_arguments


def can_place_whole(position: Position) -> bool:
    """Whether some order and places of the pieces left in the tray place them all."""
    return richest_partial_plan(position) is None


def richest_partial_plan(position: Position) -> tuple[Move, ...] | None:
    """For a tray that cannot be placed whole, the moves that score most before the game ends; else None."""
    actions = np.full(2, -1)
    if explore(position.rules.table, *kernel_arguments(position), position.streak, position.grace, actions):
        return None
    return tuple(Move.from_action(action, position.rules.size) for action in actions.tolist() if action >= 0)


@kernel
def explore(
    table: Records,
    words: NDArray[np.uint64],
    tray: Records,
    streak: int,
    grace: int,
    actions: NDArray[np.int64],
) -> bool:
    """Whether the tray can be placed whole. If not, `actions` gets the best one or two moves."""
    rules, held, most = table[0], 0, 0
    for slot in range(3):
        held |= int(tray[slot].cells > 0) << slot
    for slot in range(3):
        left, spots = held ^ 1 << slot, placements(tray[slot], load(words))
        while spots:
            if not left:
                return True
            cell, spots = lsb(spots), clear_lsb(spots)
            filled = load(words) | footprint(tray[slot], cell)
            board, next_streak, _, _, bonus = clear_and_score(
                rules, filled, streak, grace, pieces_in(tray) - 1
            )
            points = tray[slot].cells + bonus
            whole, second, more = _best_second(rules, board, next_streak, tray, left)
            if whole:
                return True
            if points + more > most:
                most, actions[0], actions[1] = points + more, slot * rules.size**2 + cell, second
    return not held


@inline
def _best_second(
    rules: Record, board: Bitboard, streak: int, tray: Records, held: int
) -> tuple[bool, int, int]:
    """Whether the one or two pieces left can be placed; if not, the best action (or -1) and its points."""
    best, most = -1, 0
    for slot in range(3):
        left, spots = held ^ 1 << slot, placements(tray[slot], board)
        while held >> slot & 1 and spots:
            cell, spots = lsb(spots), clear_lsb(spots)
            after, _, _, _, bonus = clear_and_score(rules, board | footprint(tray[slot], cell), streak, 0, 0)
            points = tray[slot].cells + bonus
            if not left or placements(tray[left >> 1], after):
                return True, best, most
            if points > most:
                best, most = slot * rules.size**2 + cell, points
    return False, best, most
