"""Runs in real processes, which are signalled, killed, starved of disk and made to diverge."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from blockenv.agents.checkpoint import load_checkpoint
from blockenv.cli.app import main
from tests.training.runs import (
    PATIENCE,
    ROUND,
    Command,
    contents,
    record,
    resuming,
    run_command,
    table,
    tiny,
    weights,
)

STATE = "resume.safetensors"


def assert_same_run(out, undisturbed):
    """Equal weights mean that the steps, the schedule, the optimizer and the games all went on."""

    def learning(folder):
        return [
            {key: row[key] for key in row if not key.endswith(("minutes", "mb"))} for row in table(folder)
        ]

    assert record(out)["finished"]
    assert weights(out) == weights(undisturbed)
    assert learning(out) == learning(undisturbed)
    assert {each.name for each in out.iterdir()} == {each.name for each in undisturbed.iterdir()}
    events = EventAccumulator(str(out / "tensorboard")).Reload()
    assert [each.step for each in events.Scalars("ppo/loss")] == [ROUND * n for n in range(1, 7)]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_saves_the_rounds_since_the_last_save_and_stops(number, tmp_path):
    arguments = tiny(tmp_path, rounds=10**6, settings=["save_seconds=86400"])
    with Command(arguments) as command:
        command.wait_for(" 0 steps")
        time.sleep(0.5)
        command.send(number)
        status, errors = command.finish()
    assert status == 128 + number
    assert errors.endswith(f"by {number.name}; go on with: blockenv train --resume {tmp_path}\n")
    assert not record(tmp_path)["finished"]
    assert [int(row["steps"]) for row in table(tmp_path)] == [0, record(tmp_path)["steps"]]
    assert load_checkpoint(tmp_path / "latest.safetensors").training["steps"] >= ROUND
    assert (tmp_path / "curve.png").is_file()


def test_a_run_that_a_signal_stopped_in_the_middle_of_a_save_resumes_to_the_same_weights(
    tmp_path, undisturbed
):
    assert run_command(tiny(tmp_path), at=(STATE, 4), then=signal.SIGTERM)[0] == 143
    assert record(tmp_path)["steps"] == 2 * ROUND
    assert main(resuming(tmp_path)) == 0
    assert_same_run(tmp_path, undisturbed)
    assert record(tmp_path)["command"].startswith(f"blockenv train --out {tmp_path.name} ")
    assert len(record(tmp_path)["resumed_by"]) == 1


def test_a_later_second_signal_stops_at_once_but_an_echo_of_the_first_does_not(tmp_path):
    with Command(tiny(tmp_path), at=(STATE, 1), then="hang") as command:
        command.wait_for("hanging")
        command.send(signal.SIGINT)
        time.sleep(0.05)
        command.send(signal.SIGINT)
        time.sleep(1.5)
        command.send(signal.SIGTERM)
        assert command.finish() == (-signal.SIGTERM, "")


def test_a_run_killed_before_each_file_of_a_save_resumes_to_the_same_weights(tmp_path, undisturbed):
    def kill(arguments, *at):
        assert run_command(arguments, at, signal.SIGKILL)[0] == -signal.SIGKILL

    kill(tiny(tmp_path), STATE, 1)  # Nothing is saved yet, so the first command still works.
    kill(tiny(tmp_path), "run.json", 1)
    kill(resuming(tmp_path), "progress.csv", 1)
    for name in (
        STATE,
        "agent.safetensors",
        "latest.safetensors",
        "run.json",
        "settings.toml",
        "progress.csv",
    ):
        kill(resuming(tmp_path), name, 2)
        assert len(weights(tmp_path)) == 2, "both checkpoints still open"
    kill(resuming(tmp_path), "curve.png", 1)
    assert main(resuming(tmp_path)) == 0
    assert_same_run(tmp_path, undisturbed)


def test_a_full_disk_stops_the_run_and_loses_only_the_save_that_failed(tmp_path, undisturbed):
    status, errors = run_command(tiny(tmp_path), at=("progress.csv", 3), then="full disk")
    assert status == 1
    assert "Traceback" not in errors
    assert errors.endswith(f"is kept. Put that right, then go on with: blockenv train --resume {tmp_path}\n")
    assert f"error: cannot write {tmp_path}" in errors
    assert record(tmp_path)["steps"] == 2 * ROUND

    status, errors = run_command(resuming(tmp_path), at=(STATE, 1), then="full disk")
    assert status == 1
    assert f"error: cannot write {tmp_path / 'agent.safetensors'}: File too large" in errors
    assert main(resuming(tmp_path)) == 0
    assert_same_run(tmp_path, undisturbed)


def test_files_that_windows_will_not_replace_while_they_are_open_do_not_end_the_run(
    tmp_path, undisturbed, monkeypatch, capsys
):
    def replace(source, target):
        if target.suffix in (".csv", ".png", ".json", ".toml") and target.exists():
            raise PermissionError(13, "Access is denied")
        os.replace(source, target)  # noqa: PTH105

    with monkeypatch.context() as windows:
        windows.setattr(Path, "replace", replace)
        assert main(tiny(tmp_path)) == 0
    assert capsys.readouterr().err.count("progress.csv is open elsewhere") == 1 and len(table(tmp_path)) == 1
    assert main(resuming(tmp_path)) == 0
    assert_same_run(tmp_path, undisturbed)


def test_the_search_stage_goes_on_after_a_kill_with_its_rounds_and_optimizer(tmp_path, undisturbed):
    arguments = tiny(tmp_path, "--from", undisturbed / "agent.safetensors", rounds=0, search_rounds=4)
    assert run_command(arguments, at=(STATE, 5), then=signal.SIGKILL)[0] == -signal.SIGKILL
    before, saved = table(tmp_path), weights(tmp_path)
    assert [row["rounds"] for row in before] == ["1", "2"]
    gradient_steps = load_file(tmp_path / STATE)["trainer.safe.adam.0.step"]
    assert run_command(resuming(tmp_path), at=(STATE, 3), then=signal.SIGKILL)[0] == -signal.SIGKILL
    assert load_file(tmp_path / STATE)["trainer.safe.adam.0.step"] == gradient_steps * 3 / 2 > 0
    assert main(resuming(tmp_path)) == 0
    assert [row["rounds"] for row in table(tmp_path)] == ["1", "2", "3", "4"]
    assert [row["risk_loss"] for row in table(tmp_path)[:2]] == [row["risk_loss"] for row in before]
    assert weights(tmp_path) != saved
    assert load_checkpoint(tmp_path / "agent.safetensors").training["search_rounds"] == 4


def test_two_runs_cannot_share_a_folder(tmp_path, refused):
    with Command(tiny(tmp_path), at=(STATE, 1), then="hang") as first:
        first.wait_for("hanging")
        assert "another run is using" in refused(tiny(tmp_path))
    with Command(tiny(tmp_path), at=(STATE, 2), then="hang") as first:
        first.wait_for("hanging")
        before = contents(tmp_path)
        assert "another run is using" in refused(resuming(tmp_path))
        assert "holds a run" in refused(tiny(tmp_path))
        assert contents(tmp_path) == before


@pytest.mark.parametrize("stage", ["ppo", "search"])
def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_good_weights(
    stage, tmp_path, undisturbed
):
    start = undisturbed / "agent.safetensors"
    budgets = {"rounds": 6} if stage == "ppo" else {"rounds": 0, "search_rounds": 6}
    rates = ["learning_rate=1e29", "search.learning_rate=1e29"]
    status, errors = run_command(tiny(tmp_path, "--from", start, **budgets, settings=rates))
    assert status == 1
    assert "no longer finite" in errors
    assert "Traceback" not in errors
    assert not record(tmp_path)["finished"]
    kept = load_checkpoint(tmp_path / "latest.safetensors")
    assert kept.digest == load_checkpoint(start).digest
    assert all(np.isfinite(weight).all() for weight, _ in kept.actor.layers)


def test_a_fresh_interpreter_with_other_threads_gives_the_same_weights(tmp_path, undisturbed):
    command = [sys.executable, "-m", "blockenv.cli", *tiny(tmp_path)]
    environment = os.environ | {"OMP_NUM_THREADS": "2", "PYTHONHASHSEED": "7"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout) == (0, f"{tmp_path / 'agent.safetensors'}\n")
    assert_same_run(tmp_path, undisturbed)
