"""Drawing a position for people, as text or as an RGB array."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from blockenv.formats.board import board_rows
from blockenv.formats.checking import whole_number
from blockenv.position import Position

Cell = tuple[int, int]
Highlight = Iterable[Cell] | Mapping[Cell, int]
"""`(row, col)` pairs to mark, or a step from 1 to 3 for each, which shows a plan."""


def draw_text(position: Position, *, score: int | None = None, highlight: Highlight = ()) -> str:
    """The board with numbered rows and columns, then the tray, in ASCII.

    A highlighted cell shows `*`, or its step.
    """
    rules, steps = position.rules, _steps(position, highlight)
    box_height, box_width = rules.box or (rules.size, rules.size)

    def line(label: object, marks: Iterable[object]) -> str:
        cells = (f"{' |' if col and col % box_width == 0 else ''}{m:>2}" for col, m in enumerate(marks))
        return f"{label:>2} {''.join(cells)}"

    heading = [rules.title]
    if score is not None:
        heading.append(f"score {score:,}")
    if rules.highest_streak > 1:
        heading.append(f"streak {position.streak}")
    lines = ["   ".join(heading), line("", (col % 10 for col in range(rules.size))).replace("|", " ")]
    for row, marks in enumerate(board_rows(position.bits, rules.size)):
        if row and row % box_height == 0:
            lines.append("    " + line("", "-" * rules.size)[4:].replace(" ", "-").replace("|", "+"))
        lines.append(line(row, (steps.get((row, col), mark) or "*" for col, mark in enumerate(marks))))
    slots = [
        [f"slot {slot}", *map(" ".join, piece.picture.replace(".", " ").split("/") if piece else "-")]
        for slot, piece in enumerate(position.tray)
    ]
    tray = ["".join(f"{part:<11}" for part in parts).rstrip() for parts in zip_longest(*slots, fillvalue="")]
    return "\n".join([*lines, "", *tray])


def draw_rgb(
    position: Position,
    *,
    score: int | None = None,
    caption: str = "",
    highlight: Highlight = (),
    cell: int = 32,
) -> NDArray[np.uint8]:
    """The board, the tray and the score, as an array of shape `(height, width, 3)`.

    The shape depends only on the board's size and on `cell`, a cell's side in pixels, so pictures can be a
    video's frames. `caption` is one line under the tray. A piece that fits nowhere is faded.
    """
    from blockenv.formats.rgb import paint

    cell = whole_number("cell", cell, 8, 256)
    return np.array(paint(position, score, caption, _steps(position, highlight), cell))


def _steps(position: Position, highlight: Highlight) -> dict[Cell, int]:
    """Each highlighted cell's step, or 0 if it has none."""
    last = position.rules.size - 1
    steps = {}
    for row, col in highlight:
        at = whole_number("a highlighted row", row, 0, last), whole_number("its column", col, 0, last)
        steps[at] = whole_number("a step", highlight[at], 1, 3) if isinstance(highlight, Mapping) else 0
    return steps
