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
        """The move with this action number on a board of side `size`."""
        slot, cell = divmod(action, size * size)
        return cls(slot, *divmod(cell, size))

    def action(self, size: int) -> int:
        """This move's action number on a board of side `size`."""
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


@functools.cache
def all_moves(size: int) -> NDArray[np.object_]:
    """The move for each action number."""
    return np.fromiter((Move.from_action(action, size) for action in range(3 * size * size)), object)


@functools.cache
def _actions(size: int) -> dict[Move, int]:
    return {move: action for action, move in enumerate(all_moves(size))}


def action_number(move: Any, size: int) -> int:
    """Check that a user's move or action number is in the action space, and give its number."""
    if type(move) is Move:
        try:
            return _actions(size)[move]
        except (KeyError, TypeError):
            pass
    try:
        if isinstance(move, bool | bytes | set | dict):
            raise TypeError
        if isinstance(move, int | np.integer) or getattr(move, "ndim", None) == 0:
            action = operator.index(move)
            if 0 <= action < 3 * size * size:
                return action
            raise IllegalMoveError(f"there is no action {shown(action)}; they are 0 to {3 * size * size - 1}")
        if len(move) != 3:
            raise TypeError
        slot, row, col = map(operator.index, move)
    except TypeError:
        raise ValueError(f"{shown(move)} is no move; give Move(slot, row, col) or an action number") from None
    if not 0 <= slot < 3:
        raise IllegalMoveError(f"there is no slot {shown(slot)}; the slots are 0, 1 and 2")
    if not (0 <= row < size and 0 <= col < size):
        raise IllegalMoveError(
            f"row {shown(row)}, column {shown(col)} is outside the board; both run from 0 to {size - 1}"
        )
    return Move(slot, row, col).action(size)


@functools.lru_cache(maxsize=4096)
def outcome(clears: tuple[str, ...], size: int, points: int, cleared: int) -> Outcome:
    """The outcome of a move. `cleared` has a bit for each of `Rules.regions`."""
    named, rest = {}, cleared
    for kind in clears:
        regions = rest.bit_length() if kind == "boxes" else size  # Boxes come last.
        named[kind] = tuple(number for number in range(regions) if rest >> number & 1)
        rest >>= regions
    return Outcome(points, cleared.bit_count(), **named)
