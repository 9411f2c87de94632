"""Agents by name."""

import os
from pathlib import Path
from typing import Protocol

from blockenv.agents.baselines import BASELINES
from blockenv.agents.checkpoint import Checkpoint, load_checkpoint
from blockenv.agents.hint_agent import HintAgent, check_effort
from blockenv.agents.policy import PolicyAgent
from blockenv.agents.transfer import checkpoint_for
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
        game: the rules to play. Rules that are no preset's borrow the nearest one's networks. A checkpoint
            carries its own rules, and is refused for any others.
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
        kind, checkpoint = name, checkpoint_for(game)
    else:
        kind, path = kind_and_path(name)
        checkpoint = load_checkpoint(path, game)
    if kind == "ppo":
        return PolicyAgent(checkpoint, name)
    return HintAgent(checkpoint, effort, name, "points" if kind == "points" else "safe")


def kind_and_path(name: str) -> tuple[str, Path]:
    """Which trained agent a name stands for, and the checkpoint that it plays."""
    kind, colon, path = name.partition(":")
    if colon and kind in TRAINED:
        if not path:
            raise ValueError(f"give a checkpoint's path after {name!r}, or just {kind!r} for the shipped one")
        return kind, Path(path).expanduser()
    if Path(name).suffix or Path(name).name != name or (name and Path(name).exists()):
        return "hint", Path(name).expanduser()
    raise ValueError(f"unknown agent {name!r}; choose from {', '.join(NAMES)}, or give a checkpoint's path")
