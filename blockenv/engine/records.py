"""The records that compiled code reads: rules, pieces and the state of a game."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import to_words
from blockenv.piece import LARGEST, Piece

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


@functools.lru_cache(maxsize=1024)
def piece_record(piece: Piece, size: int) -> Record:
    """A `PIECE` record, with weight 0."""
    record = np.zeros((), PIECE)
    record["mask"] = to_words(cell_bits(size, piece.cells))
    record["anchors"] = rectangle(size, range(size - piece.height + 1), range(size - piece.width + 1))
    record["cells"] = len(piece.cells)
    record["offsets"][: len(piece.cells)] = [row * size + col for row, col in piece.cells]
    record["picture"][[row * LARGEST + col for row, col in piece.cells]] = 1
    record["row_cells"], record["col_cells"] = (
        np.bincount(axis, minlength=8) for axis in np.array(piece.cells).T
    )
    return record


def rules_table(
    numbers: Mapping[str, Any],
    line_points: Sequence[int],
    tiles: Sequence[tuple[int, int]],
    pieces: Sequence[Piece],
    weights: Sequence[int],
) -> Records:
    """An array of one `RULES` record. `numbers` holds its plain fields, such as `size`."""
    table = np.zeros(1, RULES)
    record, size, count = table[0], numbers["size"], len(pieces)
    for key, number in numbers.items():
        record[key] = number
    if line_points:
        record["line_bonus"], record["listed_lines"] = 0, len(line_points)
        record["line_steps"][: len(line_points)] = np.diff(line_points, prepend=0)
    record["whole"] = rectangle(size, range(size), range(size))
    record["region_kinds"] = len(tiles)
    for regions, (height, width) in zip(record["regions"], tiles, strict=False):
        steps = _doubling(width) + [step * size for step in _doubling(height)]
        regions["corners"] = rectangle(size, range(0, size, height), range(0, size, width))
        regions["step_count"] = len(steps)
        regions["steps"][: len(steps)] = steps
    running = np.cumsum(weights)
    record["piece_count"] = count
    record["total_weight"] = running[-1]
    record["running_weights"][:count] = running
    record["first_pick"] = np.searchsorted(running, np.arange(256) * running[-1] >> 8, side="right")
    record["bag"][:count] = [piece_record(piece, size) for piece in pieces]
    record["bag"]["weight"][:count] = weights
    return table


def _doubling(length: int) -> list[int]:
    """Shifts that stretch one cell into a run of `length`, at most doubling it each time."""
    steps: list[int] = []
    while (run := 1 + sum(steps)) < length:
        steps.append(min(run, length - run))
    return steps
