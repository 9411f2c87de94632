"""How close the lines are to clearing, and where a piece would finish one."""

from blockenv.agents.search.features.block import add, boards_of, put
from blockenv.agents.search.features.geometry import BOXES, COLUMNS, ROWS
from blockenv.compiler.bitboard import Bitboard, count, load, load_boards, store_boards
from blockenv.compiler.decorators import inline, routine
from blockenv.compiler.floats import LANES, floats
from blockenv.engine.placing import whole_regions
from blockenv.engine.records import Record
from blockenv.piece import LARGEST

_MOST_LACKING = 7
LINES = {
    f"lines_lacking_{n}": f"rows and columns with {n} empty, over 4" for n in range(1, _MOST_LACKING + 1)
}
BOX_LINES = {f"boxes_lacking_{n}": f"boxes with {n} empty, over 4" for n in range(1, _MOST_LACKING + 1)}


@routine
def write_lines(rules: Record, geometry: Record, block: Record, index: int) -> int:
    """Write `LINES`, then `BOX_LINES` if boxes clear, and note the short lines."""
    empty = load(rules.whole) & ~boards_of(block)
    for kind in range(BOXES + geometry.has_boxes):
        if kind != COLUMNS:  # Rows and columns are counted together.
            for _ in range(_MOST_LACKING):
                index = put(block, index, (floats(0),))
        regions = geometry.regions[kind]
        digits = count_cells(empty, rules.size, geometry.tiles[kind, 0], geometry.tiles[kind, 1])
        for lacking in range(1, _MOST_LACKING + 1):
            corners = load(regions.corners) & with_count(digits, lacking)
            add(block, index - _MOST_LACKING + lacking - 1, count(corners) * (1 / 4))
            if kind != BOXES and lacking <= LARGEST:
                store_boards(
                    block.short_low, block.short_high, _at(kind, lacking), whole_regions(regions, corners)
                )
    return index


@inline
def finishing_cells(rules: Record, block: Record, piece: Record) -> Bitboard:
    """Where the piece finishes a row or column, if it fits: it brings as many cells as the line lacks."""
    cells = boards_of(block) ^ boards_of(block)
    for offset in range(LARGEST):
        in_row, in_col = piece.row_cells[offset], piece.col_cells[offset]
        if in_row:
            cells |= short_lines(block, ROWS, in_row) >> offset * rules.size
        if in_col:
            cells |= short_lines(block, COLUMNS, in_col) >> offset
    return cells


@inline
def short_lines(block: Record, kind: int, lacking: int) -> Bitboard:
    """The cells of the rows, or of the columns, with just so many empty, as `write_lines` noted them."""
    return load_boards(block.short_low, block.short_high, _at(kind, lacking))


@inline
def _at(kind: int, lacking: int) -> int:
    return (kind * LARGEST + lacking - 1) * LANES


@inline
def count_cells(cells: Bitboard, size: int, height: int, width: int) -> tuple[Bitboard, ...]:
    """For the window that starts at each cell, its count as three binary digits and a mark for 8 or more."""
    ones = twos = fours = more = cells ^ cells
    for _ in range(height):
        for col in range(width):
            carry = cells >> col
            ones, carry = ones ^ carry, ones & carry
            twos, carry = twos ^ carry, twos & carry
            fours, more = fours ^ carry, more | fours & carry
        cells = cells >> size
    return ones, twos, fours, more


@inline
def with_count(digits: tuple[Bitboard, ...], number: int) -> Bitboard:
    """The cells where `count_cells` found this number, which is under 8."""
    ones, twos, fours, more = digits
    cells = ~more & (ones if number & 1 else ~ones)
    return cells & (twos if number & 2 else ~twos) & (fours if number & 4 else ~fours)
