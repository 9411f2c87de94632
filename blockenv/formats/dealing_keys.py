"""The keys of a game's rules that say how it starts and what it deals."""

from itertools import product
from typing import Any

from blockenv.formats.marks import plain_marks
from blockenv.piece import Piece
from blockenv.validation import shown

REGION_NAMES = {"rows": "row", "columns": "column", "boxes": "box"}


def checked_redeal_until(until: object, redeals: int) -> object:
    """The value of `redeal_until`."""
    if until not in ("one-fits", "all-fit"):
        raise ValueError(f'redeal_until must be "one-fits" or "all-fit", not {shown(until)}')
    if until == "all-fit" and not redeals:
        raise ValueError('redeal_until = "all-fit" needs redeals of 1 or more; add redeals = 25')
    return until


def checked_start(
    start: Any, size: int, tiles: dict[str, tuple[int, int]], pieces: tuple[Piece, ...]
) -> tuple[str, ...] | None:
    """The rows of the first board in `#` and `.`, or None for an empty one."""
    rows = start.strip().splitlines() if isinstance(start, str) else start
    if rows is None or (isinstance(rows, list | tuple) and not rows):
        return None
    if not isinstance(rows, list | tuple) or not all(isinstance(row, str) for row in rows):
        raise ValueError(f'start must be rows of text such as "##....##", not {shown(start)}')
    if len(rows) != size:
        raise ValueError(f"start has {len(rows)} rows, but the board is {size}×{size}")
    rows = tuple(map(plain_marks, rows))
    for number, marks in enumerate(rows):
        if stranger := marks.strip("#.")[:1]:
            raise ValueError(f"start: row {number} holds {stranger!r}; a cell is # if filled and . if empty")
        if len(marks) != size:
            raise ValueError(f"start: row {number} has {len(marks)} cells, but the board is {size}×{size}")
    empty = {(row, col) for row, col in product(range(size), repeat=2) if rows[row][col] == "."}
    for kind, (height, width) in tiles.items():
        unfinished = {row // height * (size // width) + col // width for row, col in empty}
        if full := set(range(size * size // (height * width))) - unfinished:
            raise ValueError(
                f"start: {REGION_NAMES[kind]} {min(full)} (counted from 0) is full; empty one of its cells"
            )
    if not any(
        all((top + row, left + col) in empty for row, col in piece.cells)
        for piece, top, left in product(pieces, range(size), range(size))
    ):
        raise ValueError("start: no piece of the bag fits on this board; empty some of its cells")
    return rows if len(empty) < size * size else None
