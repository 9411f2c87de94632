"""`HintAgent`, which plays the agents `hint` and `points`, and the answers that it gives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.advice import ACT, ADVISE, JUDGE, RATE, WORTH, answer_all, rounded_risk
from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.search.planner import EFFORTS, EXPECTIMAX_EFFORTS, UNORDERED_EFFORTS, Planner, as_records
from blockenv.agents.search.value import GOALS
from blockenv.engine.records import Record, Records
from blockenv.move import IllegalMoveError, Move, MoveLike
from blockenv.position import Position, covered_cells
from blockenv.validation import check_choice

Cells = tuple[tuple[int, int], ...]


class Alternative(NamedTuple):
    """Another good first move, with the risk and the points of the best plan found that starts with it."""

    move: Move
    action: int
    cells: Cells
    risk: float | None
    points: int


@dataclass(frozen=True)
class Advice:
    """The hint for a position.

    Attributes:
        position: the position that it is for.
        plan: the moves that following the hint plays to the end of the tray, the one to play now first.
        points: what the whole plan scores.
        whole: whether the plan places every piece. If not, with whole trays, no plan does.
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
        return self.position.rules.actions.number(self.move)

    @property
    def cells(self) -> Cells:
        """The `(row, col)` pairs that its piece would cover."""
        return _cells(self.position, self.move)

    @property
    def approximate(self) -> bool:
        """Whether the tray holds a piece from outside the bag, which suggests other rules."""
        return self.position.approximate

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        position, plan = self.position, []
        for move in self.plan:
            plan.append(self._move_dict(move, _cells(position, move)))
            position = position.after(move)[0]
        return {
            **plan[0],
            "plan": plan,
            "points": self.points,
            "whole": self.whole,
            "risk": self.risk,
            "alternatives": [
                self._move_dict(each.move, each.cells) | {"risk": each.risk, "points": each.points}
                for each in self.alternatives
            ],
            "reason": self.reason,
            "approximate": self.approximate,
            "goal": self.goal,
            "untrained": self.untrained,
        }

    def _move_dict(self, move: Move, cells: Cells) -> dict[str, Any]:
        action = self.position.rules.actions.number(move)
        return {**move._asdict(), "action": action, "cells": [list(cell) for cell in cells]}


class Judgement(NamedTuple):
    """How a move compares with the hint's.

    Attributes:
        advice: the hint for the same position.
        risk: that of the best plan that starts with the move. None if the hint gives no risks.
        loss: above 0 for a mistake, and higher for a worse one. It is the risk added under the goal `safe`,
            and otherwise the worth lost.
        lost_tray: whether the tray could be placed whole before the move and not after it. This is exact,
            and is worse than any `loss`.
        points_lost: for the goal `points`, what the move is estimated to cost in this tray and those to
            come. None if `risk` is.
    """

    advice: Advice
    risk: float | None
    loss: float
    lost_tray: bool
    points_lost: float | None


class BoardValue(NamedTuple):
    """What the hint's networks estimate for a board between trays.

    Attributes:
        risk: as `Advice.risk`.
        promise: the board's value: the points that it and its streak will score over an average board's.
            None from a checkpoint of format 1.
        worth: the promise less the cost of the risk. The hint chooses the plan with the highest sum of
            this and its own points.
    """

    risk: float | None
    promise: float | None
    worth: float


class HintAgent:
    """Advises on positions, and plays its own advice. Threads may share one.

    Args:
        effort: how widely it searches: `quick`, `normal` or `deep`.
        goal: `safe` plays to last, and `points` for the highest score in about 1,000 moves.
    """

    def __init__(
        self, checkpoint: Checkpoint, effort: str = "normal", name: str = "hint", goal: str = "safe"
    ) -> None:
        check_effort(effort)
        check_goal(goal)
        self.name, self.effort, self.goal = name, effort, goal
        self.checkpoint, self.rules = checkpoint, checkpoint.rules
        self._trained = checkpoint.networks_for(goal)
        self._untrained = bool(self._trained and self._trained.borrowed_from)
        self._has_risk = bool(self._trained) and not self._untrained
        efforts = EFFORTS[goal] if self._trained and self._trained.move_ordering else UNORDERED_EFFORTS
        expectimax = EXPECTIMAX_EFFORTS["refill" if self.rules.refill == "move" else goal][effort]
        self.planner = Planner(
            self.rules, checkpoint.actor, self._trained, efforts[effort], goal, self._has_risk, expectimax
        )
        self._move_of: list[Move] = self.rules.actions.moves.tolist()

    def __reduce__(self) -> tuple[object, ...]:
        return HintAgent, (self.checkpoint, self.effort, self.name, self.goal)

    def act(self, position: Position) -> Move:
        """Return the move that `advise` gives, without working out the rest of the advice."""
        answer = self._answers([position], ACT)[0]
        if not answer["length"]:
            raise IllegalMoveError("no piece in the tray has a legal move, so the game is over")
        return self._move_of[int(answer["actions"][0])]

    def advise(self, position: Position) -> Advice | None:
        """Return the hint for a position, or None if no move is legal."""
        return self.advise_all([position])[0]

    def advise_all(self, positions: Sequence[Position]) -> list[Advice | None]:
        """Return the hint for each position, from one compiled call for every 1,024 of them."""
        batches = (positions[start : start + 1024] for start in range(0, len(positions), 1024))
        return [each for batch in batches for each in map(self._advice, batch, self._answers(batch, ADVISE))]

    def risk_after(self, position: Position, move: MoveLike) -> float:
        """Return the risk of the best plan that starts with this move; 1 if the move loses the tray."""
        if not self._has_risk:
            raise ValueError(
                "this checkpoint cannot estimate risks: it has had no search stage for these rules"
            )
        return float(self._answer_about(position, move, RATE)["move_risk"])

    def worth_after(self, position: Position, move: MoveLike) -> float:
        """Return what the best plan that starts with this move is worth to the goal, in points.

        Only differences between the moves of one position mean anything. A checkpoint of format 1 gives
        numbers that only rank the moves.
        """
        return float(self._answer_about(position, move, WORTH)["move_worth"])

    def move_values(self, positions: Sequence[Position]) -> list[NDArray[np.float64]]:
        """Return for each position an array over the actions: `worth_after`, or NaN for an illegal one."""
        values = []
        for position in positions:
            states, trays = self._records([position])
            legal, worths = position.action_mask.nonzero()[0], np.full(self.rules.action_count, np.nan)
            copies = states.repeat(len(legal)), trays.repeat(len(legal), axis=0)
            worths[legal] = answer_all(self.planner, *copies, WORTH, legal)["move_worth"]
            values.append(worths)
        return values

    def judge(self, position: Position, move: MoveLike) -> Judgement:
        """Compare a legal move with the hint's."""
        answer = self._answer_about(position, move, JUDGE)
        advice, loss = self._advice(position, answer), float(answer["regret"])
        assert advice
        points_lost = round(loss, 1) if self.goal == "points" and self._has_risk else None
        risk = _or_none(answer["move_risk"])
        return Judgement(advice, risk, loss, bool(answer["lost_tray"]), points_lost)

    def board_values(self, positions: Sequence[Position]) -> list[BoardValue]:
        """Return what each board and its streak are worth as they await a new tray. Trays are ignored."""
        states, trays = self._records(positions)
        plans = self.planner.search(states, np.zeros_like(trays), 1)[:, 0]
        unit = self._trained.costs.value_unit if self._trained else 0
        return [
            BoardValue(
                rounded_risk(risk) if self._has_risk else None, unit * value if unit else None, -rating
            )
            for risk, value, rating in plans[["log_risk", "value", "rating"]].tolist()
        ]

    def _records(self, positions: Sequence[Position]) -> tuple[Records, Records]:
        for position in positions:
            self.checkpoint.require_position(position)
        return as_records(positions)

    def _answers(self, positions: Sequence[Position], task: int, action: int = 0) -> Records:
        return answer_all(self.planner, *self._records(positions), task, action)

    def _answer_about(self, position: Position, move: MoveLike, task: int) -> Record:
        self.checkpoint.require_position(position)
        position.cells(move)  # Raises for an illegal move, which must not reach compiled code.
        return self._answers([position], task, self.rules.actions.number(move))[0]

    def _advice(self, position: Position, answer: Record) -> Advice | None:
        length, actions, _, points, whole, risk, count, others, (size, text), *_ = answer.item()
        if not length:
            return None
        plan = tuple(self._move_of[action] for action in actions[:length].tolist())
        alternatives = []
        for action, other_risk, pay in others[:count].tolist():
            move = self._move_of[action]
            alternatives.append(Alternative(move, action, _cells(position, move), _or_none(other_risk), pay))
        reason, about = text[:size].tobytes().decode(), (self.goal, self._untrained)
        return Advice(position, plan, points, bool(whole), _or_none(risk), (*alternatives,), reason, *about)


def check_effort(effort: str) -> None:
    """Raise unless it names an effort."""
    check_choice("effort", effort, [*EFFORTS["safe"]])


def check_goal(goal: str) -> None:
    """Raise unless it names a goal."""
    check_choice("goal", goal, GOALS)


def _or_none(risk: float) -> float | None:
    return None if math.isnan(risk) else float(risk)


def _cells(position: Position, move: Move) -> Cells:
    """Return the cells of a first move. It is quicker than `Position.cells`, which checks the move."""
    piece = position.tray[move.slot]
    assert piece is not None
    return covered_cells(piece, move)
