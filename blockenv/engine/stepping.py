"""A game from move to move, on a `records.GAME` record. Everything that plays games calls these."""

from typing import Any

from blockenv.compiler.bitboard import Bitboard, load, store
from blockenv.compiler.decorators import inline
from blockenv.engine.dealing import can_move, deal
from blockenv.engine.placing import clear, footprint, score
from blockenv.engine.records import NO_PIECE, Record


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
    board, lines = clear(rules, load(game.board) | footprint(rules.bag[game.tray[slot]], cell))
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
