"""A game from move to move, on a `records.GAME` record. Everything that plays games calls these."""

from typing import Any

from blockenv.compiler.bitboard import Bitboard, load, store
from blockenv.compiler.decorators import inline
from blockenv.engine.dealing import can_move, deal
from blockenv.engine.placing import footprint, settle
from blockenv.engine.records import NO_PIECE, Record


@inline
def start(rules: Record, game: Record, board_number: Any, board: Bitboard) -> None:
    """Begin a game on a board that has no full region."""
    store(game.board, board)
    game.board_number = board_number
    game.score = game.moves = game.trays = game.streak = game.grace = 0
    deal(rules, game)
    game.over = not can_move(rules, game.tray, board)


@inline
def advance(rules: Record, game: Record, slot: int, cell: int) -> tuple[int, int]:
    """Play a move that is known to be legal. Gives its points and the number of regions that it cleared."""
    points, lines = make_move(rules, game, slot, cell)
    game.over = not can_move(rules, game.tray, load(game.board))
    return points, lines


@inline
def make_move(rules: Record, game: Record, slot: int, cell: int) -> tuple[int, int]:
    """All of `advance` but setting `game.over`, for callers who go on to find the legal moves anyway."""
    piece = rules.bag[game.tray[slot]]
    game.tray[slot] = NO_PIECE
    left = int(game.tray[0] != NO_PIECE) + int(game.tray[1] != NO_PIECE) + int(game.tray[2] != NO_PIECE)
    filled = load(game.board) | footprint(piece, cell)
    board, game.streak, game.grace, lines, bonus = settle(rules, filled, game.streak, game.grace, left)
    points = piece.cells + bonus
    store(game.board, board)
    game.score += points
    game.moves += 1
    if not left:
        deal(rules, game)
    return points, lines
