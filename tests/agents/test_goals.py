"""What the hint promises under each goal, over thousands of positions from its own games."""

import functools
import pickle
from dataclasses import replace

import pytest

from blockenv import Game, Position, load_rules
from blockenv.agents import board_value, hint, load, loss_chance
from blockenv.rules import PRESETS
from tests.agents.positions import drawn, random_positions

AGENTS = {"safe": "hint", "points": "points"}


@functools.cache
def followed(game, goal, moves=900):
    """The advice at each move of the hint's games."""
    play, advice = Game(game, 3_000_000_000), []
    while len(advice) < moves:
        advice.append(hint(play, goal=goal))
        play.play(advice[-1].move)
        play = Game(game, play.board_number + 1) if play.over else play
    return advice


def played(position, moves):
    points = 0
    for move in moves:
        position, outcome = position.after(move)
        points += outcome.points
    return position, points


@pytest.mark.parametrize("goal", AGENTS)
@pytest.mark.parametrize("game", ["fit", "puzzle", "combo"])
def test_a_plan_is_exactly_what_following_the_hint_plays(game, goal):
    agent = load(AGENTS[goal], game)
    for advice in (*followed(game, goal), *hint(random_positions(game, 200), goal=goal)):
        position = advice.position
        for move in advice.plan:
            assert agent.act(position) == move
            position = position.after(move)[0]
        assert advice.points == played(advice.position, advice.plan)[1]
        assert not position.legal_moves()
        if advice.whole:
            assert (
                advice.risk
                == board_value(position, goal).risk
                == agent.risk_after(advice.position, advice.move)
            )


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_the_goal_points_scores_more_and_the_goal_safe_risks_less(game):
    safe, points = (followed(game, goal)[::3] for goal in AGENTS)
    assert sum(each.points for each in points) > 1.04 * sum(each.points for each in safe)
    assert sum(each.risk for each in points) > 2 * sum(each.risk for each in safe)


def test_the_goal_points_keeps_a_long_streak_alive():
    assert max(each.position.streak for each in followed("combo", "points")) > 100


def test_advice_on_a_streak_of_a_million_has_exact_points_and_the_plan_of_a_short_one():
    short, long = (
        drawn("combo", ["#####...", "######.."], ["###", "##", "#"], streak) for streak in (7, 999_990)
    )
    advice = hint(long, goal="points")
    assert advice.plan == hint(short, goal="points").plan
    assert advice.points == played(long, advice.plan)[1] > 9_999_900


def test_the_hint_takes_an_all_clear_that_lies_open():
    position = drawn("fit", ["#####...", "######.."], ["###", "##", None])
    for goal in AGENTS:
        assert played(position, hint(position, goal=goal).plan)[0].bits == 0


def test_an_alternative_knows_the_points_of_its_plan():
    for advice in followed("fit", "points")[2:90:3]:
        for other in pickle.loads(pickle.dumps(advice)).alternatives:
            move = other.move
            assert other.points == advice.position.after(move)[1].points


@pytest.mark.parametrize("game", ["fit", "combo"])
def test_the_hints_last_move_of_a_tray_is_worth_about_the_most(game):
    agent, best = load("points", game), 0
    last_moves = followed(game, "points")[2:300:3]
    for advice in last_moves:
        worth = {move: agent.worth_after(advice.position, move) for move in advice.position.legal_moves()}
        best += worth[advice.move] == pytest.approx(max(worth.values()), abs=0.1)
    assert best >= 0.85 * len(last_moves)  # Only the advice looks past the tray.


def test_a_list_of_positions_of_any_games_gets_the_advice_of_each():
    positions = [*random_positions("fit", 3), *random_positions("puzzle", 2), Game("fit", 5000).position]
    assert hint(positions) == [hint(position) for position in positions]
    assert hint([]) == []


def test_a_boards_value_ignores_its_tray_and_prizes_a_streak():
    rows = ["#####...", "######.."]
    values = board_value(
        [
            drawn("fit", rows, [piece, None, None], streak)
            for piece, streak in [("#", 0), ("##", 0), ("#", 4)]
        ],
        "points",
    )
    assert values[0] == values[1]
    assert values[2].promise > values[0].promise + 10


def test_an_empty_board_loses_no_tray_and_a_chequered_one_nearly_all():
    assert loss_chance(Game("fit", 5000)) == 0
    assert loss_chance(Position("puzzle", ["#." * 5, ".#" * 5] * 5, ["#", None, None])) > 0.9


@pytest.mark.parametrize("game", PRESETS)
def test_every_preset_ships_with_both_goals(game):
    advice = [hint(Game(game, 5000), goal=goal) for goal in AGENTS]
    assert [(each.goal, each.untrained, 0 < each.risk < 0.01) for each in advice] == [
        (goal, False, True) for goal in AGENTS
    ]
    assert hint(Game(replace(load_rules(game), name="mine", par=7), 5000)).untrained is False
