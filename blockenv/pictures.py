"""Drawing a position for people, as text or as an RGB array."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from blockenv.formats.position_drawing import draw
from blockenv.position import Position
from blockenv.validation import whole_number

Cell = tuple[int, int]
Highlight = Iterable[Cell] | Mapping[Cell, int]
"""`(row, col)` pairs to mark, or a step from 1 to 3 for each, which shows a plan."""


def draw_text(position: Position, *, score: int | None = None, highlight: Highlight = ()) -> str:
    """The board with numbered rows and columns, then the tray, in ASCII.

    A highlighted cell shows `*`, or its step. With none, `Position.parse` reads the drawing back.
    """
    return draw(position._parts, score, _steps(position, highlight))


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
