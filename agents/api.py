"""`hint` and the other functions that judge a position, by the shipped checkpoint or a named one."""

import functools
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.hint_agent import Advice, BoardValue, HintAgent, check_effort, check_goal
from blockenv.agents.registry import AgentName, kind_and_path, load_hint
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.search.planner import as_records
from blockenv.engine.game import fits_whole
from blockenv.game import Game
from blockenv.position import Position, kernel_arguments
from blockenv.rules import Rules


@overload
def hint(
    position: Position | Game, agent: AgentName | None = None, effort: str = "normal", goal: str = "safe"
) -> Advice | None: ...


@overload
def hint(
    position: Sequence[Position | Game],
    agent: AgentName | None = None,
    effort: str = "normal",
    goal: str = "safe",
) -> list[Advice | None]: ...


def hint(position: Any, agent: AgentName | None = None, effort: str = "normal", goal: str = "safe") -> Any:
    """Return advice for a position or a game, or None if no move is legal. For a list, return a list.

    Args:
        agent: the path of a checkpoint of your own; by default, the one shipped for the position's game.
        effort: how widely to search: `quick`, `normal` or `deep`.
        goal: `safe` plays to last, and `points` for the highest score in a game of about 1,000 moves.
    """
    return _ask(HintAgent.advise_all, position, agent, effort, goal)


@overload
def board_value(
    position: Position | Game, goal: str = "safe", agent: AgentName | None = None
) -> BoardValue: ...


@overload
def board_value(
    position: Sequence[Position | Game], goal: str = "safe", agent: AgentName | None = None
) -> list[BoardValue]: ...


def board_value(position: Any, goal: str = "safe", agent: AgentName | None = None) -> Any:
    """Return the hint's estimates for a board and its streak as they await a new tray, or a list for a list.

    The position's own tray is ignored. `goal` and `agent` are as in `hint`.
    """
    return _ask(HintAgent.board_values, position, agent, "normal", goal)


def move_values(
    position: Position | Game | Sequence[Position | Game],
    goal: str = "safe",
    agent: AgentName | None = None,
    effort: str = "normal",
) -> NDArray[np.float64]:
    """Return an array over the actions: the worth of the best plan that starts with each, or NaN if illegal.

    Only differences within one position mean anything. A list of positions of one game gives a row for each.
    The other arguments are as in `hint`.
    """
    return np.array(_ask(HintAgent.move_values, position, agent, effort, goal))


def can_place_whole(position: Position | Game) -> bool:
    """Return whether all the pieces left in the tray can be placed, in some order. It is exact.

    With a preview, it asks that of the first five pieces in view.
    """
    position = _position_of(position)
    return bool(fits_whole(position.rules.table, *kernel_arguments(position)))


def loss_chance(position: Position | Game) -> float:
    """Return the exact chance that the next tray dealt to this position's board cannot be placed whole.

    With a refill, it is the chance that no move is legal once the position's used slots are refilled.
    """
    position = _position_of(position)
    rules, boards = position.rules, as_records([position])[0]["board"]
    if rules.refill == "tray":
        return float(loss_chances(rules, boards).dealt[0])
    if position.legal_moves():
        return 0.0
    stuck = loss_chances(_with_one_slot(rules), boards).drawn[0]
    return float(stuck ** position.tray.count(None))


@functools.lru_cache(maxsize=16)
def _with_one_slot(rules: Rules) -> Rules:
    return replace(rules, tray_size=1)


def _ask(
    question: Callable[[HintAgent, list[Position]], list[Any]],
    given: Any,
    agent: object,
    effort: str,
    goal: str,
) -> Any:
    """Return the answer for one position, or the answers for a list, from the agent for each one's rules."""
    check_effort(effort)
    check_goal(goal)
    if not isinstance(agent, str | os.PathLike | None):
        raise ValueError(f"agent is a checkpoint's path, not a {type(agent).__name__}; see HintAgent.advise")
    name, many, answers = "hint" if agent is None else os.fspath(agent), isinstance(given, list | tuple), []
    for rules, alike in groupby(map(_position_of, given if many else [given]), lambda each: each.rules):
        answers += question(_hint_agent(name, rules, effort, goal, _file_version(name)), [*alike])
    return answers if many else answers[0]


def _position_of(given: object) -> Position:
    position = given.position if isinstance(given, Game) else given
    if not isinstance(position, Position):
        raise ValueError(f"it takes a Position or a Game, or a list of them, not a {type(position).__name__}")
    return position


@functools.lru_cache(maxsize=16)
def _hint_agent(name: str, rules: Rules, effort: str, goal: str, file_version: object) -> HintAgent:
    return load_hint(name, rules, effort=effort, goal=None if goal == "safe" else goal)


def _file_version(name: str) -> object:
    """Return a value that changes when the checkpoint is written again, as it is while a run goes on."""
    path = kind_and_path(name)[1]
    if not path or not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size
