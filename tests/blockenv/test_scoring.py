"""The keys that say what a clear pays and how long a streak lives."""

import dataclasses
import json
import pickle
import re

import pytest

from blockenv import Game, Move, Position, Rules, load_rules

ALMOST_A_ROW = ["#......."] + ["........"] * 6 + ["#######."]
FINISH_IT = Move(0, 7, 7)


def rules_with(**keys):
    return Rules.from_dict(load_rules("blast").to_dict() | keys)


def test_combo_multiplies_its_table_by_a_streak_with_no_real_cap():
    two_rows = ["#......."] + ["........"] * 5 + ["#######."] * 2
    after, outcome = Position("combo", two_rows, ["#/#", None, None], streak=999_999).after(Move(0, 6, 7))
    assert (outcome.points, after.streak) == (2 + 20 * 1_000_000, 1_000_000)


def test_a_streak_bonus_adds_for_each_earlier_step():
    woodoku = rules_with(
        line_points=[18, 46, 74, 102, 130, 158], streak_multiplies=False, streak_bonus=10, highest_streak=1000
    )
    points = [
        Position(woodoku, ALMOST_A_ROW, ["#"] * 3, streak).after(FINISH_IT)[1].points for streak in (0, 1, 4)
    ]
    assert points == [1 + 18, 1 + 28, 1 + 58]


@pytest.mark.parametrize("left", [0, 1, 2])
def test_a_streak_survives_its_grace_and_one_move_more_ends_it(left):
    position = Position("combo", ALMOST_A_ROW, ["#"] * (1 + left) + [None] * (2 - left), streak=7, grace=0)
    position, seen = position.after(FINISH_IT)[0], []
    for col in range(left + 4):
        seen.append((position.streak, position.grace))
        position = Position("combo", position.board, ["#"] * 3, *seen[-1]).after(Move(0, 3, col))[0]
    assert seen == [*((8, grace) for grace in range(2 + left, -1, -1)), (0, 0)]


def test_a_grace_that_is_left_out_is_the_usual_one_and_only_rules_with_one_show_it():
    assert [Position("combo", ALMOST_A_ROW, [0, 1, 2], streak).to_dict()["grace"] for streak in (0, 1)] == [
        0,
        2,
    ]
    plain = Position("fit", ALMOST_A_ROW, [0, 1, 2], 1)
    assert "grace" not in str(plain) + repr(plain) + str([*plain.to_dict(), *plain.observation])


@pytest.mark.parametrize(
    ("game", "streak", "grace", "cause"),
    [("combo", 1, 5, "from 0 to 4"), ("combo", 0, 1, "with no streak"), ("fit", 1, 1, "no grace in fit")],
)
def test_an_impossible_grace_is_refused(game, streak, grace, cause):
    with pytest.raises(ValueError, match=cause):
        Position(game, ALMOST_A_ROW, [0, 1, 2], streak, grace)


def test_a_long_streak_and_its_grace_survive_games_and_pickles():
    position = Position("combo", ALMOST_A_ROW, [0, 1, 2], 70_000, 4)
    game = pickle.loads(pickle.dumps(Game.from_position(position, 1)))
    assert game.position == pickle.loads(pickle.dumps(position)) == position
    assert position != Position("combo", ALMOST_A_ROW, [0, 1, 2], 70_000, 3)


def test_more_lines_than_are_listed_pay_as_the_last():
    board = [".....###"] * 5 + ["#####..."] * 3
    square = "/".join(["#####"] * 5)
    assert Position("combo", board, [square, None, None]).after(Move(0, 0, 0))[1][:2] == (25 + 300 + 300, 10)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"line_points": [10, 30, 60, 100, 150, 210]}, {}),
        ({"line_points": [20, 60, 120, 200, 300, 420, 1]}, {"line_bonus": 20}),
        ({"line_points": [1, 2, 3, 4, 5, 6, 7]}, {"line_points": [1, 2, 3, 4, 5, 6]}),
        ({"streak_multiplies": False}, {}),
        ({"streak_bonus": 0, "streak_grace": 0, "redeal_until": "one-fits", "start": ["........"] * 8}, {}),
    ],
)
def test_rules_that_pay_alike_share_a_fingerprint(one, other):
    assert rules_with(**one).fingerprint == rules_with(**other).fingerprint


def test_a_key_at_its_default_is_left_out_of_the_fingerprint_and_of_json():
    defaults = {"tray_size": 3, "refill": "tray", "preview": 0, "turning": False}
    defaults |= {"cell_points": 1, "cleared_cell_points": 0}
    fit = load_rules("fit")
    assert load_rules(fit.to_dict() | defaults).fingerprint == fit.fingerprint
    assert not defaults.keys() & fit.to_dict().keys()


def test_an_emptied_cell_pays_once_whatever_the_streak():
    rules = rules_with(
        highest_streak=5, line_bonus=0, all_clear_bonus=0, cell_points=7, cleared_cell_points=100
    )
    cross = ["#......."] * 7 + [".#######"]
    assert Position(rules, cross, ["#"], streak=4).after(Move(0, 7, 0))[1].points == 7 + 15 * 100


def test_every_key_that_changes_the_game_changes_the_fingerprint_and_survives_json():
    changes = [
        {},
        {"line_points": [10, 30, 60, 100, 150, 211]},
        {"streak_multiplies": False},
        {"streak_bonus": 1},
        {"streak_grace": 1},
        {"grace_per_piece": 1},
        {"redeal_until": "all-fit"},
        {"start": ALMOST_A_ROW},
        {"tray_size": 4},
        {"turning": True},
        {"cell_points": 0},
        {"cleared_cell_points": 1},
        {"redeals": 0},
        {"redeals": 0, "refill": "move"},
        {"redeals": 0, "refill": "move", "preview": 1},
    ]
    variants = [dataclasses.replace(load_rules("fit"), **each) for each in changes]
    assert len(set(variants)) == len(changes)
    assert [Rules.from_dict(json.loads(json.dumps(each.to_dict()))) for each in variants] == variants


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"line_points": [10, 20, 60, 120, 200]}, "line_points is too short: it has 5 of the 6"),
        ({"line_points": [1] * 9, "clears": ["rows", "columns", "boxes"], "box": [2, 2]}, "9 of the 10"),
        ({"line_points": [1] * 6, "line_bonus": 5}, "line_points and line_bonus both"),
        ({"line_points": 10}, "line_points must be a list"),
        ({"line_points": [1, 2, 3, 4, 5, -6]}, "each of line_points must be a whole number"),
        ({"streak_multiplies": 1}, "streak_multiplies must be true or false"),
        ({"streak_bonus": 5}, "streak_bonus does nothing while highest_streak is 1"),
        ({"streak_grace": 1}, "streak_grace does nothing"),
        ({"grace_per_piece": 1}, "grace_per_piece does nothing"),
        ({"highest_streak": 1_000_001}, "highest_streak must be a whole number from 1 to 1,000,000"),
        ({"highest_streak": 10**6, "line_bonus": 1000}, "one move could pay 21,000,000,000"),
        ({"highest_streak": 10**6, "streak_bonus": 9000}, "highest_streak is too high"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_value_is_refused_with_its_key_and_cause(keys, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        rules_with(**keys)


def test_the_richest_move_allowed_is_exact_a_million_times_over_in_javascripts_numbers():
    rules = rules_with(highest_streak=10**6, line_points=[8999] * 6)
    game = Game.from_position(Position(rules, ALMOST_A_ROW, ["#"] * 3, 10**6), 1)
    assert game.play(FINISH_IT).points == game.score == 8_999_000_001 < 2**53 / 10**6
