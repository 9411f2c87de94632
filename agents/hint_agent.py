"""The `hint` and `points` agents: the trained agent, searching the orders and places of the whole tray."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from blockenv.agents.advice import Advice, Alternative, BoardValue, covered_cells
from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.reasons import LOST, explain
from blockenv.agents.search.exhaustive import richest_partial_plan
from blockenv.agents.search.planner import EFFORTS, Planner, as_records, budgets_for, found
from blockenv.agents.search.value import Costs, planned_streak
from blockenv.engine.records import Record, Records
from blockenv.move import IllegalMoveError, Move, MoveLike, all_moves
from blockenv.position import Position
from blockenv.validation import shown

PLANS_COMPARED = 24
MOST_ALTERNATIVES = 3
HIGHEST_RISK = 0.99  # 1 is kept for a tray that is lost.
_POSITIONS_AT_ONCE = 1024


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
        self._knows_risk = bool(self._trained) and not checkpoint.borrowed_from
        self._about = goal, bool(checkpoint.borrowed_from)
        budgets = budgets_for(self._trained, goal, effort)
        self._planner = Planner(self.rules, checkpoint.actor, self._trained, budgets)
        self._move_of: list[Move] = all_moves(self.rules.size).tolist()

    def __reduce__(self) -> tuple[object, ...]:
        return HintAgent, (self.checkpoint, self.effort, self.name, self.goal)

    def act(self, position: Position) -> Move:
        """The move that `advise` gives, without the rest of the advice."""
        self.checkpoint.require_position(position)
        plans = self._planner.plans(position)
        moves = self._moves(plans[0]) if len(plans) else richest_partial_plan(position)
        if not moves:
            raise IllegalMoveError("no piece in the tray has a legal move, so the game is over")
        return moves[0]

    def advise(self, position: Position) -> Advice | None:
        """The best plan found and what there is to say about it, or None if no move is legal."""
        return self.advise_all([position])[0]

    def advise_all(self, positions: Sequence[Position]) -> list[Advice | None]:
        """What `advise` gives for each position, with less work between them."""
        for position in positions:
            self.checkpoint.require_position(position)
        advice: list[Advice | None] = []
        for start in range(0, len(positions), _POSITIONS_AT_ONCE):
            some = positions[start : start + _POSITIONS_AT_ONCE]
            advice += map(self._advice, some, *self._planner.follow(*as_records(some), PLANS_COMPARED))
        return advice

    def risk_after(self, position: Position, move: MoveLike) -> float:
        """The risk after the best plan that starts with this move; 1 if the move loses the tray."""
        if not self._knows_risk:
            raise ValueError(
                "this checkpoint cannot estimate risks: it has had no search stage for these rules"
            )
        self.checkpoint.require_position(position)
        plans, followed = self._planner.follow(*as_records([position.after(move)[0]]), 1)
        return _as_risk(float(followed[0]["risk"])) if len(found(plans[0])) else 1.0

    def worth_after(self, position: Position, move: MoveLike) -> float:
        """What the best plan that starts with this move is worth to the goal, in points.

        Only differences between the moves of one position mean anything. A checkpoint with no prices gives
        numbers that only rank the moves.
        """
        self.checkpoint.require_position(position)
        stakes = self._trained.stakes if self._trained else Costs()
        if not stakes.price:
            plans = self._planner.plans(position.after(move)[0])
            return -float(plans[0]["rating"]) if len(plans) else -1e9
        rules, streak = position.rules, planned_streak(position.rules, position.streak)
        after, outcome = Position._trusted(rules, position.bits, position.tray, streak, position.grace).after(
            move
        )
        plans = self._planner.plans(after)
        cost = float(plans[0]["rating"]) if len(plans) else stakes.price + stakes.lapse_price
        worth = outcome.points - cost - (stakes.lapse_price if after.streak < streak else 0)
        return worth * max(position.streak, 1) / planned_streak(rules, 1) if stakes.lapse_price else worth

    def board_values(self, positions: Sequence[Position]) -> list[BoardValue]:
        """What each board and its streak are worth as they await a new tray. Their trays are ignored."""
        for position in positions:
            self.checkpoint.require_position(position)
        states, trays = as_records(positions)
        plans = self._planner.search(states, np.zeros_like(trays), 1)[:, 0]
        unit = self._trained.stakes.promise_price if self._trained else 0
        return [
            BoardValue(self._risk(risk), unit * promise if unit else None, -rating)
            for risk, promise, rating in plans[["risk", "promise", "rating"]].tolist()
        ]

    def _advice(self, position: Position, plans: Records, followed: Record) -> Advice | None:
        if not any(position.tray):
            return None
        plans, plan = found(plans), self._moves(followed)
        if not len(plans):
            return self._lost_tray_advice(position)
        alternatives = list(islice(self._alternatives(position, plan, plans), MOST_ALTERNATIVES))
        if self.goal == "safe":
            alternatives.sort(key=lambda each: each.risk or 0)
        points, risk = int(followed["points"]), self._risk(float(followed["risk"]))
        reason = explain(position, plan, self.goal)
        return Advice(position, plan, points, True, risk, (*alternatives,), reason, *self._about)

    def _moves(self, plan: Record) -> tuple[Move, ...]:
        return tuple(self._move_of[action] for action in plan["actions"].tolist()[: plan["length"]])

    def _risk(self, logarithm: float) -> float | None:
        return _as_risk(logarithm) if self._knows_risk else None

    def _alternatives(
        self, position: Position, plan: Sequence[Move], plans: Records
    ) -> Iterator[Alternative]:
        """For each lesser plan, its first move, unless the best plan has it or it is already listed."""
        pictures = [piece and piece.picture for piece in position.tray]
        seen = {(pictures[slot], row, col) for slot, row, col in plan}
        columns = plans["actions"][:, 0], plans["risk"], plans["points"]
        for action, risk, points in zip(*(each.tolist() for each in columns), strict=True):
            slot, row, col = move = self._move_of[action]
            if (pictures[slot], row, col) not in seen:
                seen.add((pictures[slot], row, col))
                yield Alternative(move, action, covered_cells(position, move), self._risk(risk), points)

    def _lost_tray_advice(self, position: Position) -> Advice | None:
        plan, after, points = richest_partial_plan(position), position, 0
        if not plan:
            return None
        for move in plan:
            after, outcome = after.after(move)
            points += outcome.points
        return Advice(position, plan, points, False, 1.0, (), LOST, *self._about)


def check_effort(effort: str) -> None:
    """Raise unless it names an effort."""
    _check("effort", effort, [*EFFORTS["safe"]])


def check_goal(goal: str) -> None:
    """Raise unless it names a goal."""
    _check("goal", goal, [*EFFORTS])


def _check(what: str, name: object, names: list[str]) -> None:
    if not isinstance(name, str) or name not in names:
        raise ValueError(f"unknown {what} {shown(name)}; choose from {', '.join(names)}")


def _as_risk(logarithm: float) -> float:
    """Rounded to three digits, which hides the last-bit differences between one `exp` and another."""
    return min(float(f"{math.exp(min(logarithm, 0)):.2e}"), HIGHEST_RISK)
