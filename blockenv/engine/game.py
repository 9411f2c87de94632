"""A game from move to move, on a `records.GAME` record. Everything that plays games calls these."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, clear_lsb, has_cell, join_words, load, lsb, store
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.dealing import can_move, deal
from blockenv.engine.moves import (
    clear_and_score,
    clear_lines,
    footprint,
    full_corners,
    pieces_in,
    placements,
    score,
)
from blockenv.engine.records import NO_PIECE, Record, Records


@inline
def start(rules: Record, game: Record, board_number: Any, board: Bitboard) -> None:
    """Begin a game on a board that has no full region."""
    store(game.board, board)
    game.board_number = board_number
    game.score = game.moves = game.trays = game.streak = game.grace = 0
    deal(rules, game)
    game.over = bool(board) and not can_move(rules, game.tray, board)


@inline
def advance(rules: Record, game: Record, slot: int, cell: int) -> tuple[int, int]:
    """Play a move that is known to be legal. Gives its points and the number of regions that it cleared."""
    points, lines = make_move(rules, game, slot, cell)
    game.over = not can_move(rules, game.tray, load(game.board))
    return points, lines


@inline
def make_move(rules: Record, game: Record, slot: int, cell: int) -> tuple[int, int]:
    """All of `advance` but setting `game.over`, for callers who go on to find the legal moves anyway."""
    board, lines = clear_lines(rules, load(game.board) | footprint(rules.bag[game.tray[slot]], cell))
    points, left = finish_move(rules, game, slot, board, lines)
    if not left:
        deal(rules, game)
    return points, lines


@inline
def finish_move(rules: Record, game: Record, slot: int, board: Bitboard, lines: int) -> tuple[int, int]:
    """Score a slot's piece that has cleared `lines` and left `board`. Gives the points and pieces left."""
    cells, left = rules.bag[game.tray[slot]].cells, -1
    for each in range(3):
        left += game.tray[each] != NO_PIECE
    game.tray[slot] = NO_PIECE
    game.streak, game.grace, bonus = score(rules, board, lines, game.streak, game.grace, left)
    store(game.board, board)
    game.score += cells + bonus
    game.moves += 1
    return cells + bonus, left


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
    if not has_cell(placements(piece, board), cell):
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
    if not has_cell(placements(tray[slot], load(board)), cell):
        return 0, 0, 0, 0
    filled = load(board) | footprint(tray[slot], cell)
    settled, streak, grace, _, bonus = clear_and_score(rules, filled, streak, grace, pieces_in(tray) - 1)
    store(board, settled)
    return tray[slot].cells + bonus, _full_regions(rules, filled), streak, grace


@kernel
def mark_legal(
    pieces: Records, first: int, second: int, third: int, low: int, high: int, mask: NDArray[np.bool_]
) -> None:
    """Set each legal action in a cleared mask. The tray is three indexes into `pieces`."""
    board, cells = _joined(low, high), len(mask) // 3
    for slot, index in enumerate((first, second, third)):
        legal = placements(pieces[index], board)
        while legal:
            mask[slot * cells + lsb(legal)] = True
            legal = clear_lsb(legal)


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
            if has_cell(full, lsb(corners)):
                found |= bit
            corners, bit = clear_lsb(corners), bit << 1
    return found
