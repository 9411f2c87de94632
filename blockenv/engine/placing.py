"""The rules of a move: where a piece fits, what clears and what it scores.

All but `footprint` work on one board or on sixteen at once.
"""

from typing import Any

from blockenv.compiler.bitboard import Bitboard, count, load, moved_to
from blockenv.compiler.decorators import inline
from blockenv.engine.records import Record


@inline
def places(piece: Record, board: Bitboard) -> Bitboard:
    """The cells where the top-left corner of the piece's bounding box may go."""
    blocked = board >> piece.offsets[0]
    for index in range(1, piece.cells):
        blocked |= board >> piece.offsets[index]
    return load(piece.anchors) & ~blocked


@inline
def footprint(piece: Record, cell: int) -> Bitboard:
    """The cells that the piece covers when placed at `cell`."""
    return moved_to(load(piece.mask), cell)


@inline
def full_corners(regions: Record, board: Bitboard) -> Bitboard:
    """The top-left cell of each full region of one kind."""
    for index in range(regions.step_count):
        board &= board >> regions.steps[index]
    return board & load(regions.corners)


@inline
def whole_regions(regions: Record, corners: Bitboard) -> Bitboard:
    """Every cell of the regions with these top-left cells."""
    for index in range(regions.step_count):
        corners |= corners << regions.steps[index]
    return corners


@inline
def clear(rules: Record, filled: Bitboard) -> tuple[Bitboard, Any]:
    """Empty all full regions together. Gives the board, and how many regions there were."""
    cleared = filled ^ filled
    lines = count(cleared)
    for kind in range(rules.region_kinds):
        corners = full_corners(rules.regions[kind], filled)
        lines += count(corners)
        cleared |= whole_regions(rules.regions[kind], corners)
    return filled ^ cleared, lines


@inline
def settle(rules: Record, filled: Bitboard, streak: Any) -> tuple[Bitboard, Any, Any, Any]:
    """What follows once a piece's cells are filled: the board, the streak, the lines and the bonus points."""
    board, lines = clear(rules, filled)
    streak = min(streak + 1, rules.highest_streak) * min(lines, 1)
    all_clear = 1 - min(count(board), 1)
    bonus = lines * (lines + 1) // 2 * rules.line_bonus * streak + all_clear * rules.all_clear_bonus
    return board, streak, lines, bonus
