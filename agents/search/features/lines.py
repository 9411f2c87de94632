"""How close the lines are to clearing, and where a piece would finish one."""

from blockenv.agents.search.features.block import add, boards_of, feature_group, put, put_zeros, scarcity
from blockenv.compiler.bitboard import Bitboard, load, load_boards, popcount, store_boards
from blockenv.compiler.floats import LANES, square_root
from blockenv.compiler.jit import inline, routine
from blockenv.engine.moves import whole_regions
from blockenv.engine.records import BOXES, COLUMNS, ROWS, Record
from blockenv.piece import LARGEST

_MOST_LACKING = 7
_LACKING = range(1, _MOST_LACKING + 1)

NOW, AHEAD = range(2)
"""Short lines are noted for the block's own boards, and apart from those for boards looked ahead to."""

NOTING = 62
"""The bit of `block.wanted` which asks `lines` to note them. That is most of its work."""


@feature_group({f"lines_lacking_{n}": f"rows and columns with {n} empty, over 4" for n in _LACKING})
def lines(rules: Record, geometry: Record, block: Record, index: int) -> None:
    put_zeros(block, index, _MOST_LACKING)
    for kind in range(BOXES):
        digits = _count_empty(rules, geometry, boards_of(block), kind)
        _add_lacking(geometry.regions[kind], block, index, digits)
        if block.wanted >> NOTING & 1:
            _note(geometry.regions[kind], block, _at(NOW, kind, 1), digits)


@feature_group({f"boxes_lacking_{n}": f"boxes with {n} empty, over 4" for n in _LACKING})
def box_lines(rules: Record, geometry: Record, block: Record, index: int) -> None:
    put_zeros(block, index, _MOST_LACKING)
    _add_lacking(
        geometry.regions[BOXES], block, index, _count_empty(rules, geometry, boards_of(block), BOXES)
    )


@routine
def note_lines_ahead(rules: Record, geometry: Record, block: Record, board: Bitboard) -> None:
    """Note the short lines of other boards than the block's, as `AHEAD`."""
    for kind in range(BOXES):
        _note(geometry.regions[kind], block, _at(AHEAD, kind, 1), _count_empty(rules, geometry, board, kind))


@inline
def finishing_cells(rules: Record, block: Record, piece: Record, when: int) -> Bitboard:
    """Return where an `ORIENTATION` would finish a row or column: it brings as many cells as that lacks."""
    cells = boards_of(block) ^ boards_of(block)
    for offset in range(LARGEST):
        in_row, in_col = piece.row_cells[offset], piece.col_cells[offset]
        if in_row:
            cells |= short_lines(block, when, ROWS, in_row) >> offset * rules.size
        if in_col:
            cells |= short_lines(block, when, COLUMNS, in_col) >> offset
    return cells


@inline
def short_lines(block: Record, when: int, kind: int, lacking: int) -> Bitboard:
    """The cells of the rows, or of the columns, with just so many empty, as they were noted."""
    return load_boards(block.short_low, block.short_high, _at(when, kind, lacking))


@inline
def _at(when: int, kind: int, lacking: int) -> int:
    return ((2 * when + kind) * LARGEST + lacking - 1) * LANES


@inline
def _count_empty(rules: Record, geometry: Record, board: Bitboard, kind: int) -> tuple[Bitboard, ...]:
    empty = load(rules.whole) & ~board
    return count_cells(empty, rules.size, geometry.tiles[kind, 0], geometry.tiles[kind, 1])


@inline
def _add_lacking(regions: Record, block: Record, index: int, digits: tuple[Bitboard, ...]) -> None:
    for lacking in range(1, _MOST_LACKING + 1):
        add(
            block,
            index + lacking - 1,
            popcount(load(regions.corners) & with_count(digits, lacking)) * (1 / 4),
        )


@inline
def _note(regions: Record, block: Record, start: int, digits: tuple[Bitboard, ...]) -> None:
    counted = load(regions.corners) & ~digits[3]
    ones, twos = whole_regions(regions, counted & digits[0]), whole_regions(regions, counted & digits[1])
    fours = whole_regions(regions, counted & digits[2])
    for lacking in range(1, LARGEST + 1):
        cells = with_count((ones, twos, fours, ones ^ ones), lacking)
        store_boards(block.short_low, block.short_high, start + (lacking - 1) * LANES, cells)


@inline
def count_cells(cells: Bitboard, size: int, height: int, width: int) -> tuple[Bitboard, ...]:
    """For the window that starts at each cell, its count as three binary digits and a mark for 8 or more."""
    ones = twos = fours = more = cells ^ cells
    for row in range(height):
        line = cells = cells >> size if row else cells
        for _ in range(width):
            ones, carry, line = ones ^ line, ones & line, line >> 1
            twos, carry = twos ^ carry, twos & carry
            fours, more = fours ^ carry, more | fours & carry
    return ones, twos, fours, more


@inline
def with_count(digits: tuple[Bitboard, ...], number: int) -> Bitboard:
    """The cells where `count_cells` found this number, which is under 8."""
    ones, twos, fours, more = digits
    cells = ~more & (ones if number & 1 else ~ones)
    return cells & (twos if number & 2 else ~twos) & (fours if number & 4 else ~fours)


_MOST_SHORT = 4
_MOST_BLOCKING = 6
_EACH_REACH = {
    "in_pairs": "their cells whose neighbour in the next such line is in one too, over 16",
    "in_threes": "the same for three such lines side by side, over 16",
    "on_walls": "their cells, if the line runs along a wall, over 16",
    "joined_gaps": "pairs of empty cells side by side along one, over 4",
    "aligned_gaps": "pairs of empty cells side by side across two, over 4",
    "shared_gaps": "empty cells in both such a row and such a column, over 4",
    "filled_after": "filled cells, were they all cleared, over 16",
    "square_scarcity_after": "scarcity of empty 3×3 squares then",
    "squares_after": "the square root of their number, over 2",
    "slabs_after": "the same for 3×6 rectangles, both ways",
    "bars_after": "the same for runs of five, both ways",
}
_PROSPECTS = {
    f"{name}_{lacking}": f"of the rows and columns with 1 to {lacking} empty: {text}"
    for lacking in range(1, _MOST_SHORT + 1)
    for name, text in _EACH_REACH.items()
} | {
    f"squares_blocked_by_{n}": f"the square root of the number of 3×3 windows with {n} filled, over 2"
    for n in range(1, _MOST_BLOCKING + 1)
}


@feature_group(_PROSPECTS, uses_lines=True)
def prospects(rules: Record, geometry: Record, block: Record, index: int) -> None:
    size, whole, has_right = rules.size, load(rules.whole), load(geometry.has_right)
    board = boards_of(block)
    rows = cols = board ^ board
    for lacking in range(1, _MOST_SHORT + 1):
        rows, cols = (
            rows | short_lines(block, NOW, ROWS, lacking),
            cols | short_lines(block, NOW, COLUMNS, lacking),
        )
        row_gaps, col_gaps = rows & ~board, cols & ~board
        in_pairs = popcount(_down(rows, 2, size)) + popcount(_across(cols, 2, has_right))
        in_threes = popcount(_down(rows, 3, size)) + popcount(_across(cols, 3, has_right))
        on_walls = popcount(rows & load(geometry.end_walls)) + popcount(cols & load(geometry.side_walls))
        joined = popcount(_across(row_gaps, 2, has_right)) + popcount(_down(col_gaps, 2, size))
        aligned = popcount(_down(row_gaps, 2, size)) + popcount(_across(col_gaps, 2, has_right))
        index = put(block, index, (in_pairs * (1 / 16), in_threes * (1 / 16), on_walls * (1 / 16)))
        index = put(block, index, (joined * (1 / 4), aligned * (1 / 4), popcount(row_gaps & cols) * (1 / 4)))

        freed = whole & ~board | rows | cols
        squares = _down(_across(freed, 3, has_right), 3, size)
        slabs = popcount(_across(squares, 4, has_right)) + popcount(_down(squares, 4, size))
        bars = popcount(_across(freed, 5, has_right)) + popcount(_down(freed, 5, size))
        index = put(block, index, (popcount(whole & ~freed) * (1 / 16), scarcity(popcount(squares))))
        for amount in (popcount(squares), slabs, bars):
            index = put(block, index, (square_root(amount) * (1 / 2),))

    windows, digits = _down(_across(whole, 3, has_right), 3, size), count_cells(board, size, 3, 3)
    for blocking in range(1, _MOST_BLOCKING + 1):
        index = put(block, index, (square_root(popcount(windows & with_count(digits, blocking))) * (1 / 2),))


@inline
def _across(cells: Bitboard, length: int, has_right: Bitboard) -> Bitboard:
    """The left ends of the runs of this length."""
    for _ in range(1, length):
        cells &= (cells >> 1) & has_right
    return cells


@inline
def _down(cells: Bitboard, length: int, size: int) -> Bitboard:
    """The top ends of the runs of this length."""
    for _ in range(1, length):
        cells &= cells >> size
    return cells
