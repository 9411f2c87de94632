"""An environment's episodes in compiled code: how each starts, and what a step does to it."""

from typing import Any

import numpy as np

from blockenv.compiler.bitboard import Bitboard, clear_lsb, has_cell, load, lsb, popcount
from blockenv.compiler.jit import inline, kernel, routine
from blockenv.engine.dealing import FIRST_TRAINING_BOARD, GOLDEN, HIGHEST_BOARD_NUMBER, draw, mix
from blockenv.engine.game import advance, make_move, start
from blockenv.engine.moves import footprint, placements
from blockenv.engine.records import GAME, Record, Records

EPISODE = np.dtype(
    [
        ("game", GAME),  # `game.over` also marks an episode that an illegal action has ended
        ("stream", np.uint64),  # the counter behind the board numbers of the episodes to come
        ("ended", np.bool_),  # terminated or truncated
    ],
    align=True,
)

FROM_STREAM = 0
"""In place of a board number: take the stream's next one."""

_TRAINING_BOARDS = np.uint64(HIGHEST_BOARD_NUMBER + 1 - FIRST_TRAINING_BOARD)
_CROWDING_ATTEMPT = 31  # No deal makes this many attempts, so these draws tell nothing about the trays.


@inline
def _next_board_number(episode: Record) -> Any:
    episode.stream += GOLDEN
    return FIRST_TRAINING_BOARD + np.int64(mix(episode.stream) % _TRAINING_BOARDS)


@routine
def _begin(rules: Record, episode: Record, board_number: Any, board: Bitboard) -> None:
    start(rules, episode.game, board_number, board)
    episode.ended = False


@inline
def start_next(rules: Record, episode: Record, crowding: int) -> None:
    """Start the stream's next game, after up to `crowding` random moves. A dead first tray is passed over."""
    episode.game.over = True
    while episode.game.over:
        _begin(rules, episode, _next_board_number(episode), load(rules.start))
    if crowding:
        _crowd(rules, episode, crowding)


@routine
def _crowd(rules: Record, episode: Record, crowding: int) -> None:
    """Play 0 to `crowding` random moves. If one ends the game, play it again and stop before that move."""
    game = episode.game
    moves = draw(game.board_number, 0, _CROWDING_ATTEMPT, 1) * (crowding + 1) >> 32
    while game.moves < moves:
        _play_at_random(rules, game)
        if game.over:
            moves = game.moves - 1
            _begin(rules, episode, np.int64(game.board_number), load(rules.start))
    game.score = game.moves = 0


@inline
def _play_at_random(rules: Record, game: Record) -> None:
    board, choices = load(game.board), 0
    for slot in range(3):
        choices += popcount(placements(rules.bag[game.tray[slot]], board))
    choice = draw(game.board_number, game.moves, _CROWDING_ATTEMPT, 0) * choices >> 32
    for slot in range(3):
        cells = placements(rules.bag[game.tray[slot]], board)
        if choice < popcount(cells):
            for _ in range(choice):
                cells = clear_lsb(cells)
            advance(rules, game, slot, lsb(cells))
            return
        choice -= popcount(cells)


@inline
def slot_and_cell(rules: Record, action: int) -> tuple[int, int]:
    cells = rules.size * rules.size
    slot = int(action >= cells) + int(action >= 2 * cells)  # Much faster than dividing.
    return slot, action - slot * cells


@inline
def is_legal(rules: Record, game: Record, action: int) -> bool:
    """Whether the rules allow an action of the action space."""
    slot, cell = slot_and_cell(rules, action)
    piece = rules.bag[game.tray[slot]]
    return has_cell(load(piece.anchors), cell) & (not bool(footprint(piece, cell) & load(game.board)))


@inline
def play(rules: Record, game: Record, action: int) -> tuple[int, int]:
    """Give an action's points and lines. An illegal action, and no other, scores 0; it ends the game.

    Whether a legal one ends it is left to the caller, who learns that from writing the mask.
    """
    if not is_legal(rules, game, action):
        game.over = True
        return 0, 0
    slot, cell = slot_and_cell(rules, action)
    return make_move(rules, game, slot, cell)


@kernel
def start_episodes(table: Records, episodes: Records, crowding: int) -> None:
    """Start the next game of every episode's stream."""
    for index in range(len(episodes)):
        start_next(table[0], episodes[index], crowding)


@kernel
def start_chosen(table: Records, episodes: Records, board_number: int, board: Any) -> None:
    """Start every episode on a board, given as two words, with no crowding."""
    for index in range(len(episodes)):
        episode = episodes[index]
        number = _next_board_number(episode) if board_number == FROM_STREAM else board_number
        _begin(table[0], episode, number, load(board))


@kernel
def first_illegal(table: Records, episodes: Records, actions: Any) -> int:
    """The index of the first running episode whose action is illegal, or -1."""
    for index in range(len(episodes)):
        if not episodes[index].ended and not is_legal(table[0], episodes[index].game, actions[index]):
            return index
    return -1
