"""The names of the agents, and loading one by its name."""

import os
from pathlib import Path
from typing import Protocol

from blockenv.agents.baselines import BASELINES
from blockenv.agents.casual import CASUAL_NAMES, Casual
from blockenv.agents.checkpoint import Checkpoint, load_checkpoint
from blockenv.agents.hint_agent import HintAgent, check_effort
from blockenv.agents.policy import PolicyAgent
from blockenv.agents.transfer import checkpoint_for
from blockenv.move import Move
from blockenv.position import Position
from blockenv.rules import Rules, RulesSource

HINT_GOALS = {"hint": "safe", "points": "points"}
"""The agents that give advice, and the goal of each."""
TRAINED = ("ppo", *HINT_GOALS)
"""The agents that play a checkpoint: the shipped one, or the one after a colon."""
NAMES = (*BASELINES, *TRAINED, *CASUAL_NAMES)
NAMES_IN_WORDS = f"{', '.join((*BASELINES, *TRAINED))}, {CASUAL_NAMES[0]} to {CASUAL_NAMES[-1]}"
AgentName = str | os.PathLike[str]


class Agent(Protocol):
    """What `load` returns."""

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
        """Return the move to play."""


def load(name: AgentName, game: RulesSource | None = None, *, effort: str = "normal", seed: int = 0) -> Agent:
    """Return an agent by its name.

    Args:
        name: `random`, `greedy`, `tips`, `classic`, `casual:0` to `casual:9`, `ppo`, `hint` or `points`; or
            `ppo:PATH`, `hint:PATH` or `points:PATH`. A checkpoint's bare path means `hint:PATH`.
        game: the rules to play. Rules that are no preset's borrow the nearest one's networks. A checkpoint
            carries its own rules, and is refused for any others.
        effort: how widely `hint` and `points` search: `quick`, `normal` or `deep`.
        seed: decides the moves of `random` and `casual`.
    """
    check_effort(effort)
    kind, path = kind_and_path(name)
    if kind in BASELINES:
        return BASELINES[kind](_named_game(kind, game), seed)
    if kind in CASUAL_NAMES:
        return Casual(_named_game(kind, game), seed, CASUAL_NAMES.index(kind))
    if kind == "ppo":
        return PolicyAgent(_checkpoint(kind, path, game), os.fspath(name))
    return load_hint(name, game, effort=effort)


def load_hint(
    name: AgentName = "hint",
    game: RulesSource | None = None,
    *,
    effort: str = "normal",
    goal: str | None = None,
) -> HintAgent:
    """Return an agent that gives advice, named as for `load`. `goal` overrides the name's own."""
    kind, path = kind_and_path(name)
    if kind not in HINT_GOALS:
        raise ValueError(f"{name} gives no advice; name hint, points or a checkpoint")
    checkpoint = _checkpoint(kind, path, game)
    return HintAgent(checkpoint, effort, os.fspath(name), HINT_GOALS[kind] if goal is None else goal)


def kind_and_path(name: AgentName) -> tuple[str, Path | None]:
    """Return which of `NAMES` an agent's name stands for, and the checkpoint's path if it gives one."""
    if not isinstance(name, str | os.PathLike):
        raise ValueError(f"an agent is a name or a checkpoint's path, not a {type(name).__name__}")
    name = os.fspath(name)
    if name in NAMES:
        return name, None
    kind, colon, path = name.partition(":")
    if colon and kind in TRAINED:
        if not path:
            raise ValueError(f"give a checkpoint's path after {name!r}, or just {kind!r} for the shipped one")
        return kind, Path(path).expanduser()
    if Path(name).suffix or Path(name).name != name or (name and Path(name).exists()):
        return "hint", Path(name).expanduser()
    raise ValueError(f"unknown agent {name!r}; choose from {NAMES_IN_WORDS}, or give a checkpoint's path")


def _checkpoint(kind: str, path: Path | None, game: RulesSource | None) -> Checkpoint:
    return load_checkpoint(path, game) if path else checkpoint_for(_named_game(kind, game))


def _named_game(kind: str, game: RulesSource | None) -> RulesSource:
    if game is None:
        raise ValueError(f"name the game that {kind} is to play, such as 'fit' or 'puzzle'")
    return game
