"""Boards and pieces as people type them, read into rows of `#` (filled) and `.` (empty).

`web/static/engine/piece.js` reads them the same way. `tests/reading_cases.json` holds the two equal.
"""

import functools
import numbers
import re
import unicodedata
from typing import Any

import numpy as np

from blockenv.formats import LARGEST
from blockenv.validation import shown

_LONGEST_PICTURE = 1000
_BLACK, _COLOURED = "█■◼◾▪⬛", "🟥🟧🟨🟩🟦🟪🟫🧱"
_FILLED, _EMPTY = "#Xx1" + _BLACK + _COLOURED, "._0·□◻◽▫⬜"
_QUOTES = "\"'“”"
PADDING = " \t\r,;|" + _QUOTES
"""The characters that may stand between cells."""

_TO_MARKS = str.maketrans(_FILLED + _EMPTY, "#" * len(_FILLED) + "." * len(_EMPTY), PADDING)
_NUMBER = (int, float, np.integer, np.floating, np.bool_)
_USED_SLOT = ("", "-", "--", "–", "—", "−", ".", "_", "none", "null")
_INVISIBLE = re.compile("[\ufe0e\ufe0f\ufeff\u200b-\u200f\u2060\x1a]")


def normalised(text: str) -> str:
    """Return the text without what editors add: wide forms, odd spaces, `…` and invisible characters."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


@functools.lru_cache(maxsize=256)
def marks(text: str) -> str:
    """Return the text's cells as `#` and `.`, with nothing between them. Other characters are kept."""
    return normalised(text).translate(_TO_MARKS)


def listed(value: Any) -> Any:
    """Return an array or a tuple as a list, and anything else unchanged."""
    return value.tolist() if hasattr(value, "tolist") else [*value] if isinstance(value, tuple) else value


def read_rows(board: object) -> list[str]:
    """Return a board's rows. It is text, or a list of rows that are each text or a list of cells.

    A number in a list is a colour: 0 is empty, and any positive whole number is filled.
    """
    rows = re.split("[/\n]", board.strip()) if isinstance(board, str) else listed(board)
    if not isinstance(rows, list):
        raise ValueError(f"the board must be an array or a list of rows of text, not {shown(board)}")
    return [_read_row(number, row) for number, row in enumerate(rows)]


def _read_row(number: int, row: object) -> str:
    if isinstance(row, str) and not (row := marks(row)).strip("#."):
        return row
    if not isinstance(cells := [*row] if isinstance(row, str) else listed(row), list):
        raise ValueError(f"row {number} of the board must be text or a list of cells, not {shown(row)}")
    if "?" in (read := "".join([_mark(cell, colours=True) for cell in cells])):
        raise ValueError(
            f"row {number} of the board holds {shown(cells[read.index('?')])}; "
            "a cell is # or 1 if filled, . or 0 if empty"
        )
    return read


def _mark(cell: object, *, colours: bool = False) -> str:
    """Return `#` or `.` for one cell, and `?` for anything else."""
    if isinstance(cell, str):
        return mark if (mark := marks(cell)) in ("#", ".") else "?"
    if not isinstance(cell, _NUMBER):
        return "?"
    return "." if cell == 0 else "#" if cell == 1 or (colours and cell > 0 and cell % 1 == 0) else "?"


def read_picture(piece: object) -> str:
    """Return a piece's rows joined by `/`. It is text, a list of rows of text, or a matrix of 0 and 1."""
    if len(drawn := _as_text(piece)) > _LONGEST_PICTURE:
        drawn = "?"
    rows = re.split("[/\n]", re.sub(r"\A\s*\n|\n\s*\Z", "", drawn))
    picture = "/".join(map(marks, rows))
    if "#" not in picture or picture.strip("#./") or re.search("[01] ?[xX] ?[01]", drawn):  # 1x1 is a size.
        raise ValueError(
            f"piece {shown(piece)} is no picture; write rows of # and . separated by /, as in '##/#.'"
        )
    if "." not in picture and len({*map(len, picture.split("/"))}) == 1:  # A rectangle may hide gaps.
        if _blanks_may_be_gaps(rows):
            raise ValueError(
                f"piece {shown(piece)} has blanks that may be gaps; write . for each gap, or close them up"
            )
        if {*drawn} & {*_BLACK} and {*drawn} & {*_COLOURED}:
            raise ValueError(f"in piece {shown(piece)}, ⬛ would count as filled; write ⬜ or . for each gap")
    return picture


def _as_text(piece: object) -> str:
    """Return a list of rows or a matrix as text, with `?` for whatever is no cell."""
    if not isinstance(rows := listed(piece), list):
        return rows if isinstance(rows, str) else "?"
    rows = [*map(listed, rows)]
    if all(isinstance(row, str) and "/" not in row for row in rows):
        return "/".join(rows)
    if not all(isinstance(row, list) for row in rows):
        return "?"
    if _may_be_coordinates(rows):
        raise ValueError(
            f"piece {shown(piece)} could be a list of [row, col] cells, which is not read, or a matrix; "
            "draw the piece, as in '##/#.'"
        )
    return "/".join("".join(map(_mark, row)) for row in rows)


def _may_be_coordinates(rows: list[list[Any]]) -> bool:
    """Return whether the rows are distinct pairs of numbers that make better sense as `[row, col]` cells.

    They do if the matrix would have an empty row, a number over 1, or three rows that do not join up.
    """
    if not all(len(row) == 2 and {*map(type, row)} <= {int, float} for row in rows):
        return False
    is_odd_matrix = [0, 0] in rows or max(map(max, rows)) > 1 or (len(rows) == 3 and rows[1] != [1, 1])
    return is_odd_matrix and len({*map(tuple, rows)}) == len(rows)


def _blanks_may_be_gaps(rows: list[str]) -> bool:
    """Return whether rows of filled cells show another piece when their blanks are taken for gaps."""
    spaced = [re.sub(f"[{_QUOTES}\r]", "", normalised(row)) for row in rows]
    if re.search("[\t,;|]", "".join(spaced)):  # Between such separators, a blank is an empty field.
        spaced = [" ".join(field.strip() or " " for field in re.split("[\t,;|]", row)) for row in spaced]
    bare = [row.strip() for row in spaced]
    if "/".join(spaced) == " / ".join(bare) and (len(rows) > 2 or " " in bare[0]):
        spaced = bare  # The spaces belong to the slashes, as in "# # / # #".
    columns = [[col for col, mark in enumerate(row) if mark != " "] for row in spaced]
    used = sorted({col for row in columns for col in row})
    pitch = 2 if len({col % 2 for col in used}) == 1 else 1  # One space between cells is not a gap.
    width = (used[-1] - used[0]) // pitch + 1
    return width <= LARGEST and any(len(row) != width for row in columns)


def read_slot(slot: object) -> Any:
    """Return None for a used slot, a piece's id unchanged, and anything else as a picture."""
    if isinstance(slot, numbers.Number):
        return slot
    if slot is None or (isinstance(slot, str) and slot.strip().lower() in _USED_SLOT):
        return None
    is_empty_matrix = not isinstance(slot, str) and not marks(_as_text(slot)).strip("./")
    return None if is_empty_matrix else read_picture(slot)
