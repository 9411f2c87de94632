"""`RunLoop`: takes a run through its stages round by round, checking, saving and stopping as it should."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, Protocol

import psutil
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.progress import StopRequest, progress_bar
from blockenv.training.folder import RunFolder
from blockenv.training.state import STAGES, Row, RunState
from blockenv.training.validation import check_on_validation_boards

_MINUTES_BETWEEN_PICTURES = 1.0
_TRAINING_PER_CHECKING = 3
"""A good agent's games are long. Under a budget in time, this ratio keeps its checks from using that up."""


class Trainer(Protocol):
    """One stage's learning."""

    rounds: int

    def step(self, progress: float) -> dict[str, float]:
        """Do a round, given the share of the budget used. Raises FloatingPointError if it diverges."""

    def checkpoint(self) -> Checkpoint:
        """The weights as they are now."""

    def state(self) -> dict[str, NDArray[Any]]:
        """What `restore` needs in order to go on from here."""

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`."""


class RunLoop:
    """Drives a run in a folder whose lock is held. `make_trainer` is given a stage's name."""

    def __init__(self, state: RunState, folder: RunFolder, make_trainer: Callable[[str], Trainer]) -> None:
        self._state, self._folder, self._make_trainer = state, folder, make_trainer
        self._zero = time.monotonic() - 60 * state.minutes
        self._cpu_zero = time.process_time() - 60 * state.cpu_minutes
        self._saved_at = self._drawn_at = self._no_check_before = state.minutes

    def run(self) -> int | None:
        """Train until the budgets are used. Gives the number of the signal that stopped it sooner, if any."""
        state = self._state
        with StopRequest() as stop:
            self._folder.save(state, self._record())
            while not state.finished and stop.signal is None:
                stage = STAGES[state.stages_done]
                if self._budget(stage)[0] == 0 or self._run_stage(stage, stop):
                    state.stages_done += 1
                    state.origin, state.trainer = state.best or state.origin, {}
                    self._folder.save(state, self._record())
            self._folder.draw(state)
        return None if state.finished else stop.signal

    def _run_stage(self, stage: str, stop: StopRequest) -> bool:
        """Gives whether the stage has used its budget."""
        state = self._state
        with progress_bar(stage, lasting=True) as show:
            trainer = self._make_trainer(stage)
            if state.trainer:
                trainer.restore(state.trainer)
            elif stage == "ppo":
                show(0, self._save(stage, trainer, {}, check=True))
            if not trainer.rounds:
                state.stage_start = self._minutes()
            progress, metrics = self._progress(stage, trainer.rounds), {}
            while progress < 1 and stop.signal is None:
                metrics = trainer.step(progress)
                progress = self._progress(stage, trainer.rounds)
                check = stage == "ppo" and self._check_is_due(progress)
                if check:
                    state.checks_done = int(progress * state.settings.checks)
                if check or 60 * (self._minutes() - self._saved_at) >= state.settings.save_seconds:
                    show(progress, self._save(stage, trainer, metrics, check))
                show(progress, None)
            if trainer.rounds > state.rounds[stage]:
                show(progress, self._save(stage, trainer, metrics, check=False))
        return progress == 1

    def _budget(self, stage: str) -> tuple[float, float]:
        """The most rounds that a stage may do, and the run's age in minutes at which it must end."""
        settings = self._state.settings
        count, minutes = settings.ppo_budget if stage == "ppo" else settings.search_budget
        rounds = (
            math.inf if count is None else math.ceil(count / (settings.round_steps if stage == "ppo" else 1))
        )
        return rounds, minutes or math.inf

    def _progress(self, stage: str, rounds: int) -> float:
        """The share of a stage's budget that is used. However late it starts, a stage gets one round."""
        if not rounds:
            return 0.0
        most_rounds, deadline = self._budget(stage)
        now, start = self._minutes(), self._state.stage_start
        return 1.0 if now >= deadline else max(rounds / most_rounds, (now - start) / (deadline - start))

    def _check_is_due(self, progress: float) -> bool:
        settings = self._state.settings
        if settings.ppo_budget.length is None and progress < 1 and self._minutes() < self._no_check_before:
            return False
        return int(progress * settings.checks) > self._state.checks_done

    def _check(self, weights: Checkpoint) -> dict[str, float]:
        began = self._minutes()
        result = check_on_validation_boards(weights, self._state.settings.check_games)
        self._no_check_before = self._minutes() + _TRAINING_PER_CHECKING * (self._minutes() - began)
        return result

    def _save(self, stage: str, trainer: Trainer, metrics: dict[str, float], check: bool) -> str:
        """Add a row to the progress table and save everything. Gives a note on the stage so far."""
        state, weights = self._state, trainer.checkpoint()
        state.rounds[stage], state.trainer = trainer.rounds, trainer.state()
        result = self._check(weights) if check else {}
        best_so_far = state.best_check["moves_per_death"] if state.best_check else 0
        improved = check and result["moves_per_death"] >= best_so_far
        if improved:
            state.best_check = {"steps": state.steps, **result}

        state.minutes = self._saved_at = self._minutes()
        state.cpu_minutes = (time.process_time() - self._cpu_zero) / 60
        row = {
            "stage": stage,
            "rounds": trainer.rounds,
            "steps": state.steps,
            "minutes": round(state.minutes, 3),
            "cpu_minutes": round(state.cpu_minutes, 3),
            "memory_mb": round(psutil.Process().memory_info().rss / 1e6),
        } | {name: float(f"{value:.6g}") for name, value in (result | metrics).items()}
        state.history.append(row)
        state.latest = replace(weights, training=self._record())
        best = weights if improved or stage == "search" or not state.best else state.best
        state.best = replace(best, training=self._record())
        self._folder.save(state, self._record())
        if state.minutes - self._drawn_at >= _MINUTES_BETWEEN_PICTURES:
            self._drawn_at = state.minutes
            self._folder.draw(state)
        return _note([each for each in state.history if each["stage"] == stage])

    def _minutes(self) -> float:
        return (time.monotonic() - self._zero) / 60

    def _record(self) -> dict[str, Any]:
        """How the weights were made, as checkpoints and `run.json` tell it."""
        state = self._state
        return {
            "command": state.commands[0],
            "resumed_by": state.commands[1:],
            "seed": state.settings.seed,
            "steps": state.steps,
            "search_rounds": state.rounds["search"],
            "best_check": state.best_check,
            "minutes": round(state.minutes, 2),
            "cpu_minutes": round(state.cpu_minutes, 2),
            "settings": asdict(state.settings),
            "versions": state.versions,
            "parent": state.parent,
        }


def _note(rows: list[Row]) -> str:
    """How far a stage has come, and the latest that is known of its agent's strength."""
    latest = {name: value for row in rows for name, value in row.items()}
    note = f"{latest['steps']:,} steps" if latest["stage"] == "ppo" else f"round {latest['rounds']:,}"
    note += f" in {latest['minutes']:.1f} min"
    if "moves_per_death" in latest:
        note += f", {latest['moves_per_death']:,.0f} moves per death, median {latest['median_score']:,.0f}"
    if "estimated_moves_per_death" in latest:
        note += f", about {latest['estimated_moves_per_death']:,.0f} moves per death"
    return note
