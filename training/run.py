"""Starting a run or resuming one, and taking it through its stages."""

import contextlib
import math
import os
import platform
import re
import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import asdict, replace
from importlib import metadata
from pathlib import Path, PurePath
from typing import Any, Protocol, TypeVar

import numpy as np
import psutil
import torch
from numpy.typing import NDArray

from blockenv import __version__
from blockenv.agents.checkpoint import Checkpoint, general_checkpoint
from blockenv.agents.transfer import find_checkpoint, transfer
from blockenv.parallel import check_jobs, connect, core_count, describe_exception
from blockenv.progress import StopRequest, progress_bar
from blockenv.rules import RulesSource, load_rules
from blockenv.training.networks import one_torch_thread
from blockenv.training.ppo import PPOTrainer
from blockenv.training.selection import (
    check_policy,
    choose_goals,
    describe_comparison,
    with_policy_of,
    with_proven_goals,
)
from blockenv.training.settings import TrainingSettings
from blockenv.training.storage import AGENT, LATEST, STAGES, Row, RunFolder, RunState
from blockenv.training.value.trainer import SearchTrainer

T = TypeVar("T")

_LIBRARIES = ("gymnasium", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch")
_MINUTES_BETWEEN_PICTURES = 1.0
_TRAINING_PER_CHECKING = 3
"""A good agent's games are long. Under a budget in time, this ratio keeps its checks from using that up."""


class TrainingStopped(Exception):
    """A run ended early: by a signal, a failed save or cluster, or a loss that was not finite.

    Its folder holds the last good save. The message says what happened and how to go on.
    """

    def __init__(self, message: str, exit_status: int = 1) -> None:
        super().__init__(message)
        self.exit_status = exit_status


def train(
    game: RulesSource | None,
    out: str | os.PathLike[str],
    settings: TrainingSettings | None = None,
    *,
    start: str | os.PathLike[str] | None = None,
    device: str = "cpu",
    jobs: int | None = None,
    cluster: str | None = None,
) -> Path:
    """Train an agent through every stage, and return the path of its checkpoint.

    Args:
        game: the rules to train for. With `start`, None stands for that checkpoint's.
        out: a new or empty folder for the run.
        start: a checkpoint to fine-tune, or a game's name for the one that ships for it. Its rules may
            differ from `game` in any way. Each goal then keeps the best of the new networks, the start's
            and those that the rules already had.
        device: where the networks learn: "cpu", "cuda" or "cuda:N".
        jobs: the threads that play the search stage's games; by default one for each core.
        cluster: the address of a Dask scheduler, whose workers then play them.

    Raises:
        ValueError: for bad input, before anything is written.
        TrainingStopped: if the run ends before its budget does.
    """
    settings = (settings or TrainingSettings()).with_budgets_stated()
    parent = None if start is None else find_checkpoint(start)
    if game is not None:
        rules = load_rules(game)
    elif parent is general_checkpoint():
        raise ValueError("the general networks have no game of their own; name one with --game")
    elif parent:
        rules = parent.rules
    else:
        raise ValueError("name a game, or a checkpoint to start from")
    state = RunState(rules=rules, settings=settings, seed=_seed_after(parent, settings.seed))
    if parent:
        state.origin = state.latest = transfer(parent, rules)
        state.best, state.parent = with_proven_goals(state.origin, state.origin), parent.training
    elif settings.steps == 0:
        raise ValueError("the search stage needs a PPO agent; give steps above 0, or a checkpoint --from")

    folder = RunFolder(out)
    folder.check_unused()
    _check_device(device)
    with _open_executor(jobs, cluster) as executor, folder:
        folder.check_unused()  # Another run may have come and gone before we held the lock.
        return _Run(state, folder, device, executor).finish()


def resume(
    run: str | os.PathLike[str], *, device: str = "cpu", jobs: int | None = None, cluster: str | None = None
) -> Path:
    """Go on with the run in a folder from its last good save. The rest is as in `train`."""
    folder = RunFolder(run)
    if not folder.holds_run():
        raise ValueError(f"{folder.path} holds no saved run; start one with --game GAME --out {folder.path}")
    _check_device(device)
    with folder, _open_executor(jobs, cluster) as executor:
        return _Run(folder.load(), folder, device, executor).finish()


def _seed_after(parent: Checkpoint | None, seed: int) -> int:
    """Return a seed that differs from those of the runs that made `parent`, so that no game is played again.

    A run may hand on its starting weights unchanged, so the number of earlier runs is mixed in too.
    """
    if parent is None:
        return seed
    earlier_runs = 0
    record: object = parent.training
    while isinstance(record, dict) and record:
        earlier_runs, record = earlier_runs + 1, record.get("parent")
    return int(np.random.default_rng([seed, int(parent.digest, 16), earlier_runs]).integers(2**63))


def _check_device(device: str) -> None:
    """Raise unless torch can use this device. SB3 would fall back to the CPU without a word."""
    if device == "cpu":
        return
    if not (named := re.fullmatch(r"cuda(?::(\d+))?", device)):
        raise ValueError(f"unknown device {device!r}; choose cpu, cuda or cuda:N")
    count = torch.cuda.device_count()
    if int(named[1] or 0) >= count:
        if torch.version.cuda is None:
            cause = f"this torch ({torch.__version__}) was built without CUDA"
        else:
            cause = f"torch finds {count or 'no'} CUDA device{'s' * (count > 1)}"
        raise ValueError(f"there is no GPU for device {device}: {cause}; use --device cpu")


@contextlib.contextmanager
def _open_executor(jobs: int | None, cluster: str | None) -> Iterator[Executor]:
    """Yield the workers of the scheduler at `cluster` if there is one, and otherwise `jobs` threads."""
    check_jobs(jobs)
    if cluster is None:
        with ThreadPoolExecutor(jobs or core_count()) as threads:
            yield threads
    else:
        with connect(cluster) as workers:
            yield _Cluster(workers, cluster)


class _Cluster(Executor):
    """Dask has many exceptions for a lost scheduler or a broken worker. `map` turns them into one."""

    def __init__(self, workers: Executor, address: str) -> None:
        self._workers, self._address = workers, address

    def map(self, fn: Callable[..., T], *iterables: Iterable[Any], **options: Any) -> Iterator[T]:
        try:
            yield from self._workers.map(fn, *iterables, **options)
        except Exception as error:
            cause = describe_exception(error)
            raise ConnectionError(f"the cluster at {self._address} failed: {cause}") from error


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


class _Run:
    """Takes a run through its stages round by round, in a folder whose lock is held."""

    def __init__(self, state: RunState, folder: RunFolder, device: str, executor: Executor) -> None:
        self._state, self._folder, self._device, self._executor = state, folder, device, executor
        self._zero = time.monotonic() - 60 * state.minutes
        self._cpu_zero = time.process_time() - 60 * state.cpu_minutes
        self._saved_at = self._drawn_at = self._no_check_before = state.minutes

    def finish(self) -> Path:
        """Use up the budgets and return the checkpoint's path, or raise `TrainingStopped`."""
        state, folder = self._state, self._folder
        if not state.finished:
            state.commands.append(_command())
            state.versions = library_versions()
        go_on = f"go on with: blockenv train --resume {shlex.quote(str(folder.path))}"
        try:
            with StopRequest() as stop, one_torch_thread():
                self._run_stages(stop)
        except FloatingPointError as error:
            raise TrainingStopped(
                f"error: {error}, so training stopped. The last good weights are in {folder.path / LATEST}.\n"
                "Start a new run --from them, with a lower learning rate."
            ) from error
        except OSError as error:
            if not folder.holds_run():
                raise
            cause = f"cannot write {error.filename}: {error.strerror}" if error.filename else error
            raise TrainingStopped(
                f"error: {cause}\nThe last good save is kept. Put that right, then {go_on}"
            ) from error
        if stop.signal and not state.finished:
            name = signal.Signals(stop.signal).name
            raise TrainingStopped(f"Saved, and stopped by {name}; {go_on}", 128 + stop.signal)
        return folder.path / AGENT

    def _run_stages(self, stop: StopRequest) -> None:
        state = self._state
        self._folder.save(state, self._record())
        while not state.finished and stop.signal is None:
            stage = STAGES[state.stages_done]
            if self._budget(stage)[0] and not self._run_stage(stage, stop):
                break
            if stage == "ppo":
                assert state.best
                state.origin = with_policy_of(state.best, state.origin or state.best)
            elif not self._compare(stop):
                break
            state.stages_done, state.trainer = state.stages_done + 1, {}
            self._folder.save(state, self._record())
        self._folder.draw(state)

    def _compare(self, stop: StopRequest) -> bool:
        """Choose the run's result, and say why. Return False if a signal came first."""
        state = self._state
        assert state.origin and state.latest
        trained = state.latest if state.rounds["search"] else state.origin
        start = None if state.parent is None else state.origin
        chosen = choose_goals(trained, start, state.settings, self._executor, stop)
        if chosen:
            best, state.comparison = chosen
            self._note_time()
            state.best = replace(best, training=self._record())
            print(describe_comparison(state.comparison), file=sys.stderr)
        return bool(chosen)

    def _make_trainer(self, stage: str) -> Trainer:
        state, settings = self._state, replace(self._state.settings, seed=self._state.seed)
        if stage == "ppo":
            return PPOTrainer(state.origin or state.rules, settings, self._device)
        assert state.origin
        return SearchTrainer(state.origin, settings.search, settings.seed, self._device, self._executor)

    def _run_stage(self, stage: str, stop: StopRequest) -> bool:
        """Train, and return whether the stage has used its budget."""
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
        result = check_policy(weights, self._state.settings.check_games)
        self._no_check_before = self._minutes() + _TRAINING_PER_CHECKING * (self._minutes() - began)
        return result

    def _save(self, stage: str, trainer: Trainer, metrics: dict[str, float], check: bool) -> str:
        """Add a row to the progress table and save everything. Return a note on the stage so far."""
        state, weights = self._state, trainer.checkpoint()
        state.rounds[stage], state.trainer = trainer.rounds, trainer.state()
        result = self._check(weights) if check else {}
        best_so_far = state.best_check["moves_per_death"] if state.best_check else 0
        improved = check and result["moves_per_death"] >= best_so_far
        if improved:
            state.best_check = {"steps": state.steps, **result}

        self._note_time()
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
        if state.parent is not None and state.origin:
            best = with_proven_goals(best, state.origin)
        state.best = replace(best, training=self._record())
        self._folder.save(state, self._record())
        if state.minutes - self._drawn_at >= _MINUTES_BETWEEN_PICTURES:
            self._drawn_at = state.minutes
            self._folder.draw(state)
        return _note([each for each in state.history if each["stage"] == stage])

    def _note_time(self) -> None:
        self._state.minutes = self._saved_at = self._minutes()
        self._state.cpu_minutes = (time.process_time() - self._cpu_zero) / 60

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
            "comparison": state.comparison,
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


def library_versions() -> dict[str, str]:
    """Return the versions of everything that can change what is trained."""
    ours = {"blockenv": __version__, "python": platform.python_version()}
    return ours | {name: metadata.version(name) for name in _LIBRARIES}


def _command() -> str:
    """Return this process's command, with absolute paths cut to their last part, as checkpoints get shared.

    Of someone's own script it gives the name alone, since we cannot know what its arguments hold.
    """
    program = PurePath(sys.argv[0])
    if program.stem == "blockenv" or program.parts[-2:] == ("cli", "__main__.py"):
        return shlex.join(["blockenv", *map(_without_folders, sys.argv[1:])])
    return shlex.join(["python", program.name])


def _without_folders(argument: str) -> str:
    flag, equals, value = argument.partition("=") if argument.startswith("--") else ("", "", argument)
    return flag + equals + (PurePath(value).name if PurePath(value).is_absolute() else value)
