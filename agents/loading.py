"""Agents by name, and the `hint` function."""

import functools
import os
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol, overload

from blockenv.agents.advice import Advice
from blockenv.agents.baselines import BASELINES
from blockenv.agents.checkpoint import Checkpoint, load_checkpoint, shipped_checkpoint
from blockenv.agents.hinting import HintAgent, check_effort, check_goal
from blockenv.agents.policy import PolicyAgent
from blockenv.game import Game
from blockenv.move import Move
from blockenv.position import Position
from blockenv.rules import Rules, RulesSource

TRAINED = ("ppo", "hint", "points")
"""The agents that play a checkpoint: the shipped one, or the one after a colon."""
NAMES = (*BASELINES, *TRAINED)
AgentName = str | os.PathLike[str]


class Agent(Protocol):
    """What `load` gives."""

    @property
    def name(self) -> str:
        """The name that it was loaded by."""

    @property
    def rules(self) -> Rules:
        """The game that it plays."""

    @property
    def checkpoint(self) -> Checkpoint | None:
        """Its weights; None for a baseline."""

    def act(self, position: Position) -> Move:
        """The move to play."""


def load(name: AgentName, game: RulesSource | None = None, *, effort: str = "normal", seed: int = 0) -> Agent:
    """An agent by its name.

    Args:
        name: `random`, `greedy`, `tips`, `classic`, `ppo`, `hint` or `points`; or `ppo:PATH`, `hint:PATH` or
            `points:PATH`. A checkpoint's bare path means `hint:PATH`.
        game: the rules to play. A checkpoint carries its own, and is refused for any others.
        effort: how widely `hint` and `points` search: `quick`, `normal` or `deep`.
        seed: decides `random`'s moves.
    """
    check_effort(effort)
    if not isinstance(name, str | os.PathLike):
        raise ValueError(f"an agent is a name or a checkpoint's path, not a {type(name).__name__}")
    name = os.fspath(name)
    if name in NAMES:
        if game is None:
            raise ValueError(f"name the game that {name} is to play, such as 'fit' or 'puzzle'")
        if name in BASELINES:
            return BASELINES[name](game, seed)
        kind, checkpoint = name, shipped_checkpoint(game)
    else:
        kind, path = _kind_and_path(name)
        checkpoint = load_checkpoint(path, game)
    if kind == "ppo":
        return PolicyAgent(checkpoint, name)
    return HintAgent(checkpoint, effort, name, "points" if kind == "points" else "safe")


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
    """Advice for a position or a game, or None if no move is legal. For a list of them, a list.

    Args:
        agent: the path of a checkpoint of your own; by default, the one shipped for the position's game.
        effort: how widely to search: `quick`, `normal` or `deep`.
        goal: `safe` plays to last, and `points` for the highest score in a game of about 1,000 moves.
    """
    check_effort(effort)
    check_goal(goal)
    if not isinstance(agent, str | os.PathLike | None):
        raise ValueError(f"agent is a checkpoint's path, not a {type(agent).__name__}; see HintAgent.advise")
    name, many = "hint" if agent is None else os.fspath(agent), isinstance(position, list | tuple)
    positions, advice = [_position_of(each) for each in (position if many else [position])], []
    for rules, alike in groupby(positions, lambda each: each.rules):
        advice += _hint_agent(name, rules, effort, goal, _file_version(name)).advise_all([*alike])
    return advice if many else advice[0]


def _position_of(given: object) -> Position:
    position = given.position if isinstance(given, Game) else given
    if not isinstance(position, Position):
        raise ValueError(
            f"hint takes a Position or a Game, or a list of them, not a {type(position).__name__}"
        )
    return position


@functools.lru_cache(maxsize=16)
def _hint_agent(name: str, rules: Rules, effort: str, goal: str, file_version: object) -> HintAgent:
    agent = load(name, rules, effort=effort)
    if not isinstance(agent, HintAgent):
        raise ValueError(f"{name} gives no hints; name a checkpoint, or none for the shipped one")
    return agent if goal in ("safe", agent.goal) else HintAgent(agent.checkpoint, effort, name, goal)


def _file_version(name: str) -> object:
    """Changes when the checkpoint is written again, as it is while a run goes on."""
    if name in NAMES or not (path := _kind_and_path(name)[1]).is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


def _kind_and_path(name: str) -> tuple[str, Path]:
    kind, colon, path = name.partition(":")
    if colon and kind in TRAINED:
        if not path:
            raise ValueError(f"give a checkpoint's path after {name!r}, or just {kind!r} for the shipped one")
        return kind, Path(path).expanduser()
    if Path(name).suffix or Path(name).name != name or (name and Path(name).exists()):
        return "hint", Path(name).expanduser()
    raise ValueError(f"unknown agent {name!r}; choose from {', '.join(NAMES)}, or give a checkpoint's path")
