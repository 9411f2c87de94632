"""Moves, their action numbers and their outcomes."""

import functools
import operator
from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from blockenv.engine.records import TURNS
from blockenv.validation import shown


class IllegalMoveError(ValueError):
    """A move that the rules do not allow in this position."""


class Move(NamedTuple):
    """Put the piece in `slot` with the top-left corner of its bounding box at `(row, col)`."""

    slot: int
    row: int
    col: int

    @property
    def turn(self) -> int:
        """How many clockwise quarter turns the piece gets first. Only a `TurnedMove` stores one."""
        return 0

    @classmethod
    def from_action(cls, action: int, size: int) -> "Move":
        """Return the move with this action number on a board of side `size`, in rules with no turning."""
        slot, cell = divmod(action, size * size)
        return cls(slot, *divmod(cell, size))

    def action(self, size: int) -> int:
        """Return this move's action number on a board of side `size`."""
        return (self.slot * size + self.row) * size + self.col


class TurnedMove(Move):
    """A move in rules with turning: `(slot, row, col, turn)`. `(row, col)` is the turned piece's corner."""

    __slots__ = ()
    _fields = __match_args__ = ("slot", "row", "col", "turn")  # type: ignore[assignment]

    def __new__(cls, slot: int, row: int, col: int, turn: int = 0) -> Self:
        return tuple.__new__(cls, (slot, row, col, turn))

    def __repr__(self) -> str:
        return "TurnedMove(slot={}, row={}, col={}, turn={})".format(*self)

    @classmethod
    def from_action(cls, action: int, size: int) -> NoReturn:
        """Raise, since the turn in an action number also depends on the tray's size."""
        raise ValueError("a turned move depends on tray_size too; use rules.actions.moves[action]")

    @classmethod
    def _make(cls, iterable: Iterable[Any]) -> Self:  # type: ignore[override]
        return cls(*iterable)

    def _replace(self, **changes: int) -> Self:
        return type(self)(**self._asdict() | changes)

    @property
    def turn(self) -> int:
        """How many clockwise quarter turns the piece gets first."""
        return self[-1]

    def action(self, size: int, tray_size: int | None = None) -> int:
        """Return this move's action number, which also depends on the tray's size."""
        if tray_size is None:
            raise ValueError("a turned move's action needs tray_size too; or use rules.actions.number(move)")
        return self.turn * tray_size * size * size + super().action(size)


MoveLike = Move | tuple[int, ...] | int | np.integer[Any]
"""A move, its numbers, or its action number."""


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

    def __init__(self, size: int, tray_size: int, turning: bool) -> None:
        self._size, self._tray_size, self._turning = size, tray_size, turning
        places = [*product(range(tray_size), range(size), range(size))]
        turned = (TurnedMove(*place, turn) for turn in range(TURNS) for place in places)
        moves = turned if turning else (Move(*place) for place in places)
        self.moves: NDArray[np.object_] = np.fromiter(moves, object)
        self._numbers = {move: action for action, move in enumerate(self.moves)}

    def number(self, move: Any) -> int:
        """Return the action number of a `MoveLike`. Raise if it is malformed, or outside the action space."""
        if type(move) is int and 0 <= move < len(self._numbers):
            return move
        if type(move) in (Move, TurnedMove):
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
            if len(move) not in (3, 4):
                raise TypeError
            slot, row, col, turn = TurnedMove(*map(operator.index, move))  # type: ignore[misc]
        except TypeError:
            form = "TurnedMove(slot, row, col, turn)" if self._turning else "Move(slot, row, col)"
            raise ValueError(f"{shown(move)} is no move; give {form} or an action number") from None
        if turn not in range(TURNS if self._turning else 1):
            turns = "they are 0 to 3" if self._turning else "these rules have no turning"
            raise IllegalMoveError(f"there is no turn {shown(turn)}; {turns}")
        if not 0 <= slot < self._tray_size:
            raise IllegalMoveError(f"there is no slot {shown(slot)}; they are 0 to {self._tray_size - 1}")
        if not (0 <= row < self._size and 0 <= col < self._size):
            last = self._size - 1
            raise IllegalMoveError(
                f"row {shown(row)}, column {shown(col)} is outside the board; both run from 0 to {last}"
            )
        return self._numbers[(slot, row, col, turn) if self._turning else (slot, row, col)]


@functools.lru_cache(maxsize=4096)
def outcome(clears: tuple[str, ...], size: int, points: int, cleared: int) -> Outcome:
    """Return the outcome of a move. `cleared` has a bit for each of `Rules.regions`, set if it cleared."""
    named, rest = {}, cleared
    for kind in clears:
        regions = rest.bit_length() if kind == "boxes" else size  # Boxes come last.
        named[kind] = tuple(number for number in range(regions) if rest >> number & 1)
        rest >>= regions
    return Outcome(points, cleared.bit_count(), **named)
