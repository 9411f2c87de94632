"""What the lines that are close to clearing promise."""

from blockenv.agents.search.features.block import boards_of, put, scarcity
from blockenv.agents.search.features.group import feature_group
from blockenv.agents.search.features.lines import NOW, count_cells, short_lines, with_count
from blockenv.compiler.bitboard import Bitboard, count, load
from blockenv.compiler.decorators import inline
from blockenv.compiler.floats import square_root
from blockenv.engine.records import COLUMNS, ROWS, Record

_MOST_LACKING = 4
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
    for lacking in range(1, _MOST_LACKING + 1)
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
    for lacking in range(1, _MOST_LACKING + 1):
        rows, cols = (
            rows | short_lines(block, NOW, ROWS, lacking),
            cols | short_lines(block, NOW, COLUMNS, lacking),
        )
        row_gaps, col_gaps = rows & ~board, cols & ~board
        in_pairs = count(_down(rows, 2, size)) + count(_across(cols, 2, has_right))
        in_threes = count(_down(rows, 3, size)) + count(_across(cols, 3, has_right))
        on_walls = count(rows & load(geometry.end_walls)) + count(cols & load(geometry.side_walls))
        joined = count(_across(row_gaps, 2, has_right)) + count(_down(col_gaps, 2, size))
        aligned = count(_down(row_gaps, 2, size)) + count(_across(col_gaps, 2, has_right))
        index = put(block, index, (in_pairs * (1 / 16), in_threes * (1 / 16), on_walls * (1 / 16)))
        index = put(block, index, (joined * (1 / 4), aligned * (1 / 4), count(row_gaps & cols) * (1 / 4)))

        freed = whole & ~board | rows | cols
        squares = _down(_across(freed, 3, has_right), 3, size)
        slabs = count(_across(squares, 4, has_right)) + count(_down(squares, 4, size))
        bars = count(_across(freed, 5, has_right)) + count(_down(freed, 5, size))
        index = put(block, index, (count(whole & ~freed) * (1 / 16), scarcity(count(squares))))
        for amount in (count(squares), slabs, bars):
            index = put(block, index, (square_root(amount) * (1 / 2),))

    windows, digits = _down(_across(whole, 3, has_right), 3, size), count_cells(board, size, 3, 3)
    for blocking in range(1, _MOST_BLOCKING + 1):
        index = put(block, index, (square_root(count(windows & with_count(digits, blocking))) * (1 / 2),))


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
