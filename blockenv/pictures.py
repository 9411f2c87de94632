"""Drawing a position for people, as text or as an RGB array."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from blockenv.formats.text import write_drawing
from blockenv.position import Position
from blockenv.position_reader import OWN_RULES
from blockenv.rules import preset_named
from blockenv.validation import whole_number

Cell = tuple[int, int]
Highlight = Iterable[Cell] | Mapping[Cell, int]
"""`(row, col)` pairs to mark, or a dictionary that gives each its step in a plan, counted from 1."""


def draw_text(position: Position, *, score: int | None = None, highlight: Highlight = ()) -> str:
    """Return the board with numbered rows and columns, then the tray and any preview, in ASCII.

    A highlighted cell shows `*`, or its step. With none, `Position.parse` reads the drawing back.
    """
    rules, form = position.rules, position.to_dict()
    heading = [rules.title + (OWN_RULES if preset_named(rules.title) not in (None, rules.preset) else "")]
    if score is not None:
        heading.append(f"score {score:,}")
    if rules.highest_streak > 1 or position.streak:
        heading.append(f"streak {position.streak}")
    if rules.highest_grace:
        heading.append(f"grace {position.grace}")
    rows = [[*row] for row in form["board"]]
    for (row, col), step in _steps(position, highlight).items():
        rows[row][col] = str(step or "*")
    return write_drawing(heading, form | {"board": rows}, rules.box)


def draw_rgb(
    position: Position,
    *,
    score: int | None = None,
    caption: str = "",
    highlight: Highlight = (),
    cell: int = 32,
) -> NDArray[np.uint8]:
    """Return the board, the pieces in view and the score, as an array of shape `(height, width, 3)`.

    The shape depends only on the rules and on `cell`, a cell's side in pixels, so pictures can be a
    video's frames. `caption` is one line at the bottom. A piece that fits nowhere is faded.
    """
    from blockenv.formats.image import Frame, paint  # It loads Pillow.

    rules, streak = position.rules, f"streak {position.streak:,}"
    if rules.highest_grace:
        streak += f", grace {position.grace}"
    fitting = {move.slot for move in position.legal_moves()}
    frame = Frame(
        board=position.board.tolist(),
        box=rules.box,
        steps=_steps(position, highlight),
        tray=[(piece.cells if piece else (), slot in fitting) for slot, piece in enumerate(position.tray)],
        preview=[piece.cells for piece in position.preview] + [()] * (rules.preview - len(position.preview)),
        title=rules.title,
        streak=streak if rules.highest_streak > 1 and position.streak else "",
        score="" if score is None else f"{score:,}",
        caption=caption,
    )
    return np.array(paint(frame, whole_number("cell", cell, 8, 256)))


def _steps(position: Position, highlight: Highlight) -> dict[Cell, int]:
    """Return each highlighted cell's step, or 0 if it has none."""
    last, last_step = position.rules.size - 1, position.rules.tray_size + position.rules.preview
    steps = {}
    for row, col in highlight:
        at = whole_number("a highlighted row", row, 0, last), whole_number("its column", col, 0, last)
        steps[at] = (
            whole_number("a step", highlight[at], 1, last_step) if isinstance(highlight, Mapping) else 0
        )
    return steps
