import json
from pathlib import Path

import pytest

from tests.command_line import output, refusal


@pytest.fixture(autouse=True)
def old_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output("benchmark --game fit --agent greedy --boards 1-20 --jobs 1 --out old.json")


def test_it_says_whether_saved_agents_differ_and_joins_their_reports():
    output("benchmark --game fit --agent classic --boards 1-20 --jobs 1 --out new.json")
    assert "classic is better than greedy" in output("compare new.json old.json --out both.json")
    (comparison,) = json.loads(output("compare both.json --json"))["comparisons"]
    assert comparison["differ"] and comparison["difference"]["low"] > 0


def test_two_runs_of_one_name_are_told_apart_by_their_files():
    Path("new.json").write_bytes(Path("old.json").read_bytes())
    assert "greedy in new.json and greedy in old.json do not differ" in output("compare new.json old.json")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--game puzzle --boards 1-20", "the rules differ"),
        ("--game fit --boards 2-21", "the boards differ (boards 1-20 and boards 2-21)"),
        ("--game fit --boards 1-20 --max-moves 50", "the caps differ (1000 and 50)"),
    ],
)
def test_reports_of_different_tasks_are_refused(flags, cause):
    output("benchmark --agent random --jobs 1 --out new.json", flags)
    assert f"cannot compare old.json with new.json: {cause}" in refusal("compare old.json new.json")


def test_reports_with_different_pars_are_refused():
    Path("new.json").write_text(Path("old.json").read_text().replace('"par": 1000', '"par": 5000'))
    assert "the pars differ (1000 and 5000)" in refusal("compare old.json new.json")


def test_one_agent_or_a_missing_file_is_refused():
    assert "only one agent" in refusal("compare old.json")
    assert "absent.json: No such file" in refusal("compare old.json absent.json")
