"""Starting a run and resuming one."""

import contextlib
import os
import shlex
import signal
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

import numpy as np

from blockenv.agents.checkpoint import Checkpoint, general_checkpoint
from blockenv.agents.transfer import transfer
from blockenv.rules import RulesSource, load_rules
from blockenv.training import provenance
from blockenv.training.executors import open_executor
from blockenv.training.folder import AGENT, RunFolder
from blockenv.training.loop import RunLoop, Trainer
from blockenv.training.requirements import check_device
from blockenv.training.settings import TrainingSettings
from blockenv.training.starting_point import find_checkpoint
from blockenv.training.state import RunState
from blockenv.training.stopping import TrainingStopped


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
    """Train an agent through every stage, and give the path of its checkpoint.

    Args:
        game: the rules to train for. With `start`, None stands for that checkpoint's.
        out: a new or empty folder for the run.
        start: a checkpoint to fine-tune, or a game's name for the one that ships for it. Its rules may
            differ from `game` in any way.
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
        state.origin = state.best = state.latest = transfer(parent, rules)
        state.parent = parent.training
    elif settings.steps == 0:
        raise ValueError("the search stage needs a PPO agent; give steps above 0, or a checkpoint --from")

    folder = RunFolder(out)
    folder.check_unused()
    check_device(device)
    with open_executor(jobs, cluster) as executor, folder:
        folder.check_unused()  # Another run may have come and gone before we held the lock.
        return _run(state, folder, device, executor)


def resume(
    run: str | os.PathLike[str], *, device: str = "cpu", jobs: int | None = None, cluster: str | None = None
) -> Path:
    """Go on with the run in a folder from its last good save. The rest is as in `train`."""
    folder = RunFolder(run)
    if not folder.holds_run():
        raise ValueError(f"{folder.path} holds no saved run; start one with --game GAME --out {folder.path}")
    check_device(device)
    with folder, open_executor(jobs, cluster) as executor:
        return _run(folder.load(), folder, device, executor)


def _seed_after(parent: Checkpoint | None, seed: int) -> int:
    """Return a seed that differs from those of the runs that made `parent`, so that no game is played again.

    A run may hand on its starting weights unchanged, so the number of earlier runs is mixed in too.
    """
    if parent is None:
        return seed
    earlier_runs, record = 0, parent.training
    while isinstance(record, dict) and record:
        earlier_runs, record = earlier_runs + 1, record.get("parent")
    return int(np.random.default_rng([seed, int(parent.digest, 16), earlier_runs]).integers(2**63))


def _run(state: RunState, folder: RunFolder, device: str, executor: Executor) -> Path:
    def make_trainer(stage: str) -> Trainer:
        import torch

        from blockenv.training.ppo import PPOTrainer

        # The networks are too small to gain from more threads, whose number would also change the weights.
        cleanup.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        settings = replace(state.settings, seed=state.seed)
        if stage == "ppo":
            return PPOTrainer(state.origin or state.rules, settings, device)
        from blockenv.training.value.trainer import SearchTrainer

        assert state.origin is not None
        return SearchTrainer(state.origin, settings.search, settings.seed, device, executor)

    if not state.finished:
        state.commands.append(provenance.command())
        state.versions = provenance.versions()
    go_on = f"go on with: blockenv train --resume {shlex.quote(str(folder.path))}"
    try:
        with contextlib.ExitStack() as cleanup:
            number = RunLoop(state, folder, make_trainer).run()
    except FloatingPointError as error:
        raise TrainingStopped(
            f"error: {error}, so training stopped. The last good weights are in {folder.path / AGENT}.\n"
            "Start a new run --from them, with a lower learning rate."
        ) from error
    except OSError as error:
        if not folder.holds_run():
            raise
        cause = f"cannot write {error.filename}: {error.strerror}" if error.filename else error
        raise TrainingStopped(
            f"error: {cause}\nThe last good save is kept. Put that right, then {go_on}"
        ) from error
    if number is not None:
        raise TrainingStopped(f"Saved, and stopped by {signal.Signals(number).name}; {go_on}", 128 + number)
    return folder.path / AGENT
