import copy
import json
import pickle
import statistics
from collections import Counter
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

from blockenv import Game, Move, Position
from blockenv.agents.baselines import BASELINES, Classic, Greedy, Random, Tips
from tests.odd_rules import ODD_RULES

VECTORS = json.loads((Path(__file__).parents[1] / "vectors.json").read_text())
RULES = ["fit", "boxes", *(ODD_RULES[name] for name in ("five", "seven-rows", "eleven"))]


def finished(agent, number):
    game = Game(agent.rules, number)
    while not game.over and game.moves < 1000:
        game.play(agent.act(game.position))
    return game


def random_positions(rules, count):
    positions, player = [], Random(rules)
    for number in range(10**9, 10**9 + count):
        game = Game(rules, number)
        while not game.over:
            positions.append(game.position)
            game.play(player.act(game.position))
    return positions


def classic_rating(position, move):
    after, outcome = position.after(move)
    empty = np.pad(~after.board, 1)
    beside = empty[:-2, 1:-1] | empty[2:, 1:-1] | empty[1:-1, :-2] | empty[1:-1, 2:]
    holes = (empty[1:-1, 1:-1] & ~beside).sum()
    runs = sum(is_empty for line in [*empty.tolist(), *empty.T.tolist()] for is_empty, _ in groupby(line))
    cells, one_line = len(position.cells(move)), position.rules.line_pays[0]
    return cells + Fraction((outcome.points - cells) * 10, one_line) - 3 * holes - 2 * runs


def can_finish(position):
    return not any(position.tray) or any(can_finish(position.after(m)[0]) for m in position.legal_moves())


@pytest.mark.parametrize(
    ("game", "mean", "median", "at_par", "pieces_left"),
    [("puzzle", 777.29, 553.5, 95, [171, 24, 5]), ("fit", 1588.715, 1014.5, 101, [175, 25, 0])],
)
def test_classic_reproduces_its_published_row(game, mean, median, at_par, pieces_left):
    games = [finished(Classic(game), number) for number in range(1, 201)]
    scores = [each.score for each in games]
    assert scores[:20] == next(case["scores"] for case in VECTORS["classic"] if case["game"] == game)
    assert (statistics.mean(scores), statistics.median(scores)) == (mean, median)
    assert sum(score >= games[0].rules.par for score in scores) == at_par
    endings = Counter(3 - each.tray.count(None) for each in games if each.over)
    assert [endings[left] for left in (1, 2, 3)] == pieces_left


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_greedy_and_classic_play_the_first_move_with_their_highest_rating(rules):
    for position in random_positions(rules, 3)[::-4]:
        legal = position.legal_moves()
        assert Greedy(rules).act(position) == max(legal, key=lambda move: position.after(move)[1].points)
        assert Classic(rules).act(position) == max(legal, key=lambda move: classic_rating(position, move))


@pytest.mark.parametrize("scoring", [{"line_bonus": 1}, {"line_bonus": 700}, {"line_bonus": 0}])
def test_classic_plays_the_same_games_at_any_scale_of_scoring(scoring):
    usual = {"size": 8, "pieces": ["#", "###", "#/#/#", "##/##", "###/###/###"], "highest_streak": 3}
    for number in range(10**9, 10**9 + 5):
        assert finished(Classic(usual | scoring), number).actions == finished(Classic(usual), number).actions


def test_tips_lasts_over_100_moves_in_fit():
    assert statistics.mean(finished(Tips("fit"), number).moves for number in range(1, 201)) > 100


def test_tips_finds_room_for_the_whole_tray_whenever_there_is_some():
    positions = [position for position in random_positions("fit", 40) if len(position.legal_moves()) < 20]
    possible = [position for position in positions if can_finish(position)]
    assert 20 < len(possible) < len(positions)
    assert all(can_finish(position.after(Tips("fit").act(position))[0]) for position in possible)


def test_tips_places_the_most_awkward_piece_first_and_in_a_corner():
    assert Tips("fit").act(Position("fit", ["........"] * 8, ["#", "###/###/###", "##"])) == Move(1, 0, 0)


def test_tips_keeps_the_last_empty_3x3_area():
    board = [
        "...#.#.#",
        "...##.#.",
        "...#.#.#",
        "####.##.",
        ".#.#.#.#",
        "#.#.###.",
        ".#.##...",
        "#.#.#...",
    ]
    assert Tips("fit").act(Position("fit", board, ["###/###", None, None])) == Move(0, 6, 5)


def test_random_picks_every_legal_move_about_equally_often():
    position = Position("fit", ["........"] * 8, ["#####/#####/#####/#####/#####", None, None])
    picked = Counter(Random("fit", seed).act(position) for seed in range(3200))
    assert sorted(picked) == position.legal_moves()
    assert all(140 < times < 260 for times in picked.values())


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_has_no_memory_and_survives_pickling(name):
    agent = BASELINES[name]("fit", seed=3)
    assert (agent.name, agent.rules.name, agent.checkpoint) == (name, "fit", None)
    fresh = pickle.loads(pickle.dumps(copy.deepcopy(agent)))
    finished(agent, 10**9)
    assert finished(agent, 10**9 + 1).actions == finished(fresh, 10**9 + 1).actions


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize("rules", RULES, ids=str)
def test_a_baseline_places_pieces_from_outside_the_bag(name, rules):
    position = Position(rules, Game(rules, 1).board, [None, "#...#/.###.", "#..#"])
    for _ in range(2):
        position, _ = position.after(BASELINES[name](rules).act(position))
    assert position.board.sum() == 7


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_with_no_legal_move_says_so(name):
    with pytest.raises(ValueError, match="the game is over"):
        BASELINES[name]("fit").act(Position("fit", ["#.#.#.#.", ".#.#.#.#"] * 4, ["##", None, None]))
