"""The rules of a move: where a piece fits, what clears and what it scores.

Placing, clearing and scoring work on one board with integers, or on sixteen at once with `Floats`.
"""

from typing import Any

from blockenv.compiler.bitboard import Bitboard, clear_lsb, load, lsb, moved_to, popcount
from blockenv.compiler.jit import inline, routine
from blockenv.engine.records import Record, Records


@inline
def placements(piece: Record, board: Bitboard) -> Bitboard:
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
def clear_lines(rules: Record, filled: Bitboard) -> tuple[Bitboard, Any]:
    """Empty all full regions together. Gives the board, and how many regions there were."""
    cleared = filled ^ filled
    lines = popcount(cleared)
    for kind in range(rules.region_kinds):
        corners = full_corners(rules.regions[kind], filled)
        lines += popcount(corners)
        cleared |= whole_regions(rules.regions[kind], corners)
    return filled ^ cleared, lines


@inline
def line_pay(rules: Record, lines: Any) -> Any:
    """What so many lines pay before the streak. More lines than the rules list pay as the last listed."""
    pay = lines * (lines + 1) // 2 * rules.line_bonus
    for fewer in range(rules.listed_lines):
        pay += min(max(lines - fewer, 0), 1) * rules.line_steps[fewer]
    return pay


@inline
def clear_and_score(
    rules: Record, filled: Bitboard, streak: Any, grace: Any, pieces_left: int
) -> tuple[Bitboard, Any, Any, Any, Any]:
    """What follows once a piece's cells are filled: the board, streak, grace, lines and bonus points.

    `pieces_left` counts the tray after this move, before any new deal.
    """
    board, lines = clear_lines(rules, filled)
    streak, grace, bonus = score(rules, board, lines, streak, grace, pieces_left)
    return board, streak, grace, lines, bonus


@inline
def score(
    rules: Record, board: Bitboard, lines: Any, streak: Any, grace: Any, pieces_left: int
) -> tuple[Any, Any, Any]:
    """The streak, grace and bonus points after a move that cleared `lines` and left `board`."""
    cleared, all_clear = min(lines, 1), 1 - min(popcount(board), 1)
    streak = min(streak + cleared, rules.highest_streak) * min(lines + grace, 1)
    renewed = rules.streak_grace + rules.grace_per_piece * pieces_left
    grace = cleared * renewed + (1 - cleared) * max(grace - 1, 0)
    pay = line_pay(rules, lines)
    for_each_step = pay * rules.streak_multiplies + cleared * rules.streak_bonus
    return streak, grace, pay + (streak - 1) * for_each_step + all_clear * rules.all_clear_bonus


@routine
def fit_in_turn(rules: Record, board: Bitboard, first: Record, second: Record) -> bool:
    """Whether two slots' pieces can be placed in this order. A used slot needs no room."""
    if first.cells == 0:
        return second.cells == 0 or bool(placements(second, board))
    legal = placements(first, board)
    while legal:
        after, _ = clear_lines(rules, board | footprint(first, lsb(legal)))
        if second.cells == 0 or placements(second, after):
            return True
        legal = clear_lsb(legal)
    return False


@routine
def tray_fits(rules: Record, board: Bitboard, first: Record, second: Record, third: Record) -> bool:
    """Whether three slots' pieces, of which there is at least one, can all be placed in some order."""
    for _ in range(3):
        legal = placements(first, board)
        while legal:
            after, _lines = clear_lines(rules, board | footprint(first, lsb(legal)))
            if fit_in_turn(rules, after, second, third) or fit_in_turn(rules, after, third, second):
                return True
            legal = clear_lsb(legal)
        first, second, third = second, third, first
    return False


@inline
def pieces_in(tray: Records) -> int:
    """How many of three `PIECE` records are pieces, and not used slots."""
    return int(tray[0].cells > 0) + int(tray[1].cells > 0) + int(tray[2].cells > 0)
