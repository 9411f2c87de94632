"""`Advice`: what a hint says."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from blockenv.position import Move, Position

Cells = tuple[tuple[int, int], ...]


class _Unpacked(NamedTuple):
    move: Move
    action: int
    cells: Cells
    risk: float | None


class Alternative(_Unpacked):
    """Another good first move, with the risk and the points of the best plan found that starts with it.

    It unpacks to `move, action, cells, risk`; `points` is an attribute only.
    """

    points: int = 0

    def __new__(cls, move: Move, action: int, cells: Cells, risk: float | None, points: int = 0) -> Self:
        new = super().__new__(cls, move, action, cells, risk)
        new.points = points
        return new

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, points={self.points})"


@dataclass(frozen=True)
class Advice:
    """The hint for a position.

    Attributes:
        position: the position that it is for.
        plan: the moves that following the hint plays to the end of the tray, the one to play now first.
        points: what the whole plan scores.
        whole: whether the plan places every piece. If not, no plan does, and this one scores the most.
        risk: the estimated risk of the board that the plan leaves; 1 if the tray is lost, and None from a
            checkpoint that has had no search stage.
        alternatives: up to three other first moves: the safest first, or for `points` the best first.
        reason: a few words that are true of this plan.
        goal: what the hint played for, `safe` or `points`.
        untrained: whether the networks are borrowed from another game. `risk` is then None, or 1.
    """

    position: Position = field(repr=False)
    plan: tuple[Move, ...]
    points: int
    whole: bool
    risk: float | None
    alternatives: tuple[Alternative, ...]
    reason: str
    goal: str = "safe"
    untrained: bool = False

    @property
    def move(self) -> Move:
        """The move to play."""
        return self.plan[0]

    @property
    def action(self) -> int:
        """Its action number."""
        return self.move.action(self.position.rules.size)

    @property
    def cells(self) -> Cells:
        """The `(row, col)` pairs that its piece would cover."""
        return covered_cells(self.position, self.move)

    @property
    def approximate(self) -> bool:
        """Whether the tray holds a piece from outside the bag, which suggests other rules."""
        return self.position.approximate

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return {
            **self._move_dict(self.move),
            "plan": [self._move_dict(move) for move in self.plan],
            "points": self.points,
            "whole": self.whole,
            "risk": self.risk,
            "alternatives": [
                self._move_dict(each.move) | {"risk": each.risk, "points": each.points}
                for each in self.alternatives
            ],
            "reason": self.reason,
            "approximate": self.approximate,
            "goal": self.goal,
            "untrained": self.untrained,
        }

    def _move_dict(self, move: Move) -> dict[str, Any]:
        cells = [list(cell) for cell in covered_cells(self.position, move)]
        return {**move._asdict(), "action": move.action(self.position.rules.size), "cells": cells}


class BoardValue(NamedTuple):
    """What the hint makes of a board between trays.

    Attributes:
        risk: as `Advice.risk`.
        promise: the points that the board and its streak will score over an average board's. None from a
            checkpoint of format 1.
        worth: the promise less the price of the risk. The hint chooses the plan with the highest sum of
            this and its own points.
    """

    risk: float | None
    promise: float | None
    worth: float


def covered_cells(position: Position, move: Move) -> Cells:
    """The cells of a move anywhere in a plan from this position; it need not be legal yet."""
    piece = position.tray[move.slot]
    assert piece is not None
    return tuple((move.row + row, move.col + col) for row, col in piece.cells)
