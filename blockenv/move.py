"""Moves, their action numbers and their outcomes."""

import functools
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.validation import shown


class IllegalMoveError(ValueError):
    """A move that the rules do not allow in this position."""


class Move(NamedTuple):
    """Put the piece in `slot` with the top-left corner of its bounding box at `(row, col)`."""

    slot: int
    row: int
    col: int

    @classmethod
    def from_action(cls, action: int, size: int) -> "Move":
        """Return the move with this action number on a board of side `size`."""
        slot, cell = divmod(action, size * size)
        return cls(slot, *divmod(cell, size))

    def action(self, size: int) -> int:
        """Return this move's action number on a board of side `size`."""
        return (self.slot * size + self.row) * size + self.col


MoveLike = Move | tuple[int, int, int] | int | np.integer[Any]
"""A move, its three numbers, or its action number."""


class Outcome(NamedTuple):
    """What a move did.

    Attributes:
        points: all that it scored.
        lines: how many rows, columns and boxes it cleared.
        rows, columns, boxes: which ones, counted from 0; boxes are numbered in reading order.
    """

    points: int
    lines: int = 0
    rows: tuple[int, ...] = ()
    columns: tuple[int, ...] = ()
    boxes: tuple[int, ...] = ()


class Actions:
    """The action space of some rules, which is `Rules.actions`.

    Attributes:
        moves: the `Move` of each action number, as an array that a mask can index.
    """

    def __init__(self, size: int, tray_size: int) -> None:
        self._size, self._tray_size = size, tray_size
        moves = (Move.from_action(action, size) for action in range(tray_size * size * size))
        self.moves: NDArray[np.object_] = np.fromiter(moves, object)
        self._numbers = {move: action for action, move in enumerate(self.moves)}

    def number(self, move: Any) -> int:
        """Return the action number of a `MoveLike`. Raise if it is malformed, or outside the action space."""
        if type(move) is Move:
            try:
                return self._numbers[move]
            except (KeyError, TypeError):
                pass
        try:
            if isinstance(move, bool | bytes | set | dict):
                raise TypeError
            if isinstance(move, int | np.integer) or getattr(move, "ndim", None) == 0:
                if 0 <= (action := operator.index(move)) < len(self.moves):
                    return action
                last = len(self.moves) - 1
                raise IllegalMoveError(f"there is no action {shown(action)}; they are 0 to {last}")
            if len(move) != len(Move._fields):
                raise TypeError
            slot, row, col = map(operator.index, move)
        except TypeError:
            raise ValueError(
                f"{shown(move)} is no move; give Move(slot, row, col) or an action number"
            ) from None
        if not 0 <= slot < self._tray_size:
            raise IllegalMoveError(f"there is no slot {shown(slot)}; they are 0 to {self._tray_size - 1}")
        if not (0 <= row < self._size and 0 <= col < self._size):
            last = self._size - 1
            raise IllegalMoveError(
                f"row {shown(row)}, column {shown(col)} is outside the board; both run from 0 to {last}"
            )
        return Move(slot, row, col).action(self._size)


@functools.lru_cache(maxsize=4096)
def outcome(clears: tuple[str, ...], size: int, points: int, cleared: int) -> Outcome:
    """Return the outcome of a move. `cleared` has a bit for each of `Rules.regions`, set if it cleared."""
    named, rest = {}, cleared
    for kind in clears:
        regions = rest.bit_length() if kind == "boxes" else size  # Boxes come last.
        named[kind] = tuple(number for number in range(regions) if rest >> number & 1)
        rest >>= regions
    return Outcome(points, cleared.bit_count(), **named)
