"""A piece as people draw it, and as we draw it for them."""

import re
from typing import Any

from blockenv.formats.marks import BLACK, COLOURED, cell_mark, plain_marks, tidy
from blockenv.piece import LARGEST, Piece
from blockenv.validation import shown


def piece_rows(piece: Piece) -> list[str]:
    """Its rows, with a space between cells and a dot for each gap."""
    return [" ".join(row) for row in piece.picture.split("/")]


def read_picture(picture: object) -> str:
    """A piece's picture in `#`, `.` and `/`.

    It may be in any marks, with rows apart by `/` or on lines, or be a matrix of 0 and 1.
    """
    if (drawn := matrix_picture(picture)) is None:
        drawn = picture if isinstance(picture, str) else ""
    rows = re.split("[/\n]", re.sub(r"\A\s*\n|\n\s*\Z", "", drawn))
    plain = "/".join(map(plain_marks, rows))
    if "#" not in plain or plain.strip("#./"):
        raise ValueError(
            f"piece {shown(picture)} is no picture; write rows of # and . apart by /, as in '##/#.'"
        )
    if "." not in plain and len(set(map(len, plain.split("/")))) == 1:  # `Piece` refuses ragged rows.
        if _blanks_may_be_gaps(rows):
            raise ValueError(
                f"piece {shown(picture)} has blanks that may be gaps; write . for each gap, or close them up"
            )
        if set(drawn) & set(BLACK) and set(drawn) & set(COLOURED):
            raise ValueError(
                f"in piece {shown(picture)}, ⬛ would count as filled; write ⬜ or . for each gap"
            )
    return plain


def matrix_picture(matrix: Any) -> str | None:
    """A matrix's picture, with `?` for what is no cell, or None if it is no matrix."""
    rows = _listed(matrix)
    if not isinstance(rows, list | tuple) or not all(isinstance(_listed(row), list | tuple) for row in rows):
        return None
    return "/".join("".join(cell_mark(cell) or "?" for cell in _listed(row)) for row in rows)


def _listed(array: Any) -> Any:
    return array.tolist() if hasattr(array, "tolist") else array


def _blanks_may_be_gaps(rows: list[str]) -> bool:
    """Whether rows with no mark for a gap show another piece if their blanks are taken for gaps."""
    spaced = [re.sub("[\"'“”\r]", "", tidy(row)) for row in rows]
    if re.search("[\t,;|]", "".join(spaced)):  # Then a blank is an empty field.
        spaced = [" ".join(field.strip() or " " for field in re.split("[\t,;|]", row)) for row in spaced]
    spaces_around_slashes = "/".join(spaced) == " / ".join(row.strip() for row in spaced)
    if spaces_around_slashes and (len(rows) > 2 or " " in spaced[0].strip()):
        spaced = [row.strip() for row in spaced]
    columns = [[col for col, mark in enumerate(row) if mark != " "] for row in spaced]
    used = sorted({col for row in columns for col in row})
    pitch = 2 if len({col % 2 for col in used}) == 1 else 1  # A space between cells is no gap.
    width = (used[-1] - used[0]) // pitch + 1
    return width <= LARGEST and any(len(row) != width for row in columns)
