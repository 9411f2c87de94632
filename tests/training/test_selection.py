"""Which weights a run hands back, and what it says about them."""

import signal
from dataclasses import replace

import pytest

from blockenv import Game, load_rules
from blockenv.agents import hint
from blockenv.agents.checkpoint import load_checkpoint
from blockenv.agents.transfer import checkpoint_for, with_goals
from blockenv.cli.app import main
from tests.agents.positions import random_checkpoint
from tests.training.runs import record, resuming, run_command, tiny

NEAR_BLAST = """size = 8
line_bonus = 20
pieces = [
    { pictures = ["#", "##/##", "###/###/###"], weight = 8 },
    { pictures = ["##", "###", "####", "#####", "###/###"], weight = 4, ways = "all" },
    { pictures = ["##/#.", "###/#../#..", "###/.#.", ".##/##."], weight = 2, ways = "all" },
    { picture = "#./#./##", ways = "all" },
    { pictures = ["#./.#", "#../.#./..#"], weight = 4, ways = "all" },
]
"""
CHECKS = ["check_games=16", "search.game_moves=150"]


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "mine.toml").write_text(NEAR_BLAST)
    return tmp_path / "mine.toml"


def kept(out):
    return {goal: found["kept"] for goal, found in record(out)["comparison"].items()}


def advice(out, goal):
    agent = load_checkpoint(out / "agent.safetensors")
    return hint(Game(agent.rules, 10**9), out / "agent.safetensors", goal=goal)


def test_a_run_that_ends_worse_than_the_untrained_hint_hands_that_back_even_if_it_is_stopped(rules, tmp_path):
    out, start, untrained = tmp_path / "run", tmp_path / "poor.safetensors", checkpoint_for(rules)
    with_goals(untrained, random_checkpoint(load_rules(rules)).goals).save(start)
    arguments = tiny(out, "--from", start, game=None, rounds=0, search_rounds=1, settings=CHECKS)
    assert run_command(arguments, at=("progress.csv", 1), then=signal.SIGTERM)[0] == 143
    assert record(out)["comparison"] is None
    assert load_checkpoint(out / "agent.safetensors").digest == load_checkpoint(start).digest

    assert main(resuming(out)) == 0
    assert kept(out) == {"safe": "untrained", "points": "untrained"}
    assert load_checkpoint(out / "agent.safetensors").digest == untrained.digest
    assert all(advice(out, goal).untrained and advice(out, goal).risk is None for goal in ("safe", "points"))
    assert load_checkpoint(out / "latest.safetensors").borrowed_from is None


def test_a_run_that_spoils_its_start_hands_the_start_back_with_its_risks(rules, tmp_path):
    out, start, lent = tmp_path / "run", tmp_path / "good.safetensors", checkpoint_for(rules)
    own = {goal: replace(each, borrowed_from=None) for goal, each in lent.goals.items()}
    with_goals(lent, own).save(start)
    ruinous = [*CHECKS, "search.learning_rate=100", "search.following=1"]
    assert main(tiny(out, "--from", start, game=None, rounds=0, search_rounds=2, settings=ruinous)) == 0
    assert kept(out) == {"safe": "start", "points": "start"}
    assert load_checkpoint(out / "agent.safetensors").digest == lent.digest
    assert advice(out, "safe").risk > 0 and not advice(out, "points").untrained


def test_with_no_search_rounds_both_goals_remain_and_claim_no_risk(rules, tmp_path):
    assert main(tiny(tmp_path / "run", "--from", "general", game=rules, rounds=1, search_rounds=0)) == 0
    for goal in ("safe", "points"):
        assert advice(tmp_path / "run", goal).untrained and advice(tmp_path / "run", goal).risk is None


def test_a_run_from_nothing_keeps_its_own_weights_and_says_how_they_compare(rules, tmp_path, capsys):
    out = tmp_path / "run"
    assert main(tiny(out, game=rules, rounds=1, search_rounds=1, settings=CHECKS)) == 0
    agent, latest = (load_checkpoint(out / f"{name}.safetensors") for name in ("agent", "latest"))
    assert (agent.borrowed_from, agent.search.costs) == (None, latest.search.costs)
    lives = record(out)["comparison"]["safe"]["moves_per_death"]
    assert lives["untrained"] > 3 * lives["trained"]
    figures = f"this run's networks {lives['trained']:,}, the untrained hint {lives['untrained']:,}."
    assert f"safe: kept this run's networks. Estimated moves per death: {figures}" in capsys.readouterr().err
