"""A game from move to move, on a `GAME` record, and the kernels behind `Game` and `Position`.

Kernels take any action in the action space and check that it is legal.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import Bitboard, clear_lsb, has_cell, join_words, load, lsb, store
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.actions import NO_ACTION, decode_action, encode_action
from blockenv.engine.dealing import can_move, deal
from blockenv.engine.moves import (
    clear_and_score,
    clear_lines,
    footprint,
    full_corners,
    held_slots,
    placements,
    score,
    slot_count,
    tray_fits,
)
from blockenv.engine.records import NO_PIECE, TRAY_SIZE, Record, Records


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
    """Play a move that is known to be legal. Return its points and how many regions it cleared."""
    points, lines = make_move(rules, game, slot, cell)
    game.over = not can_move(rules, game.tray, load(game.board))
    return points, lines


@inline
def make_move(rules: Record, game: Record, slot: int, cell: int) -> tuple[int, int]:
    """Do as `advance` but leave `game.over` to the caller, which finds the legal moves anyway."""
    board, lines = clear_lines(rules, load(game.board) | footprint(rules.bag[game.tray[slot]], cell))
    points, left = finish_move(rules, game, slot, board, lines)
    if not left:
        deal(rules, game)
    return points, lines


@inline
def finish_move(rules: Record, game: Record, slot: int, board: Bitboard, lines: int) -> tuple[int, int]:
    """Score a slot's piece that has cleared `lines` and left `board`. Return the points and pieces left."""
    cells, left = rules.bag[game.tray[slot]].cells, -1
    for each in range(TRAY_SIZE):
        left += game.tray[each] != NO_PIECE
    game.tray[slot] = NO_PIECE
    game.streak, game.grace, points = score(rules, board, cells, lines, game.streak, game.grace, left)
    store(game.board, board)
    game.score += points
    game.moves += 1
    return points, left


SIGNED_BITS = 63
"""Numba takes a Python integer as an int64, so a board that is passed as two of them is split here."""


@kernel
def begin(table: Records, state: Records, needs_tray: bool) -> None:
    """Deal if asked, and set `over`, in a game whose board, board number and streak are set."""
    rules, game = table[0], state[0]
    if needs_tray:
        deal(rules, game)
    game.over = not can_move(rules, game.tray, load(game.board))


@kernel
def play(table: Records, state: Records, action: int) -> tuple[int, int]:
    """Play in a game. Return the points, which are 0 only for an illegal move, and the cleared regions."""
    rules, game = table[0], state[0]
    slot, cell = decode_action(rules, action)
    piece, board = rules.bag[game.tray[slot]], load(game.board)
    if not has_cell(placements(piece, board), cell):
        return 0, 0
    points, lines = advance(rules, game, slot, cell)
    return points, _full_regions(rules, board | footprint(piece, cell)) if lines else 0


@kernel
def place(
    table: Records, board: NDArray[np.uint64], tray: Records, streak: int, grace: int, action: int
) -> tuple[int, int, int, int]:
    """Like `play`, on a board alone, which it changes. Also return the new streak and grace."""
    rules = table[0]
    slot, cell = decode_action(rules, action)
    if not has_cell(placements(tray[slot], load(board)), cell):
        return 0, 0, 0, 0
    filled = load(board) | footprint(tray[slot], cell)
    left = slot_count(held_slots(tray)) - 1
    after, streak, grace, _, points = clear_and_score(rules, filled, tray[slot].cells, streak, grace, left)
    store(board, after)
    return points, _full_regions(rules, filled), streak, grace


@kernel
def mark_legal(
    pieces: Records, first: int, second: int, third: int, low: int, high: int, mask: NDArray[np.bool_]
) -> None:
    """Set each legal action in a cleared mask. The tray is three indexes into `pieces`."""
    board, cells = _joined(low, high), len(mask) // TRAY_SIZE
    for slot, index in enumerate((first, second, third)):
        legal = placements(pieces[index], board)
        while legal:
            mask[slot * cells + lsb(legal)] = True
            legal = clear_lsb(legal)


@kernel
def fits_whole(table: Records, board: NDArray[np.uint64], tray: Records) -> bool:
    """Return whether a tray of `PIECE` records can be placed whole."""
    return tray_fits(table[0], load(board), tray[0], tray[1], tray[2])


@routine
def greedy_move(rules: Record, state: Record, tray: Records, held: int) -> tuple[int, int, int]:
    """Return the best-paying action of the slots `held`, or `NO_ACTION`, with its points and lines."""
    board, best = load(state.board), (NO_ACTION, 0, 0)
    for slot in range(TRAY_SIZE):
        piece, legal = tray[slot], placements(tray[slot], board)
        while legal and held >> slot & 1:
            cell, legal = lsb(legal), clear_lsb(legal)
            filled = board | footprint(piece, cell)
            _, _, _, lines, points = clear_and_score(rules, filled, piece.cells, state.streak + 0, 0, 0)
            if points > best[1] or best[0] == NO_ACTION:
                best = encode_action(rules, slot, cell), points, lines
    return best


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
