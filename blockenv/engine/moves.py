"""The rules of a move: where a piece fits, what clears and what it scores.

Placing, clearing and scoring work on one board with integers, or on sixteen at once with `Floats`.
That is why they use `min` and `max` where a branch would be usual.
"""

from typing import Any

from blockenv.compiler.bitboard import Bitboard, clear_lsb, load, lsb, moved_to, popcount, store
from blockenv.compiler.jit import inline, routine
from blockenv.engine.records import TRAY_SIZE, Record, Records


@inline
def placements(piece: Record, board: Bitboard) -> Bitboard:
    """Return the cells where the top-left corner of the piece's bounding box may go."""
    blocked = board >> piece.offsets[0]
    for index in range(1, piece.cells):
        blocked |= board >> piece.offsets[index]
    return load(piece.anchors) & ~blocked


@inline
def footprint(piece: Record, cell: int) -> Bitboard:
    """Return the cells that the piece covers when placed at `cell`."""
    return moved_to(load(piece.mask), cell)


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
    rules: Record, board: Bitboard, cells: int, lines: Any, streak: Any, grace: Any, pieces_left: int
) -> tuple[Any, Any, Any]:
    """Return the streak, grace and points after a move that placed `cells`, cleared `lines` and left `board`.

    `pieces_left` counts the tray after the move, before any new deal.
    """
    cleared, all_clear = min(lines, 1), 1 - min(popcount(board), 1)
    streak = min(streak + cleared, rules.highest_streak) * min(lines + grace, 1)
    renewed = rules.streak_grace + rules.grace_per_piece * pieces_left
    grace = cleared * renewed + (1 - cleared) * max(grace - 1, 0)
    pay = line_pay(rules, lines)
    for_each_step = pay * rules.streak_multiplies + cleared * rules.streak_bonus
    return streak, grace, pay + (streak - 1) * for_each_step + all_clear * rules.all_clear_bonus + cells


@inline
def clear_and_score(
    rules: Record, filled: Bitboard, cells: int, streak: Any, grace: Any, pieces_left: int
) -> tuple[Bitboard, Any, Any, Any, Any]:
    """Finish a move whose `cells` are already filled. Return the board, streak, grace, lines and points."""
    board, lines = clear_lines(rules, filled)
    streak, grace, points = score(rules, board, cells, lines, streak, grace, pieces_left)
    return board, streak, grace, lines, points


@routine
def play_piece(rules: Record, state: Record, piece: Record, cell: int, pieces_left: int) -> tuple[int, int]:
    """Play a legal move on a record that has the fields of `STATE`. Return the points and the lines."""
    filled = load(state.board) | footprint(piece, cell)
    board, state.streak, state.grace, lines, points = clear_and_score(
        rules, filled, piece.cells, state.streak + 0, state.grace + 0, pieces_left
    )
    store(state.board, board)
    return points, lines


@routine
def pair_fits(rules: Record, board: Bitboard, first: Record, second: Record) -> bool:
    """Return whether two slots' pieces can both be placed, in either order. A used slot needs no room."""
    for _ in range(2):
        legal = placements(first, board)
        while legal:
            after, _lines = clear_lines(rules, board | footprint(first, lsb(legal)))
            if second.cells == 0 or placements(second, after):
                return True
            legal = clear_lsb(legal)
        first, second = second, first
    return bool(first.cells + second.cells == 0)


@routine
def tray_fits(rules: Record, board: Bitboard, first: Record, second: Record, third: Record) -> bool:
    """Return whether three slots' pieces can all be placed, in some order."""
    for _ in range(TRAY_SIZE):
        legal = placements(first, board)
        while legal:
            after, _lines = clear_lines(rules, board | footprint(first, lsb(legal)))
            if pair_fits(rules, after, second, third):
                return True
            legal = clear_lsb(legal)
        first, second, third = second, third, first
    return bool(first.cells + second.cells + third.cells == 0)


@inline
def held_slots(tray: Records) -> int:
    """Return a bit for each slot of a tray of `PIECE` records that still holds its piece."""
    held = 0
    for slot in range(TRAY_SIZE):
        held |= int(tray[slot].cells > 0) << slot
    return held


@inline
def slot_count(slots: int) -> int:
    """Return how many slots' bits are set."""
    total = 0
    for slot in range(TRAY_SIZE):
        total += slots >> slot & 1
    return total
