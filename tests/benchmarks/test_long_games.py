import numpy as np
import pytest

from benchmarks.borrowed import GAMES
from benchmarks.long_games import SEATS, Log, play
from blockenv import Rules, load_rules
from blockenv.agents.checkpoint import shipped_checkpoint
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


def test_what_followed_a_board_is_discounted_and_stops_at_a_death():
    columns = ([0.0, 0.1, 0.5, 0.0, 0.2], [False, False, True, False, False], [0] * 5, [1.0, 2, 3, 4, 5])
    log = Log(*(np.tile(np.array(column)[:, None], SEATS) for column in columns))
    risks, outcomes = (each[::SEATS].tolist() for each in log.risks_and_outcomes(0.8))
    assert (risks, outcomes) == ([1, 2, 4, 5], pytest.approx([0.5, 0.5, 0.2, 0]))


def test_the_borrowing_games_are_no_presets_and_cover_sizes_6_to_11():
    games = [load_rules(path) for path in GAMES]
    assert sorted((rules.size, rules.preset) for rules in games) == [(size, None) for size in range(6, 12)]
