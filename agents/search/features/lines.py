"""How close the lines are to clearing, and where a piece would finish one."""

from blockenv.agents.search.features.block import add, boards_of, put_zeros
from blockenv.agents.search.features.group import feature_group
from blockenv.compiler.bitboard import Bitboard, count, load, load_boards, store_boards
from blockenv.compiler.decorators import inline, routine
from blockenv.compiler.floats import LANES
from blockenv.engine.placing import whole_regions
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
    """Where the piece finishes a row or column, if it fits: it brings as many cells as the line lacks."""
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
        add(block, index + lacking - 1, count(load(regions.corners) & with_count(digits, lacking)) * (1 / 4))


@inline
def _note(regions: Record, block: Record, start: int, digits: tuple[Bitboard, ...]) -> None:
    for lacking in range(1, LARGEST + 1):
        cells = whole_regions(regions, load(regions.corners) & with_count(digits, lacking))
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
