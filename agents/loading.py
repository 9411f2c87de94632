"""Agents by name, and the `hint` function."""

import functools
import os
from pathlib import Path
from typing import Protocol

from blockenv.agents.advice import Advice
from blockenv.agents.baselines import BASELINES
from blockenv.agents.checkpoint import Checkpoint, load_checkpoint, shipped_checkpoint
from blockenv.agents.hinting import HintAgent, check_effort
from blockenv.agents.policy import PolicyAgent
from blockenv.game import Game
from blockenv.move import Move
from blockenv.position import Position
from blockenv.rules import Rules, RulesSource

NAMES = (*BASELINES, "ppo", "hint")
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
        name: `random`, `greedy`, `tips`, `classic`, `ppo`, `hint`, `ppo:PATH` or `hint:PATH`.
            A checkpoint's bare path means `hint:PATH`.
        game: the rules to play. A checkpoint carries its own, and is refused for any others.
        effort: how widely `hint` searches: `quick`, `normal` or `deep`.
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
    return PolicyAgent(checkpoint, name) if kind == "ppo" else HintAgent(checkpoint, effort, name)


def hint(position: Position | Game, agent: AgentName | None = None, effort: str = "normal") -> Advice | None:
    """Advice for a position, or None if no move is legal.

    Args:
        agent: the path of a checkpoint of your own; by default, the one shipped for the position's game.
        effort: how widely to search: `quick`, `normal` or `deep`.
    """
    if isinstance(position, Game):
        position = position.position
    if not isinstance(position, Position):
        raise ValueError(f"hint takes a Position or a Game, not a {type(position).__name__}")
    check_effort(effort)
    if not isinstance(agent, str | os.PathLike | None):
        raise ValueError(f"agent is a checkpoint's path, not a {type(agent).__name__}; see HintAgent.advise")
    name = "hint" if agent is None else os.fspath(agent)
    return _hint_agent(name, position.rules, effort, _file_version(name)).advise(position)


@functools.lru_cache(maxsize=16)
def _hint_agent(name: str, rules: Rules, effort: str, file_version: object) -> HintAgent:
    agent = load(name, rules, effort=effort)
    if not isinstance(agent, HintAgent):
        raise ValueError(f"{name} gives no hints; name a checkpoint, or none for the shipped one")
    return agent


def _file_version(name: str) -> object:
    """Changes when the checkpoint is written again, as it is while a run goes on."""
    if name in NAMES or not (path := _kind_and_path(name)[1]).is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


def _kind_and_path(name: str) -> tuple[str, Path]:
    kind, colon, path = name.partition(":")
    if colon and kind in ("ppo", "hint"):
        if not path:
            raise ValueError(f"give a checkpoint's path after {name!r}, or just {kind!r} for the shipped one")
        return kind, Path(path).expanduser()
    if Path(name).suffix or Path(name).name != name or (name and Path(name).exists()):
        return "hint", Path(name).expanduser()
    raise ValueError(f"unknown agent {name!r}; choose from {', '.join(NAMES)}, or give a checkpoint's path")
