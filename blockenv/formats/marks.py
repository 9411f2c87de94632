"""The characters that people type for cells."""

import unicodedata

import numpy as np

BLACK, COLOURED = "█■◼◾▪⬛", "🟥🟧🟨🟩🟦🟪🟫🧱"
_FILLED = "#Xx1" + BLACK + COLOURED
_EMPTY = "._0·□◻◽▫⬜"
_BETWEEN = " \t\r,;|\"'“”"
_INVISIBLE = "\ufe0e\ufe0f\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\x1a"
_PLAIN = str.maketrans(_FILLED + _EMPTY, "#" * len(_FILLED) + "." * len(_EMPTY), _BETWEEN)
_VISIBLE = str.maketrans("", "", _INVISIBLE)


def tidy(text: str) -> str:
    """Undo what editors and chat programs add: wide forms, odd spaces, `…` and invisible characters."""
    return unicodedata.normalize("NFKC", text).translate(_VISIBLE)


def plain_marks(text: str) -> str:
    """Cells as `#` and `.`, with nothing between them. Any other character stays as it is."""
    return tidy(text).translate(_PLAIN)


def cell_mark(cell: object) -> str:
    """`#` or `.` for one mark, 0, 1 or bool, and nothing for anything else."""
    if isinstance(cell, str):
        mark = cell if cell in ("#", ".") else plain_marks(cell)
        return mark if mark in ("#", ".") else ""
    if isinstance(cell, int | float | np.number | np.bool_) and cell in (0, 1):
        return "#" if cell else "."
    return ""
