"""Filling in the records of rules and pieces.

The `inline` functions here work out every field that follows from others. Python runs them as they are,
so that starting costs no compiling, and the browser runs them compiled. That is why they index records.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from blockenv.compiler.decorators import inline, routine
from blockenv.engine.records import BOXES, COLUMNS, PIECE, REGION_KINDS, RULES, Record, Records
from blockenv.piece import LARGEST, Piece


def rules_table(
    numbers: Mapping[str, Any],
    line_points: Sequence[int],
    clears: Sequence[str],
    pieces: Sequence[Piece],
    weights: Sequence[int],
) -> Records:
    """An array of one `RULES` record. `numbers` holds its plain fields, such as `size`."""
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
def piece_record(piece: Piece, size: int) -> Record:
    """A `PIECE` record, with weight 0."""
    record = np.zeros(1, PIECE)[0]
    _draw(record, piece)
    complete_piece(record, size)
    return record


def _draw(record: Record, piece: Piece) -> None:
    record["picture"][[row * LARGEST + col for row, col in piece.cells]] = 1


@routine
def complete_rules(rules: Record) -> None:
    """Work out the rest from what `rules_table` sets. `line_steps` starts as the rules' `line_points`."""
    size = int(rules["size"])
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
        complete_piece(rules["bag"][number], size)
        total += int(rules["bag"][number]["weight"])
        running[number] = total
    rules["total_weight"], number = total, 0
    for top_byte in range(256):
        while running[number] <= top_byte * total >> 8:
            number += 1
        first_pick[top_byte] = number


@routine
def complete_piece(piece: Record, size: int) -> None:
    """Work out the rest from its `picture`. A used slot has none, and stays all zero."""
    picture, cells, height, width = piece["picture"], 0, 0, 0
    for at in range(LARGEST * LARGEST):
        if picture[at]:
            row, col = at // LARGEST, at % LARGEST
            add_cells(piece["mask"], size, range(row, row + 1), range(col, col + 1))
            piece["offsets"][cells] = row * size + col
            piece["row_cells"][row] += 1
            piece["col_cells"][col] += 1
            cells, height, width = cells + 1, row + 1, max(width, col + 1)
    piece["cells"] = cells
    if cells:
        add_cells(piece["anchors"], size, range(size - height + 1), range(size - width + 1))


@inline
def tile(rules: Record, kind: int) -> tuple[int, int]:
    """The height and width of `ROWS`, `COLUMNS` or `BOXES`."""
    if kind == BOXES:
        return int(rules["box"][0]), int(rules["box"][1])
    return (int(rules["size"]), 1) if kind == COLUMNS else (1, int(rules["size"]))


@routine
def add_cells(words: Any, size: int, rows: range, cols: range) -> None:
    """Add these rows and columns' common cells to the board in an array of two words."""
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
    """Shifts that stretch one cell into a run of `length`, at most doubling it each time."""
    run = 1
    while run < length:
        step = min(run, length - run)
        regions["steps"][regions["step_count"]] = step * stride
        regions["step_count"] += 1
        run += step
