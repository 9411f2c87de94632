import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from blockenv import Game, IllegalMoveError, Position
from blockenv.agents import HintAgent, can_place_whole, hint, load
from blockenv.agents.search.planner import EFFORTS
from tests.agents.positions import drawn, random_checkpoint, random_positions
from tests.odd_rules import ODD_RULES
from tests.released.behaviour import SAMPLES

CHEQUERED = ["#.#.#.#.", ".#.#.#.#"] * 4


@pytest.mark.parametrize("effort", EFFORTS["safe"])
@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_following_the_hint_places_every_tray_that_can_be_placed(game, effort):
    agent, outcomes = load("hint", game, effort=effort), set()
    for position in random_positions(game, 80, least_filled=0.35):
        advice = agent.advise(position)
        assert advice.whole == can_place_whole(position)
        assert agent.act(position) == advice.move
        outcomes.add(advice.whole)
        while position.legal_moves():
            position = position.after(agent.act(position))[0]
        assert advice.whole == (not any(position.tray))
    assert outcomes == {True, False}


def test_advice_states_the_points_cells_and_risks_of_its_plan():
    with_alternatives = 0
    for position in random_positions("fit", 60):
        advice, after, points = hint(position), position, 0
        for move in advice.plan:
            after, outcome = after.after(move)
            points += outcome.points
        assert (advice.points, advice.cells) == (points, position.cells(advice.move))
        others = advice.alternatives
        risks = [each.risk for each in others]
        assert risks == sorted(risks)
        assert all(0 < risk < 1 for risk in (advice.risk, *risks)) if advice.whole else advice.risk == 1
        assert len({advice.cells, *(position.cells(each.move) for each in others)}) == 1 + len(others) <= 4
        with_alternatives += bool(others)
    assert with_alternatives > 40


def test_a_crowded_board_is_riskier_than_an_empty_one():
    empty, crowded = (hint(drawn("fit", rows, ["#", None, None])).risk for rows in ([], CHEQUERED))
    assert crowded > 100 * empty


def test_a_lost_tray_is_called_lost_and_scores_what_it_can():
    advice = hint(drawn("fit", CHEQUERED, ["###/###/###", "#", None]))
    assert (advice.whole, advice.risk, advice.points, len(advice.plan)) == (False, 1, 1, 1)
    assert "cannot be placed whole" in advice.reason


def test_with_no_legal_move_there_is_no_advice_and_agents_say_why():
    position = drawn("fit", CHEQUERED, ["##", None, "###"])
    assert hint(position) is None
    assert hint(drawn("fit", [], ["#", None, None]).after(0)[0]) is None
    for name in ("hint", "ppo"):
        with pytest.raises(IllegalMoveError, match="game is over"):
            load(name, "fit").act(position)


def test_a_piece_from_outside_the_bag_gets_legal_advice_marked_approximate():
    position = drawn("fit", ["##....##"], ["#.#/###/#.#", "#", "#...#"])
    advice = hint(position)
    assert advice.approximate and advice.whole and advice.move in position.legal_moves()


def test_advice_as_json_has_the_move_and_each_move_of_the_plan():
    advice = hint(Game("puzzle", board_number=5000))
    form = json.loads(json.dumps(advice.to_dict()))
    assert form["plan"][0] == {key: form[key] for key in ("slot", "row", "col", "action", "cells")}
    assert [(each["slot"], each["row"], each["col"]) for each in form["plan"]] == list(advice.plan)


def test_threads_copies_and_earlier_calls_do_not_change_a_hint():
    agent, positions = load("hint", "fit"), random_positions("fit", 60)
    alone = [agent.advise(position) for position in positions]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pickle.loads(pickle.dumps(agent)).advise, positions[::-1])) == alone[::-1]


@pytest.mark.parametrize("rules", ODD_RULES.values(), ids=ODD_RULES)
def test_an_agent_with_no_search_stage_advises_under_any_rules_but_states_no_risk(rules):
    agent = HintAgent(random_checkpoint(rules, searched=False), "quick")
    for position in random_positions(rules, 10):
        advice = agent.advise(position)
        assert advice.move in position.legal_moves()
        assert advice.risk == (None if can_place_whole(position) else 1)


def test_a_checkpoint_that_is_written_again_is_read_again(tmp_path):
    path, position = tmp_path / "agent.safetensors", drawn("fit", [], ["#", None, None])
    for searched in (False, True):
        random_checkpoint("fit", searched).save(path)
        assert (hint(position, agent=path).risk is not None) == searched


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: load("best", "fit"), "random, greedy, tips, classic, ppo, hint"),
        (lambda: load("ppo:", "fit"), "path after"),
        (lambda: load("hint"), "name the game"),
        (lambda: hint(Game("fit", 5000), goal="fun"), "unknown goal 'fun'; choose from 'safe', 'points'"),
        (
            lambda: hint(Game("fit", 5000), SAMPLES / "fit.safetensors", goal="points"),
            "no networks for the goal",
        ),
        (lambda: load("nowhere.safetensors"), "no checkpoint at"),
        (lambda: hint(Game("fit", 5000), effort="hard"), "'quick', 'normal', 'deep'"),
        (lambda: hint(Game("fit", 5000), agent="classic"), "gives no advice"),
        (lambda: hint("........"), "takes a Position"),
        (lambda: load("hint", "fit").act(Position("blast", ["." * 8] * 8, ["#"] * 3)), "other rules"),
    ],
)
def test_a_mistake_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
