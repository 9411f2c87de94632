"""People share board numbers, and shipped weights are trained on these bags, so no value here may change."""

from collections import Counter

import pytest

from blockenv import Game, Position, load_rules
from blockenv.agents.baselines import Classic
from blockenv.rules import PRESETS

FINGERPRINTS = {
    "fit": "a57adc617d3cf4f1",
    "puzzle": "229802f0c48a4a8a",
    "blast": "e7d19c7eee654031",
    "boxes": "546676f59284f524",
    "combo": "51f16c1ad4fa02c7",
    "tenten": "1c5750bd63636f68",
    "wood": "095983e85706847e",
    "tetro": "0e3078da365200da",
}
TRAYS_OF_BOARD_482137 = {
    "fit": ["#/#/#/# #./#./## .##/##.", "#./#./## #/# #../###", "###/###/### #/#/# ####"],
    "puzzle": ["##### ..#/###/..# #../.#./..#", "..#/###/..# #/# #../###/#..", ".#/## #### #/#/#/#"],
    "blast": ["##### ###/.#. #../.#./..#", "###/.#. ## #./##/.#", "###/### #### #/#/#/#"],
    "combo": ["##### ###/.#. #../.#./..#", "###/.#. ## #./##/.#", "###/### #### #/#/#/#"],
    "boxes": ["#./## ..#/###/..# ###/#.#", "..#/###/..# #/#/# #./.#", "#../### ##/## ##/.#"],
    "tenten": ["#/#/# ##/#. ###/..#/..#", "##/#. ## .#/##", "#/#/#/#/# ### ###"],
    "tetro": [".#./### ..#/### ##/#./#.", "#./#./## ..#/### ##./.##", "..#/### ..#/### .#/.#/##"],
    "wood": ["###/#../#.. .#./.#./### ##/#./##", ".#./.#./### #/#/# #../.#./..#", "##/#./#. ##/#. ##/.#"],
}


@pytest.mark.parametrize("name", PRESETS)
def test_a_presets_rules_and_deals_never_change(name):
    game, trays = Game(name, 482137), []
    for _ in range(3):
        trays.append(" ".join(map(str, game.tray)))
        for _ in range(3):
            game.play(Classic(name).act(game.position))
    assert trays == TRAYS_OF_BOARD_482137[name]
    assert (game.rules.fingerprint, game.rules.preset) == (FINGERPRINTS[name], name)


@pytest.mark.parametrize(
    ("name", "size", "pieces", "weight"),
    [("blast", 8, 41, 120), ("boxes", 9, 47, 47), ("tenten", 10, 19, 42)],
)
def test_the_other_presets_have_their_bags_and_no_streak_bonus_or_re_deal(name, size, pieces, weight):
    rules = load_rules(name)
    assert (rules.size, len(rules.pieces), sum(rules.weights)) == (size, pieces, weight)
    assert (rules.highest_streak, rules.all_clear_bonus, rules.redeals) == (1, 0, 0)


@pytest.mark.parametrize(("streak", "one_line", "two_lines"), [(0, 18, 46), (1, 28, 56), (7, 88, 116)])
def test_wood_pays_18_for_a_line_28_for_each_further_one_and_10_for_each_earlier_step(
    streak, one_line, two_lines
):
    for rows, pay in ((["........."] * 8, one_line), (["........#"] * 8, two_lines)):
        position = Position("wood", [*rows, "########."], ["#", None, None], streak=streak)
        assert position.after((0, 8, 8))[1].points == 1 + pay


def test_blasts_fifteen_shapes_are_equally_likely():
    rules, weight_by_shape = load_rules("blast"), Counter()
    for piece, weight in zip(rules.pieces, rules.weights, strict=True):
        ways = load_rules({"size": 8, "pieces": [{"picture": piece.picture, "ways": "all"}]}).pieces
        weight_by_shape[frozenset(ways)] += weight
    assert list(weight_by_shape.values()) == [8] * 15
