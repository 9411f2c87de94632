import copy
import json
import pickle

import numpy as np
import pytest

from blockenv import Game, IllegalMoveError, Move, Outcome, Position, TurnedMove, load_rules
from tests.odd_rules import ODD_RULES, OTHER_TRAYS

CORNER = Position(
    "fit",
    [
        "#.......",
        "........",
        "........",
        "........",
        "........",
        "........",
        "........",
        "........",
    ],
    ["##/##", None, "#####"],
)


def played(game, moves=10**6):
    while moves and not game.over:
        game.play(game.legal_moves()[0])
        moves -= 1
    return game


def test_a_new_game_is_empty():
    game = Game("fit", board_number=1)
    assert (game.score, game.moves, game.streak, game.over, game.board_number) == (0, 0, 0, False, 1)
    assert game.board.shape == (8, 8) and game.board.dtype == bool and not game.board.any()
    assert [piece.picture for piece in game.tray] == ["##/##", "#./##/.#", "#"]
    assert repr(game) == "<Game 'fit', board number 1: 0 moves, score 0>"


def test_without_a_board_number_games_differ_and_are_peoples_games():
    numbers = {Game("fit").board_number for _ in range(5)}
    assert len(numbers) > 1 and max(numbers) <= 999_999_999


@pytest.mark.parametrize("number", [0, -1, 2**53, 2**64, 1.0, "7", True])
def test_a_board_number_out_of_range_is_refused(number):
    with pytest.raises(ValueError, match="board number must be a whole number from 1 to 9,007,199"):
        Game("fit", number)


@pytest.mark.parametrize("name", ["tetris", "", None, 8, "a\0b", "x" * 5000, "."])
def test_an_unknown_game_lists_the_known_ones(name):
    with pytest.raises(ValueError, match=r"unknown game .*fit, puzzle, blast, boxes, tenten"):
        Game(name, 1)


@pytest.mark.parametrize(
    "move",
    [Move(0, 2, 3), (0, 2, 3), [0, 2, 3], np.array([0, 2, 3]), 19, np.uint8(19), np.array(19)],
    ids=repr,
)
def test_a_move_may_be_three_numbers_or_an_action_number(move):
    game = Game("fit", 1)
    assert game.play(move) == Outcome(points=4, lines=0)
    assert game.actions == [19]


@pytest.mark.parametrize(
    ("move", "why"),
    [
        (Move(0, 0, 0), "would cover the filled cell at row 0, column 0"),
        (Move(1, 3, 3), "slot 1 is empty"),
        (Move(2, 3, 4), "'#####' would reach outside the 8×8 board"),
        (Move(0, 1, 9), "row 1, column 9 is outside the board"),
        (Move(0, -1, 0), "outside the board"),
        (Move(3, 0, 0), "no slot 3"),
        (192, "no action 192; they are 0 to 191"),
        (-1, "no action -1"),
        (2**64, "no action"),
    ],
)
def test_an_illegal_move_says_why_and_leaves_the_game_as_it_was(move, why):
    game = Game.from_position(CORNER, 1)
    before = pickle.dumps(game)
    for attempt in game.play, CORNER.after, CORNER.cells:
        with pytest.raises(IllegalMoveError, match=why):
            attempt(move)
    assert pickle.dumps(game) == before


@pytest.mark.parametrize(
    "move", [None, "abc", b"\0\1\1", 1.5, True, (0, 1), Move(0, 1.5, 1), np.zeros((3, 3))]
)
def test_a_malformed_move_is_a_different_error(move):
    with pytest.raises(ValueError, match="is no move") as caught:
        Game("fit", 1).play(move)
    assert not isinstance(caught.value, IllegalMoveError)


def test_a_move_after_the_end_says_that_the_game_is_over():
    game = played(Game("puzzle", 1))
    assert game.legal_moves() == []
    with pytest.raises(IllegalMoveError, match="the game is over"):
        game.play(0)


def test_the_outcome_names_the_cleared_rows_columns_and_boxes():
    board = [
        "........#",
        "........#",
        "........#",
        "......###",
        "########.",
        "......###",
        "........#",
        "........#",
        "#.......#",
    ]
    game = Game.from_position(Position("boxes", board, ["#", "#", None]), 1)
    assert game.play(Move(0, 4, 8)) == Outcome(points=61, lines=3, rows=(4,), columns=(8,), boxes=(5,))


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
@pytest.mark.parametrize("rules", ["fit", ODD_RULES["eleven"], OTHER_TRAYS["nine-with-everything"]], ids=str)
def test_a_copy_goes_on_identically_and_apart(clone, rules):
    game = played(Game(rules, 5), 4)
    twin = played(clone(game), 30)
    assert game.moves == 4 < twin.moves
    assert played(game, 30).record() == twin.record()
    assert (game.position, game.score) == (twin.position, twin.score)


def test_what_a_game_hands_out_never_changes_it_or_with_it():
    game = Game("fit", 1)
    position = game.position
    game.board[:] = True
    game.actions.append(3)
    assert played(game, 1).moves == 1 and game.board.sum() == 4
    assert position == Game("fit", 1).position


@pytest.mark.parametrize("rules", ["boxes", ODD_RULES["five"], OTHER_TRAYS["nine-with-everything"]], ids=str)
def test_a_record_replays_the_game(rules):
    game = played(Game(rules, 482137), 50)
    record = json.loads(json.dumps(game.record()))
    assert list(record) == ["format", "game", "board_number", "actions"]
    assert record["game"] == ("boxes" if rules == "boxes" else rules.to_dict())
    replay = Game(record["game"], record["board_number"])
    assert sum(replay.play(action).points for action in record["actions"]) == game.score
    assert replay.position == game.position


@pytest.mark.parametrize("rules", ["fit", *OTHER_TRAYS.values()], ids=str)
def test_a_game_from_its_own_first_position_is_the_same_game(rules):
    game = Game(rules, 9)
    twin = played(Game.from_position(game.position, 9), 8)
    assert (twin.record(), twin.position) == (played(game, 8).record(), game.position)


def test_another_board_number_changes_only_the_pieces_not_yet_in_view():
    game = Game(OTHER_TRAYS["nine-with-everything"], 9)
    twins = [game.copy(number) for number in range(1, 9)]
    assert {twin.position for twin in twins} == {game.position}
    positions = [played(twin, 1).position for twin in twins]
    assert {each.preview[0] for each in positions} == {game.preview[1]}
    assert len({each.preview[1] for each in positions}) > 1


def test_after_takes_from_the_preview_and_a_deal_adds_only_what_is_lacking():
    rules = OTHER_TRAYS["one-and-four-to-come"]
    position = Position(rules, ["......"] * 6, ["#"], preview=["##", "###"])
    after, _ = position.after(Move(0, 0, 0))
    assert (after.to_dict()["tray"], after.to_dict()["preview"]) == (["##"], ["###"])
    spent = after.after(Move(0, 1, 0))[0].after(Move(0, 2, 0))[0]
    assert (spent.tray, spent.preview) == ((None,), ())
    for full in after.dealt(1), Game.from_position(after, 1).position:
        assert (full.tray, full.preview[:1], len(full.preview)) == (after.tray, after.preview, 4)
    assert all(spent.dealt(1).tray) and len(spent.dealt(1).preview) == 4


TURNING = Position(load_rules("fit").to_dict() | {"turning": True}, ["........"] * 8, ["#./#./##", "##"])


def test_a_piece_turns_clockwise_and_its_new_corner_goes_on_the_cell():
    move = TurnedMove(slot=0, row=2, col=3, turn=1)
    assert TURNING.cells(move) == TURNING.cells((0, 2, 3, 1)) == ((2, 3), (2, 4), (2, 5), (3, 3))
    assert TURNING.rules.actions.number(move) == move.action(8, 3) == ((1 * 3 + 0) * 8 + 2) * 8 + 3
    assert pickle.loads(pickle.dumps(move)) == eval(repr(move)) == move
    assert TURNING.cells(Move(0, 2, 3)) == TURNING.cells(move._replace(turn=0))


@pytest.mark.parametrize(
    ("position", "move", "why"),
    [
        (TURNING, (1, 0, 0, 3), "the same shape as turn 1"),
        (TURNING, (0, 0, 6, 1), "would reach outside"),
        (TURNING, (0, 0, 0, 4), "there is no turn 4"),
        (CORNER, (0, 0, 0, 1), "these rules have no turning"),
    ],
)
def test_an_illegal_turn_says_why(position, move, why):
    with pytest.raises(IllegalMoveError, match=why):
        position.after(move)


def test_a_turned_move_never_guesses_the_size_of_the_tray():
    for convert in lambda: TurnedMove(0, 0, 0, 1).action(8), lambda: TurnedMove.from_action(200, 8):
        with pytest.raises(ValueError, match="tray_size"):
            convert()


def test_a_game_from_any_other_position_has_no_record():
    game = Game.from_position(CORNER, 1)
    assert game.position == CORNER
    with pytest.raises(ValueError, match="went on from a position"):
        game.record()


def test_a_game_from_a_dead_position_is_over():
    assert Game.from_position(Position("fit", ["#.#.#.#.", ".#.#.#.#"] * 4, ["##", None, None]), 1).over


def test_a_game_holds_only_the_bags_pieces():
    with pytest.raises(ValueError, match=r"'#\.#' is not in the bag of fit"):
        Game.from_position(Position("fit", CORNER.board, ["#.#", None, None]), 1)
