import dataclasses

import pytest

from blockenv import Game
from blockenv.agents import load
from blockenv.evaluation import read_record, review
from tests.command_line import SAMPLES
from tests.evaluation.sample_agents import counting_checkpoint, endings, first_legal, played_out, risk_of
from tests.odd_rules import ODD_RULES


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    path = tmp_path_factory.mktemp("judge") / "counting.safetensors"
    counting_checkpoint().save(path)
    return path


def least_risk(position):
    return min(map(risk_of, endings(position)), default=1)


def test_it_lists_the_moves_that_brute_force_finds_raised_the_risk_most(judge):
    game = played_out(first_legal, "fit", 3)
    again, rises = Game("fit", 3), {}
    for number, action in enumerate(game.actions, 1):
        if number % 3 != 1:  # Three pieces are too many for brute force in Python.
            rises[number] = least_risk(again.position), least_risk(again.position.after(action)[0])
        again.play(action)
    expected = {number: pair for number, pair in rises.items() if pair[1] > pair[0]}

    mistakes = review(game, judge, effort="deep", top=100).mistakes
    listed = {each.number: (each.better.risk, each.risk) for each in mistakes if each.number in rises}
    assert len(expected) >= 2 and listed.keys() == expected.keys()
    assert all(listed[number] == pytest.approx(expected[number], rel=0.01) for number in expected)
    assert [each.rise for each in mistakes] == sorted((each.rise for each in mistakes), reverse=True)
    assert review(game, judge, effort="deep", top=2).mistakes == mistakes[:2]


def test_an_avoidable_death_has_the_move_that_lost_the_tray_first_and_a_plan_that_saves_it(judge):
    found = review(read_record(SAMPLES / "record-1.json"), judge)
    assert found.placeable and "this death was avoidable" in found.verdict
    assert found.mistakes[0].lost_tray and found.mistakes[0].number == 22
    position = found.last_tray
    for move in found.rescue.plan:
        position = position.after(move)[0]
    assert all(found.last_tray.tray) and not any(position.tray)


def test_the_move_that_lost_the_tray_leads_even_on_a_board_that_already_looked_hopeless(tmp_path):
    counting_checkpoint(log_risk_when_empty=-3).save(tmp_path / "gloomy.safetensors")
    worst, *others = review(read_record(SAMPLES / "record-1.json"), tmp_path / "gloomy.safetensors").mistakes
    assert (worst.number, worst.lost_tray) == (22, True) and worst.better.risk > 0.9
    assert others[0].rise > worst.rise and not any(each.lost_tray for each in others)


def test_a_tray_that_no_order_places_is_not_held_against_the_player(judge):
    found = review(played_out(load("greedy", "fit").act, "fit", 3), judge, top=100)
    assert next(endings(found.last_tray), None) is None
    assert not found.placeable and found.rescue is None and "could not have been" in found.verdict
    assert found.mistakes and all(each.number <= 21 for each in found.mistakes)


def test_the_hints_own_game_has_no_mistakes(judge):
    found = review(played_out(load(judge).act, "fit", 10**9, max_moves=20), judge)
    assert found.rated and found.mistakes == () and "not over" in found.verdict


def test_without_a_risk_network_only_the_last_tray_is_judged(tmp_path):
    dataclasses.replace(counting_checkpoint(), search=None).save(tmp_path / "plain.safetensors")
    plain = review(read_record(SAMPLES / "record-1.json"), tmp_path / "plain.safetensors")
    own_rules = review(played_out(first_legal, ODD_RULES["five"], 1))
    for found in plain, own_rules:
        assert not found.rated and found.mistakes == ()
        assert found.placeable == (next(endings(found.last_tray), None) is not None)


def test_a_checkpoint_for_another_game_is_refused(judge):
    with pytest.raises(ValueError, match="for other rules"):
        review(Game("puzzle", 1), judge)
