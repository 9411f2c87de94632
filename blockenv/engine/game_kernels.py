"""The kernels behind `Game` and `Position`. Actions must be in the action space; legality is checked here."""

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, first_cell, holds, join_words, load, store, without_first
from blockenv.compiler.decorators import inline, kernel, routine
from blockenv.engine.dealing import can_move, deal
from blockenv.engine.placing import footprint, full_corners, pieces_in, places, settle
from blockenv.engine.records import Record, Records
from blockenv.engine.stepping import advance

SIGNED_BITS = 63
"""Numba takes a Python integer as an int64, so a board that is passed as two of them is split here."""


@kernel
def begin(table: Records, state: Records, needs_tray: bool) -> None:
    """Make a game ready whose board, board number, streak and grace are set."""
    rules, game = table[0], state[0]
    if needs_tray:
        deal(rules, game)
    game.over = not can_move(rules, game.tray, load(game.board))


@kernel
def play(table: Records, state: Records, action: int) -> tuple[int, int]:
    """Play in a game. Gives the points, which are 0 only for an illegal move, and the cleared regions."""
    rules, game = table[0], state[0]
    slot, cell = divmod(action, rules.size * rules.size)
    piece, board = rules.bag[game.tray[slot]], load(game.board)
    if not holds(places(piece, board), cell):
        return 0, 0
    points, lines = advance(rules, game, slot, cell)
    return points, _full_regions(rules, board | footprint(piece, cell)) if lines else 0


@kernel
def place(
    table: Records, board: NDArray[np.uint64], tray: Records, streak: int, grace: int, action: int
) -> tuple[int, int, int, int]:
    """Like `play`, on a board alone, which it changes. Also gives the new streak and grace."""
    rules = table[0]
    slot, cell = divmod(action, rules.size * rules.size)
    if not holds(places(tray[slot], load(board)), cell):
        return 0, 0, 0, 0
    filled = load(board) | footprint(tray[slot], cell)
    settled, streak, grace, _, bonus = settle(rules, filled, streak, grace, pieces_in(tray) - 1)
    store(board, settled)
    return tray[slot].cells + bonus, _full_regions(rules, filled), streak, grace


@kernel
def mark_legal(
    pieces: Records, first: int, second: int, third: int, low: int, high: int, mask: NDArray[np.bool_]
) -> None:
    """Set each legal action in a cleared mask. The tray is three indexes into `pieces`."""
    board, cells = _joined(low, high), len(mask) // 3
    for slot, index in enumerate((first, second, third)):
        legal = places(pieces[index], board)
        while legal:
            mask[slot * cells + first_cell(legal)] = True
            legal = without_first(legal)


@inline
def _joined(low: int, high: int) -> Bitboard:
    return join_words(low, 0) | join_words(high, 0) << SIGNED_BITS


@routine
def _full_regions(rules: Record, filled: Bitboard) -> int:
    """A bit for each of `Rules.regions`, set if the region is full."""
    found, bit = 0, 1
    for kind in range(rules.region_kinds):
        full, corners = full_corners(rules.regions[kind], filled), load(rules.regions[kind].corners)
        while corners:
            if holds(full, first_cell(corners)):
                found |= bit
            corners, bit = without_first(corners), bit << 1
    return found
