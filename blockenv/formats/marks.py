"""The characters that people type for cells."""

import unicodedata

from blockenv.formats.checking import shown

_FILLED = "#Xx1█■◼◾▪⬛🟥🟧🟨🟩🟦🟪🟫🧱"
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


def read_picture(picture: object) -> str:
    """A piece's picture in `#`, `.` and `/`, from any marks, with rows apart by `/` or on lines."""
    if isinstance(picture, str):
        plain = "/".join(map(plain_marks, picture.strip().replace("\n", "/").split("/")))
        if "#" in plain and not plain.strip("#./"):
            return plain
    raise ValueError(f"piece {shown(picture)} is no picture; write rows of # and . apart by /, as in '##/#.'")
