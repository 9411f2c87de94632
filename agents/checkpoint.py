"""Checkpoints: an agent's networks, its rules and how it was trained, in one safetensors file."""

import functools
import hashlib
import json
import os
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from blockenv.agents.search.features.views import View, feature_descriptions
from blockenv.agents.search.network import Network
from blockenv.formats.files import write_atomically
from blockenv.position import Position
from blockenv.rules import Rules, RulesSource, load_rules

FORMAT = 1
LARGEST_FILE = 4_000_000
_VIEWS = {"actor": View.MOVE, "critic": View.MOVE, "sieve": View.GLANCE, "risk": View.BOARD}


@dataclass(frozen=True, eq=False)
class SearchNetworks:
    """What the search stage of training adds to a PPO agent.

    Attributes:
        sieve: a cheap guess at `risk`, which decides the boards that get a closer look.
        risk: the logarithm of the risk of a board that awaits a new tray.
        alarms: the logarithms of the risks above which a search is widened, once and then again.
    """

    sieve: Network
    risk: Network
    alarms: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A trained agent.

    Attributes:
        rules: the game that it is for.
        actor: rates each legal move's afterstate; the softmax of the ratings is the policy.
        critic: PPO's value of a position, kept so that training can go on.
        search: None until the search stage has run.
        training: the settings, steps and seed that made it; anything that JSON can hold.
    """

    rules: Rules
    actor: Network
    critic: Network
    search: SearchNetworks | None = None
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, network in self.networks.items():
            wanted = len(feature_descriptions(self.rules, _VIEWS[name]))
            if (network.view, network.widths[0]) != (_VIEWS[name], wanted):
                raise ValueError(
                    f"the {name} reads {network.widths[0]} features, but {self.rules.name} has {wanted}"
                )

    @property
    def networks(self) -> dict[str, Network]:
        """The networks that it holds, by name."""
        search = {"sieve": self.search.sieve, "risk": self.search.risk} if self.search else {}
        return {"actor": self.actor, "critic": self.critic, **search}

    @property
    def digest(self) -> str:
        """A hash of the weights."""
        return hashlib.sha256(safetensors.numpy.save(self._tensors())).hexdigest()[:16]

    def require_rules(self, rules: Rules) -> None:
        """Raise unless it was trained for a game that plays like this one."""
        if rules.fingerprint != self.rules.fingerprint:
            raise ValueError(
                f"the checkpoint is for other rules ({self.rules.name}) than those of {rules.name}; "
                "use its own game, or train for this one with `blockenv train`"
            )

    def require_position(self, position: Position) -> None:
        """Raise unless it is a `Position` of this checkpoint's game."""
        if not isinstance(position, Position):
            raise ValueError(
                f"an agent takes a Position, such as game.position, not a {type(position).__name__}"
            )
        self.require_rules(position.rules)

    def to_bytes(self) -> bytes:
        """The contents of its file."""
        about = {
            "format": FORMAT,
            "rules": self.rules.to_dict(),
            "features": {
                name: list(feature_descriptions(self.rules, _VIEWS[name])) for name in self.networks
            },
            "training": self.training,
            "digest": self.digest,
        }
        return safetensors.numpy.save(self._tensors(), {"blockenv": json.dumps(about, separators=(",", ":"))})

    @staticmethod
    def from_bytes(content: bytes) -> "Checkpoint":
        """The reverse of `to_bytes`."""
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
        return tensors | ({"alarms": np.array(self.search.alarms, np.float32)} if self.search else {})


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
    """The checkpoint that comes with the package for this game."""
    rules = load_rules(game)
    if rules.preset is None:
        raise ValueError(
            f"no trained agent ships for {rules.name}; make one with `blockenv train` and give its "
            "agent.safetensors as the agent"
        )
    return _shipped(rules.preset)


@functools.cache
def _shipped(preset: str) -> Checkpoint:
    with resources.as_file(resources.files("blockenv.checkpoints") / f"{preset}.safetensors") as path:
        return load_checkpoint(path, preset)


def _decode(content: bytes) -> Checkpoint:
    try:
        tensors = safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError):
        raise ValueError("it is truncated, or is not a safetensors file") from None
    try:
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        about = json.loads(header["__metadata__"]["blockenv"])
        if about["format"] != FORMAT:
            raise ValueError(
                f"it has format {about['format']!r} and this release reads {FORMAT}; upgrade blockenv"
            )
        networks = {name: _network(tensors, name) for name in about["features"]}
        search = None
        if "risk" in networks:
            wide, wider = (float(alarm) for alarm in tensors["alarms"])
            search = SearchNetworks(networks["sieve"], networks["risk"], (wide, wider))
        rules = Rules.from_dict(about["rules"])
        checkpoint = Checkpoint(rules, networks["actor"], networks["critic"], search, {**about["training"]})
        if any(
            names != list(feature_descriptions(rules, _VIEWS[name]))
            for name, names in about["features"].items()
        ):
            raise ValueError("it was trained on other features than this release computes")
        if about["digest"] != checkpoint.digest:
            raise ValueError("its weights are damaged: they do not match their hash")
    except (KeyError, TypeError, json.JSONDecodeError):
        raise ValueError("it is damaged, or was not written by blockenv") from None
    return checkpoint


def _network(tensors: dict[str, NDArray[Any]], name: str) -> Network:
    depth = sum(key.startswith(f"{name}.") for key in tensors) // 2
    layers = tuple(
        (tensors[f"{name}.{index}.weight"], tensors[f"{name}.{index}.bias"]) for index in range(depth)
    )
    return Network(_VIEWS[name], layers)
