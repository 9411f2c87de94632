from dataclasses import replace

import pytest

from benchmarks.borrowed import GAMES
from benchmarks.long_games import play
from benchmarks.splitting import split
from blockenv import Rules, load_rules
from blockenv.agents import HintAgent
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.agents.search.value import Costs
from tests.agents.positions import random_checkpoint

TIGHT = Rules.from_dict(
    {"size": 5, "pieces": [{"pictures": ["####", "###/.#.", "##/#.", "##/##"], "ways": "all"}]}
)


def test_the_chances_of_a_lost_tray_add_up_to_the_deaths():
    log = play(random_checkpoint(TIGHT), "safe", "quick", 24_000)
    deaths = log.died.sum()
    assert deaths > 100
    assert log.loss.sum() == pytest.approx(deaths, abs=3 * deaths**0.5)
    assert log.moves_per_death.low < log.moves / log.loss.sum() < log.moves_per_death.high


def test_rules_with_a_refill_are_refused_since_their_moves_would_be_miscounted():
    with pytest.raises(ValueError, match="does not deal trays of three"):
        play(shipped_checkpoint("tetro"), "safe", "quick", 120)


def test_splitting_finds_the_death_rate_and_the_points_of_plain_games(monkeypatch):
    monkeypatch.setattr("benchmarks.splitting.POPULATIONS", 3)
    checkpoint = shipped_checkpoint("blast")
    careless = replace(checkpoint, search=replace(checkpoint.search, costs=Costs(30, 0, 0)))
    log, means = play(careless, "safe", "quick", 21_000), split(HintAgent(careless, "quick"), 0.8, 4000)
    assert log.loss.sum() > 8
    assert means.moves_per_death.value == pytest.approx(log.moves_per_death.value, rel=0.3)
    assert means.points.mean() / 3 == pytest.approx(log.points.sum() / log.moves, rel=0.02)
    assert means.trays.sum(axis=1) == pytest.approx(1, abs=0.1)
    assert means.outcomes.sum() == pytest.approx(means.loss.sum() / (1 - 0.8), rel=0.02)


def test_the_borrowing_games_are_no_presets_and_cover_sizes_6_to_11():
    games = [load_rules(path) for path in GAMES]
    assert sorted((rules.size, rules.preset) for rules in games) == [(size, None) for size in range(6, 12)]
