"""How a board number decides every tray. People share board numbers, so this never changes."""

from typing import Any

import numpy as np

from blockenv.compiler.bitboard import Bitboard, load
from blockenv.compiler.jit import inline, routine
from blockenv.engine.moves import placement_count, prepend, queue_fits
from blockenv.engine.records import MOST_PREVIEW, NO_PIECE, Record

HIGHEST_BOARD_NUMBER = 2**53 - 1
FIRST_VALIDATION_BOARD = 1_000_000_000
FIRST_TRAINING_BOARD = 2**32

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def mix(z: Any) -> Any:
    """SplitMix64's output function, from a uint64 to a uint64."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def draw(board_number: Any, tray: int, attempt: int, slot: int) -> Any:
    """Return the 32 random bits that decide one slot of one attempt at a tray."""
    counter = np.uint64(128 * tray + 4 * attempt + slot + 1)
    return np.int64(mix(mix(np.uint64(board_number) + GOLDEN) + counter * GOLDEN) >> np.uint64(32))


@inline
def pick(rules: Record, drawn: int) -> int:
    """Return the id of the bag's piece that a draw selects."""
    ticket = drawn * rules.total_weight >> 32
    piece = int(rules.first_pick[drawn >> 24])
    piece += rules.running_weights[piece] <= ticket  # With no branch, since it cannot be predicted.
    while rules.running_weights[piece] <= ticket:
        piece += 1
    return piece  # type: ignore[no-any-return]


@inline
def can_move(rules: Record, tray: Any, board: Bitboard) -> bool:
    """Return whether any piece of a tray of ids has a legal move."""
    for slot in range(rules.tray_size):  # noqa: SIM110 (compiled code has no generators)
        if placement_count(rules.bag[tray[slot]], board):
            return True
    return False


@routine
def deal(rules: Record, game: Record) -> None:
    """Give the game its next tray, or with a refill the pieces that its tray and preview lack."""
    if rules.refills:
        _refill(rules, game)
        return
    board, tray = load(game.board), game.trays + 0
    game.trays += 1
    if rules.all_fit and _deal_whole(rules, game, tray):
        return
    for attempt in range(rules.redeals + 1):
        _attempt(rules, game, tray, attempt)
        if rules.redeals == 0 or not board or can_move(rules, game.tray, board):
            return
    _swap_in_fitting_piece(rules, game, tray)


@inline
def deal_first_attempt(rules: Record, game: Record) -> None:
    """Deal without checking for a legal move. The caller checks, and calls `redeal` if there is none."""
    if rules.all_fit | rules.refills:
        deal(rules, game)
    else:
        _attempt(rules, game, game.trays + 0, 0)
        game.trays += 1


@inline
def redeal(rules: Record, game: Record) -> None:
    """Replace a tray from `deal_first_attempt` with the one that `deal` would have dealt."""
    game.trays -= 1
    deal(rules, game)


@inline
def _attempt(rules: Record, game: Record, tray: int, attempt: int) -> None:
    number = game.board_number
    for slot in range(rules.tray_size):
        game.tray[slot] = pick(rules, draw(number, tray, attempt, slot))


@inline
def _refill(rules: Record, game: Record) -> None:
    """Fill each used slot from the front of the preview, and add new pieces at its back."""
    if game.trays == 0:
        _attempt(rules, game, 0, 0)
        game.trays = 1
        for index in range(MOST_PREVIEW):
            game.preview[index] = NO_PIECE
    for index in range(rules.preview):
        if game.preview[index] == NO_PIECE:
            game.preview[index] = _next_piece(rules, game)
    for slot in range(rules.tray_size):
        if game.tray[slot] == NO_PIECE:
            piece = _next_piece(rules, game)
            for index in range(rules.preview - 1, -1, -1):
                piece, game.preview[index] = game.preview[index] + 0, piece
            game.tray[slot] = piece


@inline
def _next_piece(rules: Record, game: Record) -> int:
    game.trays += 1
    return pick(rules, draw(game.board_number, game.trays - 1, 0, 0))


@routine
def _deal_whole(rules: Record, game: Record, tray: int) -> bool:
    """Deal the first attempt whose pieces can all be placed. Return whether there is one."""
    for attempt in range(rules.redeals + 1):
        _attempt(rules, game, tray, attempt)
        queue = 0
        for slot in range(rules.tray_size):
            queue = prepend(queue, game.tray[slot])
        if queue_fits(rules, load(game.board), rules.bag[:], queue):
            return True
    return False


@routine
def _swap_in_fitting_piece(rules: Record, game: Record, tray: int) -> None:
    """Put a piece that has a legal move in one slot. If the bag has none, the tray stays dead."""
    board, attempt = load(game.board), rules.redeals + 1
    fitting_weight = 0
    for piece in range(rules.piece_count):
        if placement_count(rules.bag[piece], board):
            fitting_weight += rules.bag[piece].weight
    ticket = draw(game.board_number, tray, attempt, 1) * fitting_weight >> 32
    for piece in range(rules.piece_count):
        if placement_count(rules.bag[piece], board):
            ticket -= rules.bag[piece].weight
            if ticket < 0:
                game.tray[draw(game.board_number, tray, attempt, 0) * rules.tray_size >> 32] = piece
                return
