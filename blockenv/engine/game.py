"""A game from move to move, on a `GAME` record, and the kernels behind `Game` and `Position`.

Kernels take any action in the action space and check that it is legal.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, clear_lsb, has_cell, join_words, load, lsb, store
from blockenv.compiler.jit import inline, kernel, routine, short_kernel
from blockenv.engine.actions import decode_action, encode_action
from blockenv.engine.dealing import can_move, deal
from blockenv.engine.moves import (
    clear_and_score,
    clear_lines,
    footprint,
    full_corners,
    held_pieces,
    piece_count,
    placements,
    score,
    tray_fits,
)
from blockenv.engine.records import NO_PIECE, Record, Records

ILLEGAL = -1
"""The points that a kernel returns for an illegal move."""


@inline
def start(rules: Record, game: Record, board_number: Any, board: Bitboard) -> None:
    """Begin a game on a board that has no full region."""
    store(game.board, board)
    game.board_number = board_number
    game.score = game.moves = game.trays = game.streak = game.grace = 0
    deal(rules, game)
    game.over = bool(board) and not can_move(rules, game.tray, board)


@inline
def advance(rules: Record, game: Record, slot: int, turn: int, cell: int) -> tuple[int, int]:
    """Play a move that is known to be legal. Return its points and how many regions it cleared."""
    points, lines = make_move(rules, game, slot, turn, cell)
    game.over = not can_move(rules, game.tray, load(game.board))
    return points, lines


@inline
def make_move(rules: Record, game: Record, slot: int, turn: int, cell: int) -> tuple[int, int]:
    """Do as `advance` but leave `game.over` to the caller, which finds the legal moves anyway."""
    filled = load(game.board) | footprint(rules.bag[game.tray[slot]].turns[turn], cell)
    board, lines = clear_lines(rules, filled)
    points, needs_deal = finish_move(rules, game, slot, filled, board, lines)
    if needs_deal:
        deal(rules, game)
    return points, lines


@inline
def finish_move(
    rules: Record, game: Record, slot: int, filled: Bitboard, board: Bitboard, lines: int
) -> tuple[int, bool]:
    """Score a slot's piece, which left `board` after its clears. Return the points and if a deal is due."""
    cells, left = rules.bag[game.tray[slot]].cells, -1
    for each in range(rules.tray_size):
        left += game.tray[each] != NO_PIECE
    game.tray[slot] = NO_PIECE
    game.streak, game.grace, points = score(rules, filled, board, cells, lines, game.streak, game.grace, left)
    store(game.board, board)
    game.score += points
    game.moves += 1
    return points, (left == 0) | (rules.refills != 0)


SIGNED_BITS = 63
"""Numba takes a Python integer as an int64, so a board that is passed as two of them is split here."""


@kernel
def begin(table: Records, state: Records, needs_tray: bool) -> None:
    """Deal if asked, and set `over`, in a game whose board, board number and streak are set."""
    rules, game = table[0], state[0]
    if needs_tray:
        deal(rules, game)
    game.over = not can_move(rules, game.tray, load(game.board))


@short_kernel
def play(table: Records, state: Records, action: int) -> tuple[int, int]:
    """Play in a game. Return the points or `ILLEGAL`, and a bit for each of `Rules.regions` that cleared."""
    rules, game = table[0], state[0]
    slot, turn, cell = decode_action(rules, action)
    turned, board = rules.bag[game.tray[slot]].turns[turn], load(game.board)
    if not has_cell(placements(turned, board), cell):
        return ILLEGAL, 0
    points, lines = advance(rules, game, slot, turn, cell)
    return points, _full_regions(rules, board | footprint(turned, cell)) if lines else 0


@short_kernel
def place(
    table: Records, board: NDArray[np.uint64], tray: Records, streak: int, grace: int, action: int
) -> tuple[int, int, int, int]:
    """Like `play`, on a board alone, which it changes. Also return the new streak and grace."""
    rules = table[0]
    slot, turn, cell = decode_action(rules, action)
    turned = tray[slot].turns[turn]
    if not has_cell(placements(turned, load(board)), cell):
        return ILLEGAL, 0, 0, 0
    filled, left = load(board) | footprint(turned, cell), piece_count(held_pieces(tray)) - 1
    after, streak, grace, _, points = clear_and_score(rules, filled, turned.cells, streak, grace, left)
    store(board, after)
    return points, _full_regions(rules, filled), streak, grace


@short_kernel
def mark_legal(table: Records, ids: int, low: int, high: int, mask: NDArray[np.bool_]) -> None:
    """Set each legal action in a cleared mask. `ids` has a byte for each slot, the first slot's lowest."""
    rules, board = table[0], _joined(low, high)
    for slot in range(rules.tray_size):
        piece = rules.bag[ids >> 8 * slot & 255]
        for turn in range(piece.turn_count):
            legal = placements(piece.turns[turn], board)
            while legal:
                mask[encode_action(rules, slot, turn, lsb(legal))] = True
                legal = clear_lsb(legal)


@kernel
def fits_whole(table: Records, board: NDArray[np.uint64], tray: Records) -> bool:
    """Return whether a tray of `PIECE` records can be placed whole."""
    return tray_fits(table[0], load(board), tray, held_pieces(tray))


@inline
def _joined(low: int, high: int) -> Bitboard:
    return join_words(low, 0) | join_words(high, 0) << SIGNED_BITS


@routine
def _full_regions(rules: Record, filled: Bitboard) -> int:
    """Return a bit for each of `Rules.regions`, set if the region is full."""
    found, bit = 0, 1
    for kind in range(rules.region_kinds):
        full, corners = full_corners(rules.regions[kind], filled), load(rules.regions[kind].corners)
        while corners:
            if has_cell(full, lsb(corners)):
                found |= bit
            corners, bit = clear_lsb(corners), bit << 1
    return found
