import pytest

from blockenv import load_rules
from blockenv.evaluation.par import measure_par
from blockenv.rules import PRESETS


@pytest.mark.parametrize("game", PRESETS)
def test_each_presets_par_is_classics_median_to_the_nearest_hundred(game):
    assert measure_par(game).par == load_rules(game).par


def test_a_game_too_short_for_hundreds_gets_its_median():
    assert measure_par({"size": 5, "pieces": ["###/###/###"]}) == (9, 9)
