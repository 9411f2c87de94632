"""`RunFolder`: the files of one run, which one process at a time may write.

A save is complete once `resume.safetensors` has been replaced. Every other file is made from what that one
holds, so after a crash at any moment the next save puts them all right.
"""

import csv
import io
import json
import os
import sys
from pathlib import Path
from typing import Any, Self

import filelock

from blockenv.files import write_atomically
from blockenv.training.curve import draw_curve
from blockenv.training.events import EventFile
from blockenv.training.settings_file import settings_as_toml
from blockenv.training.state import FORMAT, Row, RunState

AGENT = "agent.safetensors"
_STATE = "resume.safetensors"
_LOCK = ".lock"
_PARTIAL = ".*.partial"


class RunFolder:
    """Enter it to hold its lock. The system lets go of the lock however the process ends."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._lock = filelock.FileLock(self.path / _LOCK, blocking=False)
        self._events = EventFile(self.path / "tensorboard")
        self._held: set[str] = set()

    def __enter__(self) -> Self:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise ValueError(f"another run is using {self.path}; stop it, or choose another folder") from None
        return self

    def __exit__(self, *_: object) -> None:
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
        """The last good save. What a killed run left half written is removed."""
        state = RunState.read(self.path / _STATE)
        for partial in [*self.path.glob(_PARTIAL), *self.path.glob(f"tensorboard/{_PARTIAL}")]:
            partial.unlink()
        return state

    def save(self, state: RunState, record: dict[str, Any]) -> None:
        """Write the state, and then the files that people and other programs read."""
        write_atomically(self.path / _STATE, state.to_bytes())
        for name, checkpoint in ((AGENT, state.best), ("latest.safetensors", state.latest)):
            if checkpoint and state.finished:  # The run's result must not be left out of date.
                checkpoint.save(self.path / name)
            elif checkpoint:
                self._refresh(name, checkpoint.to_bytes())
        summary = {"format": FORMAT, "finished": state.finished, **record, "rules": state.rules.to_dict()}
        self._refresh("run.json", json.dumps(summary, indent=2) + "\n")
        self._refresh("settings.toml", settings_as_toml(state.settings))
        if state.history:
            self._refresh("progress.csv", _table(state.history))
            self._events.update(state.history)

    def draw(self, state: RunState) -> None:
        """Write the picture of the learning curve."""
        if state.history:
            self._refresh("curve.png", draw_curve(state.rules.title, state.history))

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
