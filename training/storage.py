"""The run folder: all that a run needs in order to go on, and the files that people and programs read.

A save is complete once `resume.safetensors` has been replaced. Every other file is made from what that one
holds, so after a crash at any moment the next save puts them all right.
"""

import contextlib
import csv
import io
import json
import math
import os
import sys
import time
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import filelock
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from torch.utils.tensorboard import SummaryWriter

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.transfer import as_borrowed
from blockenv.files import write_atomically
from blockenv.rules import Rules
from blockenv.training.settings import TrainingSettings, settings_as_toml, settings_from_dict

FORMAT = 3
STAGES = ("ppo", "search")
AGENT, LATEST = "agent.safetensors", "latest.safetensors"
_STATE, _LOCK, _PARTIAL = "resume.safetensors", ".lock", ".*.partial"
_CHECKPOINTS = ("origin", "best", "latest")
_BOOKKEEPING = ("stage", "rounds", "steps", "minutes", "cpu_minutes", "memory_mb")
_COLUMNS = 2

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
    comparison: dict[str, Any] | None = None
    """For each goal, how the hints played in the final comparison, and which was kept."""
    history: list[Row] = field(default_factory=list)

    origin: Checkpoint | None = None
    """What the current stage started from."""
    best: Checkpoint | None = None
    """The run's result so far."""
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
                return _migrated(cls._decode(values, arrays), version)
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ValueError(
                f"{path} is damaged ({error}); start a new run --from {path.with_name(LATEST)}"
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


def _migrated(state: RunState, version: int) -> RunState:
    """Return the state of an older format as this release would have saved it."""
    if version == 1 and state.trainer:
        # Its networks have other inputs than new ones get, so the stage goes on from the latest weights.
        state.origin = state.latest
        if STAGES[state.stages_done] == "search":  # It had fewer networks, so its optimizer is of no use.
            state.trainer = {"rounds": np.array(state.rounds["search"])}
    if version <= 2:
        state.trainer = {
            name.replace(".learning.", ".online.").replace(".steady.", ".target."): array
            for name, array in state.trainer.items()
        }
        if state.origin and state.parent is not None:  # It does not say which rules its start was for.
            state.origin = as_borrowed(state.origin, state.rules.name)
    return state


class RunFolder:
    """The files of one run. Enter it to hold its lock; the system releases that if the process dies."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._lock = filelock.FileLock(self.path / _LOCK, blocking=False)
        self._events: Any = None
        self._rows_logged = 0
        self._held: set[str] = set()

    def __enter__(self) -> Self:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise ValueError(f"another run is using {self.path}; stop it, or choose another folder") from None
        return self

    def __exit__(self, *_: object) -> None:
        if self._events:
            self._events.close()
        self._lock.release()

    def check_unused(self) -> None:
        """Raise unless a new run could start here without overwriting anything."""
        if self.holds_run():
            raise ValueError(
                f"{self.path} holds a run; go on with --resume {self.path}, or choose another --out"
            )
        if self.path.is_file():
            raise ValueError(f"{self.path} is a file; --out takes a new or empty folder")
        if any(not (each.name == _LOCK or each.match(_PARTIAL)) for each in self.path.glob("*")):
            raise ValueError(f"{self.path} is not empty; --out takes a new or empty folder")

    def holds_run(self) -> bool:
        """Whether there is a save to go on from."""
        return (self.path / _STATE).is_file()

    def load(self) -> RunState:
        """Return the last good save, and remove what a killed run left half written."""
        state = RunState.read(self.path / _STATE)
        for partial in self.path.glob(_PARTIAL):
            partial.unlink()
        return state

    def save(self, state: RunState, record: dict[str, Any]) -> None:
        """Write the state, and then the files that people and other programs read."""
        write_atomically(self.path / _STATE, state.to_bytes())
        for name, checkpoint in ((AGENT, state.best), (LATEST, state.latest)):
            if checkpoint and state.finished:  # The run's result must not be left out of date.
                checkpoint.save(self.path / name)
            elif checkpoint:
                self._refresh(name, checkpoint.to_bytes())
        summary = {"format": FORMAT, "finished": state.finished, **record, "rules": state.rules.to_dict()}
        self._refresh("run.json", json.dumps(summary, indent=2) + "\n")
        self._refresh("settings.toml", settings_as_toml(state.settings))
        if state.history:
            self._log(state.history)
            self._refresh("progress.csv", _table(state.history))

    def draw(self, state: RunState) -> None:
        """Write the picture of the learning curve."""
        if state.history:
            self._refresh("curve.png", _learning_curve(state.rules.title, state.history))

    def _log(self, history: list[Row]) -> None:
        """Give TensorBoard the new rows. A resumed run replaces the old event file, which may lack some."""
        if not self._events:
            for old in self.path.glob("tensorboard/events.out.tfevents.*"):
                with contextlib.suppress(PermissionError):  # On Windows, TensorBoard may hold it open.
                    old.unlink()
            self._events = SummaryWriter(self.path / "tensorboard")
        for row in history[self._rows_logged :]:
            step = row["steps" if row["stage"] == "ppo" else "rounds"]
            saved_at = time.time() - 60 * (history[-1]["minutes"] - row["minutes"])
            for name in row.keys() - {"stage", "steps", "rounds"}:
                self._events.add_scalar(f"{row['stage']}/{name}", row[name], step, saved_at)
        self._events.flush()
        self._rows_logged = len(history)

    def _refresh(self, name: str, content: str | bytes) -> None:
        """Windows cannot replace a file that another program has open. The next save tries again."""
        try:
            write_atomically(self.path / name, content)
        except PermissionError:
            if name not in self._held:
                print(f"{name} is open elsewhere; close it, and the next save updates it.", file=sys.stderr)
            self._held.add(name)


def _table(history: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in history for name in row}), lineterminator="\n")
    writer.writeheader()
    writer.writerows(history)
    return text.getvalue()


def _learning_curve(title: str, history: list[Row]) -> bytes:
    """Return a PNG with a panel for each result of the PPO checks and each metric of the search stage."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, MaxNLocator

    searched = {name: None for row in history if row["stage"] == "search" for name in row}
    panels: list[tuple[str, str]] = []
    panels += [("ppo", name) for name in ("moves_per_death", "median_score") if name in history[0]]
    results_first = sorted(searched, key=lambda name: name.endswith("loss"))
    panels += [("search", name) for name in results_first if name not in _BOOKKEEPING]
    rows = math.ceil(len(panels) / _COLUMNS)
    height = 3.2 * rows + 0.4
    figure = Figure(figsize=(5.5 * _COLUMNS, height))
    # Fixed margins, because a layout engine would draw everything twice.
    figure.subplots_adjust(left=0.08, right=0.97, bottom=0.55 / height, top=1 - 0.8 / height, hspace=0.45)
    figure.suptitle(title, y=1 - 0.15 / height, parse_math=False)
    for number, (stage, name) in enumerate(panels, 1):
        counted = "steps" if stage == "ppo" else "rounds"
        points = [(row[counted], row[name]) for row in history if row["stage"] == stage and name in row]
        axes = figure.add_subplot(rows, _COLUMNS, number)
        axes.plot(*zip(*points, strict=True), marker=".", color="C0" if stage == "ppo" else "C1")
        heading = "PPO stage, validation boards" if stage == "ppo" else "Search stage"
        axes.set(title=f"{heading}: {name.replace('_', ' ')}", xlabel=counted)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
