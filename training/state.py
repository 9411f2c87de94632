"""`RunState`: all that a run needs in order to go on, and its form as one safetensors file."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.rules import Rules
from blockenv.training.settings import TrainingSettings
from blockenv.training.settings_file import settings_from_dict

FORMAT = 2
STAGES = ("ppo", "search")
_CHECKPOINTS = ("origin", "best", "latest")

Row = dict[str, Any]
"""One line of the progress table."""


@dataclass(kw_only=True)
class RunState:
    """A run between two rounds."""

    rules: Rules
    settings: TrainingSettings
    seed: int
    """What the training games are drawn from: the settings' seed, mixed with any starting checkpoint."""
    parent: dict[str, Any] | None = None
    """The training record of the checkpoint that the run started from."""
    commands: list[str] = field(default_factory=list)
    """The command that started the run, and each that resumed it."""
    versions: dict[str, str] = field(default_factory=dict)
    """Of the libraries that trained last."""

    stages_done: int = 0
    rounds: dict[str, int] = field(default_factory=lambda: dict.fromkeys(STAGES, 0))
    stage_start: float = 0.0
    """The value of `minutes` when the current stage began."""
    minutes: float = 0.0
    cpu_minutes: float = 0.0
    checks_done: int = 0
    best_check: Row | None = None
    """The PPO stage's best result on validation boards, and the steps at which it came."""
    history: list[Row] = field(default_factory=list)

    origin: Checkpoint | None = None
    """What the current stage started from."""
    best: Checkpoint | None = None
    latest: Checkpoint | None = None
    trainer: dict[str, NDArray[Any]] = field(default_factory=dict)
    """The current stage's own state: weights, optimizer and whatever else it keeps."""

    @property
    def steps(self) -> int:
        """The moves that the PPO stage has played."""
        return self.rounds["ppo"] * self.settings.round_steps

    @property
    def finished(self) -> bool:
        """Whether every stage has used its budget."""
        return self.stages_done == len(STAGES)

    def to_bytes(self) -> bytes:
        """The content of a file that `read` opens."""
        arrays = {f"trainer.{name}": np.asarray(array, order="C") for name, array in self.trainer.items()}
        for name in _CHECKPOINTS:
            if checkpoint := getattr(self, name):
                arrays[name] = np.frombuffer(checkpoint.to_bytes(), np.uint8)
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        values = {name: value for name, value in values.items() if name not in (*_CHECKPOINTS, "trainer")}
        values |= {"format": FORMAT, "rules": self.rules.to_dict(), "settings": asdict(self.settings)}
        return safetensors.numpy.save(arrays, {"blockenv.run": json.dumps(values)})

    @classmethod
    def read(cls, path: Path) -> "RunState":
        """Open a file that holds what `to_bytes` gave."""
        try:
            with safetensors.safe_open(path, "numpy") as file:
                values = json.loads((file.metadata() or {})["blockenv.run"])
                arrays = {name: file.get_tensor(name) for name in list(file.keys())}
            if (version := values.pop("format")) in range(1, FORMAT + 1):
                state = cls._decode(values, arrays)
                return _from_format_1(state) if version == 1 else state
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ValueError(
                f"{path} is damaged ({error}); start a new run --from {path.with_name('latest.safetensors')}"
            ) from error
        raise ValueError(
            f"{path} has format {version}, and this blockenv reads 1 to {FORMAT}; upgrade blockenv"
        )

    @classmethod
    def _decode(cls, values: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> "RunState":
        values["rules"] = Rules.from_dict(values["rules"])
        values["settings"] = settings_from_dict(values["settings"])
        values.setdefault("seed", values["settings"].seed)
        for name in _CHECKPOINTS:
            if name in arrays:
                values[name] = Checkpoint.from_bytes(arrays.pop(name).tobytes())
        return cls(**values, trainer={name.removeprefix("trainer."): array for name, array in arrays.items()})


def _from_format_1(state: RunState) -> RunState:
    """Its stage goes on from the latest weights, whose inputs differ from those that a new network gets.

    The search stage has more networks now, so it keeps the count of its rounds but not its optimizer.
    """
    if state.trainer:
        state.origin = state.latest
        if STAGES[state.stages_done] == "search":
            state.trainer = {"rounds": np.array(state.rounds["search"])}
    return state
