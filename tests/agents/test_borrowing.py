"""Rules with no checkpoint of their own."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from blockenv import Game, Rules, load_rules
from blockenv.agents import can_place_whole, hint, load
from blockenv.agents.checkpoint import Checkpoint, general_checkpoint, shipped_checkpoint
from blockenv.agents.search.planner import as_records
from blockenv.agents.transfer import checkpoint_for, transfer
from blockenv.evaluation import measure_survival
from tests.agents.positions import network_inputs, random_positions, run_network
from tests.odd_rules import ODD_RULES

GAMES = Path(__file__).parents[2] / "benchmarks" / "games"
FOURS = Rules.from_dict(
    {"size": 7, "pieces": [{"pictures": ["####", "##/##", "###/.#.", "#./#./##", ".##/##."], "ways": "all"}]}
)


@pytest.mark.parametrize("goal", ["safe", "points"])
@pytest.mark.parametrize("rules", ODD_RULES.values(), ids=ODD_RULES)
def test_any_rules_get_a_hint_that_places_what_can_be_placed_and_claims_no_risk(rules, goal):
    for advice in hint(random_positions(rules, 20), goal=goal):
        assert advice.untrained and advice.whole == can_place_whole(advice.position)
        assert {advice.risk, *(each.risk for each in advice.alternatives)} == {None if advice.whole else 1}


def test_a_borrowed_hint_far_outlives_classic():
    classic, borrowed = (
        measure_survival(name, FOURS, 9000, jobs=1).moves_per_death for name in ("classic", "hint")
    )
    assert borrowed.value > 20 * classic.value


def test_only_a_close_relative_of_a_preset_gets_its_risk_networks():
    data = load_rules("blast").to_dict()
    with_a_cross = Rules.from_dict(data | {"pieces": [*data["pieces"], {"picture": ".#./###/.#."}]})
    with_no_single = Rules.from_dict(data | {"pieces": data["pieces"][1:]})
    assert checkpoint_for(with_a_cross).borrowed_from == "blast" and checkpoint_for(with_a_cross).search
    assert checkpoint_for(with_no_single).borrowed_from == "general"
    for rules in (with_a_cross, with_no_single):
        assert measure_survival("hint", rules, 3000, jobs=1).deaths <= 4


def test_borrowed_networks_score_more_for_the_goal_points():
    rules = replace(FOURS, size=9, highest_streak=4)
    safe, points = (measure_survival(name, rules, 1500, jobs=1) for name in ("hint", "points"))
    assert points.points_per_move > 1.05 * safe.points_per_move


@pytest.mark.parametrize(
    "rules",
    [load_rules(GAMES / "eleven.toml"), replace(load_rules("boxes"), clears=("boxes",))],
    ids=["large pieces", "only boxes clear"],
)
def test_in_a_dangerous_game_the_goal_points_lasts_about_as_long_as_safe(rules):
    moves = 3000 if rules.box else 18_000
    safe, points = (measure_survival(name, rules, moves, jobs=1).deaths for name in ("hint", "points"))
    assert safe > 20 and points < 1.3 * safe


def test_a_borrowed_checkpoint_stays_borrowed_in_its_file_and_refuses_to_give_risks():
    again = Checkpoint.from_bytes(checkpoint_for(FOURS).to_bytes())
    assert (again.borrowed_from, again.digest) == ("general", checkpoint_for(FOURS).digest)
    with pytest.raises(ValueError, match="no search stage for these rules"):
        load("hint", FOURS).risk_after(Game(FOURS, 1).position, 0)


@pytest.mark.parametrize("goal", ["safe", "points"])
def test_the_scale_of_the_points_does_not_change_the_moves(goal):
    plain, inflated = (replace(FOURS, line_bonus=bonus) for bonus in (16, 512))
    agents = [load("points" if goal == "points" else "hint", rules) for rules in (plain, inflated)]
    pairs = list(zip(random_positions(plain, 50), random_positions(inflated, 50), strict=True))
    assert sum(agents[0].act(one) == agents[1].act(other) for one, other in pairs) >= 45


def test_carrying_keeps_the_weights_of_a_shape_that_the_new_bag_names_by_another_turn():
    fit, start = load_rules("fit"), shipped_checkpoint("fit")
    reordered = replace(fit, pieces=fit.pieces[::-1], weights=fit.weights[::-1])
    states = as_records(random_positions(fit, 30))[0]
    before, after = (
        run_network(each.search.risk, network_inputs(each.rules, each.search.risk, states))[:, 0]
        for each in (start, transfer(start, reordered))
    )
    assert transfer(start, reordered).search.risk.features != start.search.risk.features
    assert np.corrcoef(before, after)[0, 1] > 0.98


@pytest.mark.parametrize("pictures", [["####/####", "##/#.", "#"], ["###"]])
def test_the_general_networks_read_a_bags_largest_shapes_whatever_they_are(pictures):
    rules = Rules.from_dict({"size": 9, "pieces": [{"pictures": pictures, "ways": "turns"}]})
    general, carried = general_checkpoint().search.risk, transfer(general_checkpoint(), rules).search.risk
    assert {name.partition(" ")[2] for name in carried.features} == {"", *pictures[:3]}
    assert carried.layers is general.layers
    assert hint(Game(rules, 1)).whole


@pytest.mark.parametrize("error", [-3, 3])
def test_calibration_undoes_a_constant_error_in_the_lent_risk(error, monkeypatch):
    rules, general = load_rules(GAMES / "eleven.toml"), general_checkpoint()
    *layers, (weight, bias) = general.search.risk.layers
    risk = replace(general.search.risk, layers=(*layers, (weight, bias + np.float32([error, 0]))))
    right = checkpoint_for(rules).search
    wrong = replace(general, search=replace(general.search, risk=risk))
    monkeypatch.setattr("blockenv.agents.transfer.general_checkpoint", lambda: wrong)
    mended = checkpoint_for(replace(rules, name=f"off-by-{error}")).search
    assert mended.thresholds == pytest.approx(right.thresholds, abs=1)
