"""The numpy records that compiled code reads (rules, pieces, the state of a game), and how they are filled.

The `complete_` functions derive every field that follows from others. Python runs them uncompiled, so that
start-up compiles nothing, and the browser runs them compiled. Indexing a record by name works in both.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.compiler.bitboard import to_words
from blockenv.compiler.jit import inline, routine
from blockenv.piece import LARGEST, Piece

Record = Any
"""One record, whose fields compiled code reads as attributes."""
Records = NDArray[np.void]

MOST_SLOTS = MOST_PREVIEW = TURNS = 4
MOST_PLANNED = 5
"""A search looks at up to this many of the pieces in view: the tray's, and then the preview's."""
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

ORIENTATION = np.dtype(
    [
        ("mask", *_BOARD),  # its cells when placed at cell 0
        ("anchors", *_BOARD),  # the cells where its bounding box stays inside the board
        ("cells", np.int64),
        ("offsets", np.uint8, 32),  # the numbers of the cells in `mask`, and then the last again and again
        ("row_cells", np.uint8, 8),  # how many cells each of its rows holds
        ("col_cells", np.uint8, 8),
    ],
    align=True,
)

PIECE = np.dtype(
    [
        ("picture", np.int8, 32),  # 5×5 cells, row by row
        ("weight", np.int64),
        ("cells", np.int64),
        ("turn_count", np.int64),  # how many of `turns` may be played. The others have no anchors
        ("turns", ORIENTATION, TURNS),  # as drawn, and after each clockwise quarter turn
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
        ("tray_size", np.int64),
        ("refills", np.int64),  # 1 if a slot is refilled after each move
        ("preview", np.int64),
        ("turning", np.int64),
        ("turn_count", np.int64),  # `TURNS` with turning, and else 1
        ("cell_points", np.int64),
        ("cleared_cell_points", np.int64),
        ("highest_streak", np.int64),
        ("line_bonus", np.int64),  # 0 where the rules list `line_points`
        ("listed_lines", np.int64),  # how many they list
        ("streak_multiplies", np.int64),
        ("streak_bonus", np.int64),
        ("streak_grace", np.int64),
        ("grace_per_piece", np.int64),
        ("all_clear_bonus", np.int64),
        ("highest_grace", np.int64),
        ("redeals", np.int64),
        ("all_fit", np.int64),  # 1 if re-deals look for a tray that can be placed whole
        ("region_kinds", np.int64),
        ("regions", REGIONS, 3),
        ("clears", np.int8, 4),  # for each of `regions`: ROWS, COLUMNS or BOXES
        ("box", np.int16, 2),  # a box's height and width
        ("piece_count", np.int64),
        ("most_cells", np.int64),  # of a piece in the bag
        ("total_weight", np.int64),
        ("line_steps", np.int64, MOST_LINES),  # what each further line adds to `line_points`
        ("running_weights", np.int64, MOST_PIECES),
        ("first_pick", np.uint8, 256),  # by a draw's top byte, the first piece that it can pick
        ("bag", PIECE, MOST_PIECES + 1),
    ],
    align=True,
)

STATE = np.dtype([("board", *_BOARD), ("streak", np.int32), ("grace", np.int32)])
"""A position without its tray."""

GAME = np.dtype(
    [
        ("board", *_BOARD),
        ("board_number", np.uint64),
        ("score", np.int64),
        ("moves", np.int64),
        ("trays", np.uint32),  # how many have been dealt. With a refill, each later piece counts as one
        ("preview", np.uint8, MOST_PREVIEW),  # ids, as in `tray`
        ("tray", np.uint8, MOST_SLOTS),
        ("streak", np.int32),
        ("grace", np.int32),
        ("over", np.bool_),
    ],
    align=True,
)


def cell_bits(size: int, cells: Iterable[tuple[int, int]]) -> int:
    """Return the `(row, col)` cells as the bits of an integer."""
    return sum(1 << row * size + col for row, col in cells)


def rectangle(size: int, rows: range, cols: range) -> tuple[int, int]:
    """Return the two words of the bitboard where these rows cross these columns."""
    return to_words(cell_bits(size, ((row, col) for row in rows for col in cols)))


def rules_table(
    numbers: Mapping[str, Any],
    line_points: Sequence[int],
    clears: Sequence[str],
    pieces: Sequence[Piece],
    weights: Sequence[int],
) -> Records:
    """Return an array of one `RULES` record. `numbers` holds its plain fields, such as `size`."""
    table = np.zeros(1, RULES)
    rules = table[0]
    for key, number in numbers.items():
        rules[key] = number
    rules["listed_lines"], rules["line_steps"][: len(line_points)] = len(line_points), line_points
    rules["region_kinds"], rules["clears"][: len(clears)] = len(clears), [*map(REGION_KINDS.index, clears)]
    rules["piece_count"], rules["bag"]["weight"][: len(pieces)] = len(pieces), weights
    for record, piece in zip(rules["bag"], pieces, strict=False):
        _draw(record, piece)
    complete_rules(rules)
    return table


@functools.lru_cache(maxsize=1024)
def piece_record(piece: Piece, size: int, turning: bool = False) -> Record:
    """Return a `PIECE` record, with weight 0."""
    record = np.zeros(1, PIECE)[0]
    _draw(record, piece)
    complete_piece(record, size, turning)
    return record


def _draw(record: Record, piece: Piece) -> None:
    record["picture"][[row * LARGEST + col for row, col in piece.cells]] = 1


@routine
def complete_rules(rules: Record) -> None:
    """Derive the fields that `rules_table` does not set. `line_steps` starts as the rules' `line_points`."""
    size = int(rules["size"])
    rules["highest_grace"] = rules["streak_grace"] + (rules["tray_size"] - 1) * rules["grace_per_piece"]
    rules["turn_count"] = TURNS if rules["turning"] else 1
    add_cells(rules["whole"], size, range(size), range(size))
    for lines in range(rules["listed_lines"] - 1, 0, -1):
        rules["line_steps"][lines] -= rules["line_steps"][lines - 1]
    if rules["listed_lines"]:
        rules["line_bonus"] = 0

    for index in range(rules["region_kinds"]):
        regions, (height, width) = rules["regions"][index], tile(rules, rules["clears"][index])
        add_cells(regions["corners"], size, range(0, size, height), range(0, size, width))
        _add_steps(regions, width, 1)
        _add_steps(regions, height, size)

    running, total, first_pick = rules["running_weights"], 0, rules["first_pick"]
    for number in range(rules["piece_count"]):
        complete_piece(rules["bag"][number], size, bool(rules["turning"]))
        rules["most_cells"] = max(rules["most_cells"], rules["bag"][number]["cells"])
        total += int(rules["bag"][number]["weight"])
        running[number] = total
    rules["total_weight"], number = total, 0
    for top_byte in range(256):
        while running[number] <= top_byte * total >> 8:
            number += 1
        first_pick[top_byte] = number


@routine
def complete_piece(piece: Record, size: int, turning: bool) -> None:
    """Derive a piece's fields from its `picture`. A used slot has none, and stays all zero."""
    height = width = 0
    for at in range(LARGEST * LARGEST):
        if piece["picture"][at]:
            height, width = at // LARGEST + 1, max(width, at % LARGEST + 1)
    for turn in range(0 if not height else TURNS if turning else 1):
        turned, first = piece["turns"][turn], piece["turns"][0]
        for row in range(height):
            for col in range(width):
                if piece["picture"][_before_turning(row, col, height, width, turn)]:
                    _add_cell(turned, size, row, col)
        if turn and turned["mask"][0] == first["mask"][0]:  # From here on, the turns repeat.
            return
        add_cells(turned["anchors"], size, range(size - height + 1), range(size - width + 1))
        piece["cells"], piece["turn_count"] = turned["cells"], turn + 1
        height, width = width, height


@inline
def _before_turning(row: int, col: int, height: int, width: int, turn: int) -> int:
    """Return the index in a piece's picture of the cell that `turn` quarter turns bring to `(row, col)`."""
    for _ in range(turn):
        row, col, height, width = width - 1 - col, row, width, height
    return row * LARGEST + col


@inline
def _add_cell(turned: Record, size: int, row: int, col: int) -> None:
    add_cells(turned["mask"], size, range(row, row + 1), range(col, col + 1))
    turned["offsets"][turned["cells"] :] = row * size + col
    turned["row_cells"][row] += 1
    turned["col_cells"][col] += 1
    turned["cells"] += 1


@inline
def tile(rules: Record, kind: int) -> tuple[int, int]:
    """Return the height and width of `ROWS`, `COLUMNS` or `BOXES`."""
    if kind == BOXES:
        return int(rules["box"][0]), int(rules["box"][1])
    return (int(rules["size"]), 1) if kind == COLUMNS else (1, int(rules["size"]))


@routine
def add_cells(words: Any, size: int, rows: range, cols: range) -> None:
    """Set the cells where these rows cross these columns, in an array of two words."""
    low = high = 0
    for row in rows:
        for col in cols:
            cell = row * size + col
            if cell < 64:
                low |= 1 << cell
            else:
                high |= 1 << cell - 64
    words[0] |= np.uint64(low)
    words[1] |= np.uint64(high)


@inline
def _add_steps(regions: Record, length: int, stride: int) -> None:
    """Append the shifts that stretch one cell into a run of `length`, at most doubling it each time."""
    run = 1
    while run < length:
        step = min(run, length - run)
        regions["steps"][regions["step_count"]] = step * stride
        regions["step_count"] += 1
        run += step
