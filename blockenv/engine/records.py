"""The records that compiled code reads: rules, pieces and the state of a game."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import to_words

Record = Any
"""One record, whose fields compiled code reads as attributes."""
Records = NDArray[np.void]

MOST_PIECES = 128
MOST_LINES = 19
"""A 5×5 piece touches five rows, five columns and at most nine boxes."""
HIGHEST_TOTAL_WEIGHT = 2**31
"""A 32-bit draw times this still fits a signed 64-bit integer."""
NO_PIECE = MOST_PIECES
"""The id of a used slot. The bag has an entry for it, with no cells and no places."""

REGION_KINDS = ("rows", "columns", "boxes")
ROWS, COLUMNS, BOXES = range(3)

_BOARD = (np.uint64, 2)

PIECE = np.dtype(
    [
        ("mask", *_BOARD),  # its cells when placed at cell 0
        ("anchors", *_BOARD),  # the cells where its bounding box stays inside the board
        ("cells", np.int64),
        ("weight", np.int64),
        ("offsets", np.uint8, 32),  # the numbers of the cells in `mask`
        ("picture", np.int8, 32),  # 5×5 cells, row by row
        ("row_cells", np.uint8, 8),  # how many cells each of its rows holds
        ("col_cells", np.uint8, 8),
    ],
    align=True,
)

REGIONS = np.dtype(
    [
        ("corners", *_BOARD),  # the top-left cell of each region
        ("step_count", np.int64),
        ("steps", np.uint8, 8),  # shifts that grow a corner into its whole region
    ],
    align=True,
)

RULES = np.dtype(
    [
        ("whole", *_BOARD),  # every cell of the board
        ("start", *_BOARD),
        ("size", np.int64),
        ("highest_streak", np.int64),
        ("line_bonus", np.int64),  # 0 where the rules list `line_points`
        ("listed_lines", np.int64),  # how many they list
        ("streak_multiplies", np.int64),
        ("streak_bonus", np.int64),
        ("streak_grace", np.int64),
        ("grace_per_piece", np.int64),
        ("all_clear_bonus", np.int64),
        ("redeals", np.int64),
        ("all_fit", np.int64),  # 1 if re-deals look for a tray that can be placed whole
        ("region_kinds", np.int64),
        ("regions", REGIONS, 3),
        ("clears", np.int8, 4),  # for each of `regions`: ROWS, COLUMNS or BOXES
        ("box", np.int16, 2),  # a box's height and width
        ("piece_count", np.int64),
        ("total_weight", np.int64),
        ("line_steps", np.int64, MOST_LINES),  # what each further line adds to `line_points`
        ("running_weights", np.int64, MOST_PIECES),
        ("first_pick", np.uint8, 256),  # by a draw's top byte, the first piece that it can pick
        ("bag", PIECE, MOST_PIECES + 1),
    ],
    align=True,
)

GAME = np.dtype(
    [
        ("board", *_BOARD),
        ("board_number", np.uint64),
        ("score", np.int64),
        ("moves", np.int64),
        ("trays", np.int64),  # how many have been dealt
        ("tray", np.uint8, 3),
        ("over", np.bool_),
        ("streak", np.int32),
        ("grace", np.int32),
    ],
    align=True,
)


def cell_bits(size: int, cells: Iterable[tuple[int, int]]) -> int:
    """The `(row, col)` cells as the bits of an integer."""
    return sum(1 << row * size + col for row, col in cells)


def rectangle(size: int, rows: range, cols: range) -> tuple[int, int]:
    """The words of the board that holds these rows and columns' common cells."""
    return to_words(cell_bits(size, ((row, col) for row in rows for col in cols)))
