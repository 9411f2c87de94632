"""Pieces, and their pictures such as `##/#.`."""

from dataclasses import dataclass, field

from blockenv.formats import LARGEST as LARGEST


@dataclass(frozen=True)
class Piece:
    """A shape, in one orientation. Two pieces are equal when their pictures are.

    Attributes:
        picture: its rows from the top, separated by `/`; `#` is a cell and `.` a gap.
        id: its number in the bag, or None for a piece from outside the bag.
        cells: the `(row, col)` of each cell, from the top-left corner of its bounding box.
    """

    picture: str
    id: int | None = field(default=None, compare=False)
    cells: tuple[tuple[int, int], ...] = field(init=False, compare=False, repr=False)
    height: int = field(init=False, compare=False, repr=False)
    width: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        cells = _read_cells(self.picture)
        height, width = (max(axis) + 1 for axis in zip(*cells, strict=True))
        if max(height, width) > LARGEST:
            raise ValueError(
                f"piece {self.picture!r:.60} is {height}×{width}; the largest allowed is {LARGEST}×{LARGEST}"
            )
        rows = ("".join(".#"[(row, col) in cells] for col in range(width)) for row in range(height))
        vars(self).update(picture="/".join(rows), cells=cells, height=height, width=width)  # It is frozen.

    def __str__(self) -> str:
        return self.picture

    def turned(self) -> "Piece":
        """Return this shape turned a quarter clockwise, with no id."""
        return Piece("/".join(map("".join, zip(*reversed(self.picture.split("/")), strict=True))))

    def mirrored(self) -> "Piece":
        """Return this shape's left-right mirror image, with no id."""
        return Piece("/".join(row[::-1] for row in self.picture.split("/")))


def _read_cells(picture: str) -> tuple[tuple[int, int], ...]:
    """Return the cells of a picture, with any empty margin cut off."""
    if not isinstance(picture, str) or "#" not in picture or set(picture) - set("#./"):
        raise ValueError(
            f"piece {picture!r:.60} is no picture; write rows of # and . separated by /, as in '##/#.'"
        )
    rows = picture.split("/")
    if len({len(row) for row in rows}) > 1:
        raise ValueError(f"piece {picture!r:.60} has rows of different lengths; fill the gaps with '.'")
    cells = [(row, col) for row, text in enumerate(rows) for col, mark in enumerate(text) if mark == "#"]
    top, left = (min(axis) for axis in zip(*cells, strict=True))
    return tuple((row - top, col - left) for row, col in cells)
