"""The `hint` agent: the trained agent, searching the orders and places of the whole tray."""

import math
from collections.abc import Iterator
from itertools import islice

from blockenv.agents.advice import Advice, Alternative, covered_cells
from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.reasons import LOST, explain
from blockenv.agents.search.exhaustive import richest_partial_plan
from blockenv.agents.search.planner import EFFORTS, Planner
from blockenv.engine.records import Record, Records
from blockenv.move import IllegalMoveError, Move, MoveLike, all_moves
from blockenv.position import Position

_PLANS_COMPARED = 24
_MOST_ALTERNATIVES = 3
_HIGHEST_RISK = 0.99  # 1 is kept for a tray that is lost.


class HintAgent:
    """Advises on positions, and plays its own advice. Threads may share one."""

    def __init__(self, checkpoint: Checkpoint, effort: str = "normal", name: str = "hint") -> None:
        check_effort(effort)
        self.name, self.effort, self.checkpoint, self.rules = name, effort, checkpoint, checkpoint.rules
        self._planner = Planner.from_checkpoint(checkpoint, EFFORTS[effort])
        self._move_of: list[Move] = all_moves(self.rules.size).tolist()

    def __reduce__(self) -> tuple[object, ...]:
        return HintAgent, (self.checkpoint, self.effort, self.name)

    def act(self, position: Position) -> Move:
        """The move that `advise` gives, without the rest of the advice."""
        plans = self._plans(position, 1)
        moves = self._moves(plans[0]) if len(plans) else richest_partial_plan(position)
        if not moves:
            raise IllegalMoveError("no piece in the tray has a legal move, so the game is over")
        return moves[0]

    def advise(self, position: Position) -> Advice | None:
        """The best plan found and what there is to say about it, or None if no move is legal."""
        plans = self._plans(position, _PLANS_COMPARED)
        if not any(position.tray):
            return None
        if not len(plans):
            return _lost_tray_advice(position)
        best, plan = plans[0], self._moves(plans[0])
        alternatives = tuple(islice(self._alternatives(position, plans), _MOST_ALTERNATIVES))
        return Advice(
            position, plan, int(best["points"]), True, self._risk(best), alternatives, explain(position, plan)
        )

    def risk_after(self, position: Position, move: MoveLike) -> float:
        """The risk after the best plan that starts with this move; 1 if the move loses the tray."""
        if self.checkpoint.search is None:
            raise ValueError(
                "this checkpoint has had no search stage of training, so it cannot estimate risks"
            )
        self.checkpoint.require_position(position)
        plans = self._planner.plans(position.after(move)[0])
        return _as_risk(plans[0]["rating"]) if len(plans) else 1.0

    def _plans(self, position: Position, most: int) -> Records:
        self.checkpoint.require_position(position)
        return self._planner.plans(position, most)

    def _moves(self, plan: Record) -> tuple[Move, ...]:
        return tuple(self._move_of[action] for action in plan["actions"].tolist()[: plan["length"]])

    def _risk(self, plan: Record) -> float | None:
        return _as_risk(plan["rating"]) if self.checkpoint.search else None

    def _alternatives(self, position: Position, plans: Records) -> Iterator[Alternative]:
        """For each lesser plan, its first move, unless the best plan has it or it is already listed."""
        pictures = [piece and piece.picture for piece in position.tray]
        seen = {(pictures[slot], row, col) for slot, row, col in self._moves(plans[0])}
        for rank, action in enumerate(plans["actions"][:, 0].tolist()):
            slot, row, col = move = self._move_of[action]
            if (pictures[slot], row, col) not in seen:
                seen.add((pictures[slot], row, col))
                yield Alternative(move, action, covered_cells(position, move), self._risk(plans[rank]))


def check_effort(effort: str) -> None:
    """Raise unless it names an effort."""
    if not isinstance(effort, str) or effort not in EFFORTS:
        raise ValueError(f"unknown effort {effort!r}; choose from {', '.join(EFFORTS)}")


def _lost_tray_advice(position: Position) -> Advice | None:
    plan, after, points = richest_partial_plan(position), position, 0
    if not plan:
        return None
    for move in plan:
        after, outcome = after.after(move)
        points += outcome.points
    return Advice(position, plan, points, False, 1.0, (), LOST)


def _as_risk(rating: float) -> float:
    """Rounded to three digits, which hides the last-bit differences between one `exp` and another."""
    return min(float(f"{math.exp(min(rating, 0)):.2e}"), _HIGHEST_RISK)
