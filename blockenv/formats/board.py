"""A board as an integer, in which bit `row * size + col` is a filled cell, to and from other forms."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.formats.dealing_keys import REGION_NAMES
from blockenv.formats.marks import cell_mark, plain_marks
from blockenv.rules import Region, Rules
from blockenv.validation import shown


def board_bits(rules: Rules, board: Any) -> int:
    """Check a user's board, given as an array of 0 and 1 or as rows of text, and give its bits."""
    size = rules.size
    if isinstance(board, str):
        board = board.strip().splitlines()
    elif hasattr(board, "shape") and hasattr(board, "tolist"):
        if len(board.shape) != 1 and tuple(board.shape) != (size, size):
            raise ValueError(f"the board has shape {tuple(board.shape)}, but {rules.name} is {size}×{size}")
        board = board.tolist()
    if not isinstance(board, list | tuple):
        raise ValueError(f"the board must be an array or a list of rows of text, not {shown(board)}")
    if len(board) != size:
        raise ValueError(f"the board has {len(board)} rows, but {rules.name} is {size}×{size}")
    marks = "".join(_row_marks(rules, number, row) for number, row in enumerate(board))
    if "." not in marks:
        raise ValueError(
            "the board is full in every cell; ⬛ counts as filled, so write ⬜ or . for an empty cell"
        )
    bits = int(marks[::-1].replace("#", "1").replace(".", "0"), 2)
    if region := full_region(rules, bits):
        name = f"{REGION_NAMES[region.kind]} {region.number}"
        raise ValueError(f"{name} of the board (counted from 0) is full; it would have cleared, so empty it")
    return bits


def _row_marks(rules: Rules, number: int, row: Any) -> str:
    cells = row.tolist() if hasattr(row, "tolist") else row
    if isinstance(cells, str):
        cells = list(plain_marks(cells))
    if not isinstance(cells, list | tuple):
        raise ValueError(f"row {number} of the board must be text or a list of cells, not {shown(row)}")
    marks = [cell_mark(cell) for cell in cells]
    for cell, mark in zip(cells, marks, strict=True):
        if not mark:
            raise ValueError(
                f"row {number} of the board holds {shown(cell)}; a cell is # or 1 if filled, . or 0 if empty"
            )
    if len(marks) != rules.size:
        raise ValueError(
            f"row {number} of the board has {len(marks)} cells, but {rules.name} is {rules.size}×{rules.size}"
        )
    return "".join(marks)


def full_region(rules: Rules, bits: int) -> Region | None:
    """The first region that is full, which no real position has."""
    return next((region for region in rules.regions if bits & region.bits == region.bits), None)


def board_array(bits: int, size: int) -> NDArray[np.bool_]:
    """The filled cells, shape `(size, size)`."""
    packed = np.frombuffer(bits.to_bytes(16, "little"), np.uint8)
    return np.unpackbits(packed, count=size * size, bitorder="little").view(np.bool_).reshape(size, size)


def board_rows(bits: int, size: int) -> list[str]:
    """The rows from the top, in `#` and `.`."""
    marks = f"{bits:0{size * size}b}"[::-1].replace("1", "#").replace("0", ".")
    return [marks[start : start + size] for start in range(0, size * size, size)]
