"""Run folders of each format, stopped in each stage, which every later release must still finish."""

import shutil
from pathlib import Path

import pytest

from blockenv.agents.checkpoint import load_checkpoint
from blockenv.training import resume
from blockenv.training.settings import gather_settings
from tests.training.runs import record, table

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.mark.parametrize(
    ("name", "rows"), [("run-1-ppo", 3), ("run-1-search", 7), ("run-2-search", 7), ("run-3-search", 7)]
)
def test_a_sample_run_resumes_and_finishes(name, rows, tmp_path):
    sample = SAMPLES / name
    out = shutil.copytree(sample, tmp_path / "run")
    agent = load_checkpoint(resume(out, jobs=1), "fit")
    assert list(agent.goals) == ["safe", "points"]
    assert (agent.training["steps"], agent.training["search_rounds"]) == (256, 3)
    assert agent.training["command"] == record(sample)["command"]
    assert [row["rounds"] for row in table(out)] == list("01234123")
    assert [row["loss"] for row in table(out)[:rows]] == [row["loss"] for row in table(sample)]
    assert gather_settings(out / "settings.toml") == gather_settings(sample / "settings.toml")
