"""A plan: a sequence of moves for the pieces in view, and how to replay one.

Inside the search a move names its piece by its index in the tray, the preview included, and not by the slot
that it will be played from. So a move means the same wherever it stands in a plan.
"""

import numpy as np

from blockenv.compiler.bitboard import clear_lsb, load, lsb
from blockenv.compiler.jit import inline, routine
from blockenv.engine.moves import clear_and_score, footprint, is_playable, piece_count, placements, play_piece
from blockenv.engine.records import MOST_PLANNED, STATE, Record, Records

NO_MOVE = -1

PLAN = np.dtype(
    [
        *STATE.descr,  # after its moves
        ("points", np.int64),
        ("rating", np.float32),  # lower is better
        ("log_risk", np.float32),  # these three are the outputs of the network that rated it
        ("value", np.float32),
        ("streak_risk", np.float32),
        ("moves", np.int16, MOST_PLANNED),
        ("length", np.int16),
    ],
    align=True,
)


@inline
def encode_move(index: int, turn: int, cell: int) -> int:
    """Return the move that turns the tray's piece at `index` and puts it on a cell."""
    return index << 9 | turn << 7 | cell


@inline
def decode_move(move: int) -> tuple[int, int, int]:
    """Return a move's index, turn and cell."""
    return move >> 9, move >> 7 & 3, move & 127


@routine
def is_same_move(tray: Records, move: int, other: int) -> bool:
    """Return whether two moves fill the same cells."""
    (index, turn, cell), (other_index, other_turn, other_cell) = decode_move(move), decode_move(other)
    mask, other_mask = tray[index].turns[turn].mask, tray[other_index].turns[other_turn].mask
    return bool(cell == other_cell and load(mask) == load(other_mask))


@routine
def play_move(rules: Record, state: Record, tray: Records, held: int, move: int) -> tuple[int, int]:
    """Play a legal move on a `STATE`, with one of the pieces `held`. Return those left, and the points."""
    index, turn, cell = decode_move(move)
    left = held ^ 1 << index
    return left, play_piece(rules, state, tray[index].turns[turn], cell, piece_count(left))[0]


@routine
def play_plan(rules: Record, state: Record, tray: Records, held: int, plan: Record) -> int:
    """Play a plan on a `STATE`, and return its exact points. The search counts in floats."""
    total = 0
    for step in range(plan.length):
        held, points = play_move(rules, state, tray, held, plan.moves[step] + 0)
        total += points
    return total


@routine
def greedy_move(rules: Record, state: Record, tray: Records, held: int) -> tuple[int, int, int]:
    """Return the best-paying move of the pieces `held`, or `NO_MOVE`, with its points and lines."""
    board, best = load(state.board), (NO_MOVE, 0, 0)
    for index in range(MOST_PLANNED):
        for turn in range(tray[index].turn_count if is_playable(rules, held, index) else 0):
            turned = tray[index].turns[turn]
            legal = placements(turned, board)
            while legal:
                cell, legal = lsb(legal), clear_lsb(legal)
                filled = board | footprint(turned, cell)
                _, _, _, lines, points = clear_and_score(rules, filled, turned.cells, state.streak + 0, 0, 0)
                if points > best[1] or best[0] == NO_MOVE:
                    best = encode_move(index, turn, cell), points, lines
    return best
