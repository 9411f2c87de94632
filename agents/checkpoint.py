"""Checkpoints: an agent's networks, its rules and how it was trained, in one safetensors file."""

import functools
import hashlib
import json
import os
from dataclasses import dataclass, field, fields, replace
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from blockenv.agents.search.features.catalog import inputs_table
from blockenv.agents.search.network import Network
from blockenv.agents.search.planner import SearchNetworks
from blockenv.agents.search.value import Costs
from blockenv.files import write_atomically
from blockenv.position import Position
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import shown

FORMAT = 3
LARGEST_FILE = 4_000_000
GENERAL = "general"
"""The name of the shipped networks that were trained on many rules at once."""
_PREFIXES = {"safe": "", "points": "points."}
"""What the names of each goal's networks and thresholds start with in a file."""
_COST_KEYS = ("price", "lapse_price", "promise_price")
"""The fields of `Costs`, as a file names them."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A trained agent.

    Attributes:
        rules: the game that it is for.
        actor: rates each legal move's afterstate; the softmax of the ratings is the policy.
        critic: PPO's value of a position, kept so that training can go on. An export has none.
        search: the networks of the goal `safe`; None until the search stage has run.
        training: the settings, steps and seed that made it; anything that JSON can hold.
        points: the networks of the goal `points`, if it has been trained for that.
    """

    rules: Rules
    actor: Network
    critic: Network | None
    search: SearchNetworks | None = None
    training: dict[str, Any] = field(default_factory=dict)
    points: SearchNetworks | None = None

    def __post_init__(self) -> None:
        for network in self.networks.values():
            inputs_table(self.rules, network.features)  # Raises for a feature that this release lacks.

    @property
    def borrowed_from(self) -> str | None:
        """Whose networks a goal uses, a preset's or `GENERAL`, if a goal was not trained on these rules."""
        return next((each.borrowed_from for each in self.goals.values() if each.borrowed_from), None)

    @property
    def goals(self) -> dict[str, SearchNetworks]:
        """The search networks that it holds, by goal."""
        return {goal: each for goal, each in (("safe", self.search), ("points", self.points)) if each}

    @property
    def networks(self) -> dict[str, Network]:
        """The networks that it holds, by name."""
        networks = {"actor": self.actor} | ({"critic": self.critic} if self.critic else {})
        for goal, trained in self.goals.items():
            networks |= {_PREFIXES[goal] + name: each for name, each in trained.by_name.items()}
        return networks

    def networks_for(self, goal: str) -> SearchNetworks | None:
        """Return a goal's networks. Any checkpoint plays `safe`, with None before the search stage."""
        if goal == "points" and not self.points:
            raise ValueError(
                "this checkpoint has no networks for the goal points; use the goal safe, or add them with "
                "`blockenv train --from CHECKPOINT --steps 0`"
            )
        return self.goals.get(goal)

    @property
    def digest(self) -> str:
        """A hash of the weights."""
        return hashlib.sha256(safetensors.numpy.save(self._tensors())).hexdigest()[:16]

    def require_rules(self, rules: Rules) -> None:
        """Raise unless it was trained for a game that plays like this one."""
        if rules.fingerprint != self.rules.fingerprint:
            raise ValueError(
                f"the checkpoint is for other rules ({self.rules.name}): those given differ in "
                f"{_differences(self.rules, rules)}. Use its own game, name no checkpoint, "
                "or train on from it with `blockenv train --from`"
            )

    def require_position(self, position: Position) -> None:
        """Raise unless it is a `Position` of this checkpoint's game."""
        if not isinstance(position, Position):
            raise ValueError(
                f"an agent takes a Position, such as game.position, not a {type(position).__name__}"
            )
        self.require_rules(position.rules)

    def to_bytes(self) -> bytes:
        """Return the contents of its file."""
        about = {
            "format": FORMAT,
            "rules": self.rules.to_dict(),
            "features": {name: network.features for name, network in self.networks.items()},
            "stakes": {
                goal: dict(zip(_COST_KEYS, each.costs, strict=True)) for goal, each in self.goals.items()
            },
            "lenders": {goal: trained.borrowed_from for goal, trained in self.goals.items()},
            "training": self.training,
            "digest": self.digest,
        }
        tensors = {name: _halved(array) for name, array in self._tensors().items()}
        return safetensors.numpy.save(tensors, {"blockenv": json.dumps(about, separators=(",", ":"))})

    @staticmethod
    def from_bytes(content: bytes) -> "Checkpoint":
        """Return the checkpoint in the contents of a file."""
        return _decode(content)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write its file, atomically."""
        write_atomically(path, self.to_bytes())

    def _tensors(self) -> dict[str, NDArray[np.float32]]:
        tensors = {
            f"{name}.{depth}.{part}": np.ascontiguousarray(array, np.float32)
            for name, network in self.networks.items()
            for depth, layer in enumerate(network.layers)
            for part, array in zip(("weight", "bias"), layer, strict=True)
        }
        tensors |= {
            f"{name}.embedding.{number}": np.ascontiguousarray(table, np.float32)
            for name, network in self.networks.items()
            for number, table in enumerate(network.embeddings)
        }
        thresholds = {
            f"{_PREFIXES[goal]}alarms": np.array(each.thresholds, "f4") for goal, each in self.goals.items()
        }
        return tensors | thresholds


def load_checkpoint(path: str | os.PathLike[str], rules: RulesSource | None = None) -> Checkpoint:
    """Read a checkpoint. Given `rules`, refuse one for a game that plays differently."""
    path = Path(path)
    if path.is_dir():
        raise ValueError(
            f"{path} is a folder; name the checkpoint in it, such as {path / 'agent.safetensors'}"
        )
    if not path.is_file():
        raise ValueError(f"there is no checkpoint at {path}")
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path} is no blockenv checkpoint: those are under {LARGEST_FILE // 10**6} MB")
    wanted = None if rules is None else load_rules(rules)
    try:
        checkpoint = _decode(path.read_bytes())
        checkpoint.require_rules(wanted or checkpoint.rules)
    except ValueError as error:
        raise ValueError(f"cannot use the checkpoint {path}: {error}") from None
    return checkpoint


def shipped_checkpoint(game: RulesSource) -> Checkpoint:
    """Return the checkpoint that comes with the package for this game."""
    rules = load_rules(game)
    if rules.preset is None:
        raise ValueError(
            f"no trained agent ships for {rules.name}; make one with `blockenv train` and give its "
            "agent.safetensors"
        )
    return _shipped(rules.preset)


def general_checkpoint() -> Checkpoint:
    """Return the shipped networks that `transfer` fits to any rules."""
    return _shipped(GENERAL)


@functools.cache
def _shipped(name: str) -> Checkpoint:
    with resources.as_file(resources.files("blockenv.checkpoints") / f"{name}.safetensors") as path:
        return load_checkpoint(path, None if name == GENERAL else name)


def _differences(own: Rules, other: Rules) -> str:
    """Return the keys in which two games play differently, with both values where those are short."""
    found = []
    for key in (each.name for each in fields(Rules) if each.name not in ("name", "title", "par")):
        values = getattr(own, key), getattr(other, key)
        if values[0] != values[1]:
            is_short = key not in ("pieces", "weights", "start")
            found.append(f"{key} ({shown(values[1])}, not {shown(values[0])})" if is_short else key)
    return ", ".join(found)


def _halved(array: NDArray[np.float32]) -> NDArray[Any]:
    """Return the array as float16, if that loses nothing."""
    with np.errstate(over="ignore"):
        halved = array.astype(np.float16)
    return halved if np.array_equal(halved, array) else array


def _decode(content: bytes) -> Checkpoint:
    try:
        tensors = {name: each.astype(np.float32) for name, each in safetensors.numpy.load(content).items()}
    except (safetensors.SafetensorError, KeyError):
        raise ValueError("it is truncated, or is not a safetensors file") from None
    try:
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        about = json.loads(header["__metadata__"]["blockenv"])
        if about["format"] not in range(1, FORMAT + 1):
            raise ValueError(
                f"it has format {about['format']!r} and this release reads 1 to {FORMAT}; upgrade blockenv"
            )
        networks = {name: _network(tensors, name, features) for name, features in about["features"].items()}
        safe, points = (_goal(about, tensors, networks, goal) for goal in _PREFIXES)
        rules, training = Rules.from_dict(about["rules"]), {**about["training"]}
        actor, critic = networks["actor"], networks.get("critic")
        checkpoint = Checkpoint(rules, actor, critic, safe, training, points)
        if about["digest"] != checkpoint.digest:
            raise ValueError("its weights are damaged: they do not match their hash")
    except (AttributeError, KeyError, TypeError, json.JSONDecodeError):
        raise ValueError("it is damaged, or was not written by blockenv") from None
    if critic and not critic.layers[0][0].any():  # An export in format 2 held zeros in place of its critic.
        return replace(checkpoint, critic=None)
    return checkpoint


def _network(tensors: dict[str, NDArray[Any]], name: str, features: list[str]) -> Network:
    depth = sum(key.startswith(f"{name}.") and key.endswith(".bias") for key in tensors)
    embeddings = (tensors[key] for key in sorted(tensors) if key.startswith(f"{name}.embedding."))
    layers = ((tensors[f"{name}.{index}.weight"], tensors[f"{name}.{index}.bias"]) for index in range(depth))
    return Network(tuple(features), tuple(layers), tuple(embeddings))


def _goal(
    about: dict[str, Any], tensors: dict[str, NDArray[Any]], networks: dict[str, Network], goal: str
) -> SearchNetworks | None:
    prefix = _PREFIXES[goal]
    if f"{prefix}risk" not in networks:
        return None
    wide, wider = tensors[f"{prefix}alarms"].tolist()
    prices = {} if about["format"] == 1 else about["stakes"][goal]
    costs = Costs(*(prices.get(key, 0.0) for key in _COST_KEYS))
    leaf_filter, risk = networks[f"{prefix}sieve"], networks[f"{prefix}risk"]
    move_ordering = networks.get(f"{prefix}scout")
    lender = about["lenders"][goal] if about["format"] >= 3 else about.get("borrowed_from")
    return SearchNetworks(leaf_filter, risk, (wide, wider), move_ordering, costs, lender and str(lender))
