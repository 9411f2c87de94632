import json
from pathlib import Path

import pytest

from tests.command_line import SAMPLES, output, refusal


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


def test_saved_runs_with_one_label_are_pooled_and_an_unlabelled_report_can_be_given_one():
    for seed in 1, 2, 3:
        label = "dice=" * (seed < 3)
        output(f"benchmark --game fit --agent {label}random --boards 1-20 --seed {seed} --out lr={seed}.json")
    report = json.loads(output("compare lr=1.json lr=2.json dice=lr=3.json lr=1.json old.json --json"))
    assert [(each["first"], each["second"], each["runs"]) for each in report["comparisons"]] == [
        ("dice", "greedy", [3, 1])
    ]
    assert "holds several agents" in refusal("compare", f"x={SAMPLES / 'report-1.json'}")


def test_a_report_of_an_earlier_release_compares_with_a_new_one():
    output("benchmark --game puzzle --agent new=classic --boards 1-8 --out new.json")
    report = json.loads(output("compare new.json --json --out both.html", SAMPLES / "report-1.json"))
    assert [(each["second"], each["ties"]) for each in report["comparisons"]] == [
        ("classic", 8),
        ("greedy", 0),
    ]
