"""The rules of a move: where a piece fits, what clears and what it scores.

Placing, clearing and scoring work on one board with integers, or on one in each lane with `Floats`.
That is why they use `min` and `max` where a branch would be usual.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from blockenv.compiler.bitboard import Bitboard, clear_lsb, join_words, load, lsb, popcount, store
from blockenv.compiler.jit import inline, routine
from blockenv.engine.records import MOST_PLANNED, Record, Records


@inline
def placements(turned: Record, board: Bitboard) -> Bitboard:
    """Return the cells where the top-left corner of an `ORIENTATION`'s bounding box may go."""
    blocked = board >> turned.offsets[0]
    for index in range(1, turned.cells):
        blocked |= board >> turned.offsets[index]
    return load(turned.anchors) & ~blocked


@inline
def placement_count(piece: Record, board: Bitboard) -> Any:
    """Return how many legal moves a `PIECE` has, over all its turns."""
    count = popcount(placements(piece.turns[0], board))
    for turn in range(1, piece.turn_count):
        count += popcount(placements(piece.turns[turn], board))
    return count


@inline
def footprint(turned: Record, cell: int) -> Bitboard:
    """Return the cells that an `ORIENTATION` covers when placed at `cell`."""
    mask, shift = turned.mask[0], np.uint64(cell & 63)  # A piece at cell 0 lies in the low word.
    low, high = mask << shift, mask >> np.uint64(1) >> np.uint64(63) - shift
    return join_words(low, high) if cell < 64 else join_words(0, low)


@inline
def full_corners(regions: Record, board: Bitboard) -> Bitboard:
    """Return the top-left cell of each full region of one kind: rows, columns or boxes."""
    for index in range(regions.step_count):
        board &= board >> regions.steps[index]
    return board & load(regions.corners)


@inline
def whole_regions(regions: Record, corners: Bitboard) -> Bitboard:
    """Return every cell of the regions that have these top-left cells."""
    for index in range(regions.step_count):
        corners |= corners << regions.steps[index]
    return corners


@inline
def clear_lines(rules: Record, filled: Bitboard) -> tuple[Bitboard, Any]:
    """Empty all full regions together. Return the board and how many regions there were."""
    cleared = filled ^ filled
    lines = popcount(cleared)
    for kind in range(rules.region_kinds):
        corners = full_corners(rules.regions[kind], filled)
        lines += popcount(corners)
        cleared |= whole_regions(rules.regions[kind], corners)
    return filled ^ cleared, lines


@inline
def line_pay(rules: Record, lines: Any) -> Any:
    """Return what so many lines pay before the streak. More lines than the rules list pay as the last."""
    pay = lines * (lines + 1) // 2 * rules.line_bonus
    for fewer in range(rules.listed_lines):
        pay += min(max(lines - fewer, 0), 1) * rules.line_steps[fewer]
    return pay


@inline
def score(
    rules: Record,
    filled: Bitboard,
    board: Bitboard,
    cells: int,
    lines: Any,
    streak: Any,
    grace: Any,
    left: int,
) -> tuple[Any, Any, Any]:
    """Return the streak, grace and points after a move.

    Args:
        filled: the board once the piece is on it.
        board: the same once `lines` have cleared.
        cells: the piece's size.
        left: how many pieces are still in the tray, before any new deal.
    """
    cleared, all_clear = min(lines, 1), 1 - min(popcount(board), 1)
    streak = min(streak + cleared, rules.highest_streak) * min(lines + grace, 1)
    renewed = rules.streak_grace + rules.grace_per_piece * left
    grace = cleared * renewed + (1 - cleared) * max(grace - 1, 0)
    pay = line_pay(rules, lines)
    for_each_step = pay * rules.streak_multiplies + cleared * rules.streak_bonus
    points = (
        pay + (streak - 1) * for_each_step + all_clear * rules.all_clear_bonus + cells * rules.cell_points
    )
    if rules.cleared_cell_points:
        points += popcount(filled ^ board) * rules.cleared_cell_points
    return streak, grace, points


@inline
def clear_and_score(
    rules: Record, filled: Bitboard, cells: int, streak: Any, grace: Any, left: int
) -> tuple[Bitboard, Any, Any, Any, Any]:
    """Finish a move whose `cells` are already filled. Return the board, streak, grace, lines and points."""
    board, lines = clear_lines(rules, filled)
    streak, grace, points = score(rules, filled, board, cells, lines, streak, grace, left)
    return board, streak, grace, lines, points


@routine
def play_piece(rules: Record, state: Record, turned: Record, cell: int, left: int) -> tuple[int, int]:
    """Play a legal move on a record that has the fields of `STATE`. Return the points and the lines."""
    filled = load(state.board) | footprint(turned, cell)
    board, state.streak, state.grace, lines, points = clear_and_score(
        rules, filled, turned.cells, state.streak + 0, state.grace + 0, left
    )
    store(state.board, board)
    return points, lines


# In compiled code a tray is an array of `PIECE` records: the slots, and then the preview. A set of its pieces
# is an integer with a bit for each index. Of the pieces not yet placed, the first `tray_size` can be played.


@inline
def held_pieces(tray: Records) -> int:
    """Return the set of a tray's pieces, without the used slots and any past `MOST_PLANNED`."""
    held = 0
    for index in range(min(len(tray), MOST_PLANNED)):
        held |= int(tray[index].cells > 0) << index
    return held


@inline
def piece_count(held: int) -> int:
    """Return the size of a set of pieces."""
    return popcount(join_words(held, 0))  # type: ignore[no-any-return]


@inline
def is_playable(rules: Record, held: int, index: int) -> bool:
    """Return whether this piece of the set is in a slot, and not still in the preview."""
    return bool(held >> index & 1 and piece_count(held & (1 << index) - 1) < rules.tray_size)


@routine
def tray_fits(rules: Record, board: Bitboard, tray: Records, held: int) -> bool:
    """Return whether a set of a tray's pieces can all be placed, in some order that the rules allow."""
    queue = 0
    for index in range(MOST_PLANNED - 1, -1, -1):
        queue = prepend(queue, index) if held >> index & 1 else queue
    return queue_fits(rules, board, tray, queue)


@inline
def prepend(queue: int, index: int) -> int:
    """Put an index at the front of a queue, which is an integer with a byte for each index plus 1."""
    return queue << 8 | index + 1


@inline
def queue_fits(rules: Record, board: Bitboard, pieces: Records, queue: int) -> bool:
    """Return whether the pieces at a queue's indexes can all be placed. There are up to `MOST_PLANNED`."""
    return not queue or _fits(rules, board, pieces, queue, 0)


@inline
def _past_the_depth(rules: Record, board: Bitboard, pieces: Records, queue: int, first: int) -> bool:
    return False


def _depth_first_search(depth: int) -> Callable[..., bool]:
    """Return the search behind `queue_fits`. Compiled code cannot recurse, so each depth gets a function."""
    rest_fits = _depth_first_search(depth - 1) if depth > 1 else _past_the_depth

    @routine
    def fits(rules: Record, board: Bitboard, pieces: Records, queue: int, first: int) -> bool:
        for at in range(rules.tray_size):
            if not queue >> 8 * at:
                break
            piece = pieces[(queue >> 8 * at & 255) - 1]
            rest = queue & (1 << 8 * at) - 1 | queue >> 8 * (at + 1) << 8 * at
            for turn in range(piece.turn_count):
                legal = placements(piece.turns[turn], board)
                if legal and not rest:
                    return True
                while legal:
                    after, lines = clear_lines(rules, board | footprint(piece.turns[turn], lsb(legal)))
                    # Moves that clear nothing commute, so a run of them is tried in the queue's order only.
                    if (lines or at >= first) and rest_fits(rules, after, pieces, rest, 0 if lines else at):
                        return True
                    legal = clear_lsb(legal)
        return False

    return fits


_fits = _depth_first_search(MOST_PLANNED)
