import dataclasses
import re

import pytest

from blockenv import Game, load_rules
from blockenv.agents import load
from blockenv.evaluation import read_record, review, save_record
from blockenv.evaluation.records import replay_steps
from tests.command_line import SAMPLES, output
from tests.evaluation.sample_agents import (
    PRICE,
    counting_checkpoint,
    endings,
    first_legal,
    played_out,
    risk_of,
)

RECORD = SAMPLES / "record-1.json"


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    path = tmp_path_factory.mktemp("judge") / "counting.safetensors"
    counting_checkpoint().save(path)
    return path


def rise(mistake):
    return mistake.risk - mistake.better.risk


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
    assert list(map(rise, mistakes)) == sorted(map(rise, mistakes), reverse=True)
    assert review(game, judge, effort="deep", top=2).mistakes == mistakes[:2]


def best_worth(position):
    """By brute force, the most that the rest of a tray scores, less the price of the risk that it leaves."""
    if not any(position.tray):
        return -PRICE * risk_of(position)
    steps = map(position.after, position.legal_moves())
    return max((outcome.points + best_worth(after) for after, outcome in steps), default=-PRICE)


def test_for_points_it_lists_the_moves_that_brute_force_finds_lost_the_most(judge):
    game, losses = played_out(first_legal, "fit", 3), {}
    for position, _, done, move, outcome in replay_steps(game):
        if move and done % 3 and next(endings(position.after(move)[0]), None):
            losses[done + 1] = best_worth(position) - outcome.points - best_worth(position.after(move)[0])
    expected = {number: loss for number, loss in losses.items() if loss > 0.05}

    found = review(game, judge, effort="deep", goal="points", top=100)
    listed = {each.number: each.points_lost for each in found.mistakes if each.number in losses}
    assert max(expected.values()) > 9 and listed == pytest.approx(expected, abs=0.1)
    kept_the_tray = [each.points_lost for each in found.mistakes if not each.lost_tray]
    assert kept_the_tray == sorted(kept_the_tray, reverse=True) and found.to_dict()["goal"] == "points"
    assert re.search(
        r"Move \d+ lost about [\d.]+ points", output("review --goal points --agent", judge, RECORD)
    )


def test_a_borrowed_hint_ranks_the_moves_by_their_worth_and_gives_no_figures(tmp_path):
    rules = load_rules("fit").to_dict() | {"name": "mine", "all_clear_bonus": 1}
    save_record(game := played_out(load("greedy", rules).act, rules, 11), tmp_path / "game.json")
    worst, *others = mistakes = review(game).mistakes
    assert (worst.number, worst.lost_tray) == (22, True) and len(others) == 4
    assert {(each.risk, each.points_lost) for each in mistakes} == {(None, None)}
    worth = load("hint", rules).worth_after
    harms = [worth(each.position, each.better.move) - worth(each.position, each.played) for each in others]
    assert harms == sorted(harms, reverse=True) and harms[-1] > 0
    printed = output("review", tmp_path / "game.json")
    assert "untrained for these rules" in printed and "Move 22 lost the tray.\n" in printed


def test_an_avoidable_death_has_the_move_that_lost_the_tray_first_and_a_plan_that_saves_it(judge):
    found = review(read_record(RECORD), judge)
    assert found.placeable and "this death was avoidable" in found.verdict
    assert found.mistakes[0].lost_tray and found.mistakes[0].number == 22
    position = found.last_tray
    for move in found.rescue.plan:
        position = position.after(move)[0]
    assert all(found.last_tray.tray) and not any(position.tray)


def test_the_move_that_lost_the_tray_leads_even_on_a_board_that_already_looked_hopeless(tmp_path):
    counting_checkpoint(log_risk_when_empty=-3).save(tmp_path / "gloomy.safetensors")
    worst, *others = review(read_record(RECORD), tmp_path / "gloomy.safetensors").mistakes
    assert (worst.number, worst.lost_tray) == (22, True) and worst.better.risk > 0.9
    assert rise(others[0]) > rise(worst) and not any(each.lost_tray for each in others)


def test_a_tray_that_no_order_places_is_not_held_against_the_player(judge):
    found = review(played_out(load("greedy", "fit").act, "fit", 3), judge, top=100)
    assert next(endings(found.last_tray), None) is None
    assert not found.placeable and found.rescue is None and "could not have been" in found.verdict
    assert found.mistakes and all(each.number <= 21 for each in found.mistakes)


def test_the_hints_own_game_has_no_mistakes(judge):
    found = review(played_out(load(judge).act, "fit", 10**9, max_moves=20), judge)
    assert found.rated and found.mistakes == () and "not over" in found.verdict


def test_without_a_risk_network_only_the_last_tray_is_judged(tmp_path):
    dataclasses.replace(counting_checkpoint(), search=None, points=None).save(tmp_path / "plain.safetensors")
    plain = review(read_record(RECORD), tmp_path / "plain.safetensors")
    assert not plain.rated and plain.mistakes == () and plain.placeable


def test_a_checkpoint_for_another_game_is_refused(judge):
    with pytest.raises(ValueError, match="for other rules"):
        review(Game("puzzle", 1), judge)
