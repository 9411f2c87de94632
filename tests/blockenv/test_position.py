import copy
import pickle

import gymnasium
import numpy as np
import pytest

from blockenv import Game, Move, Piece, Position, load_rules
from tests.odd_rules import ODD_RULES

EMPTY = ["........"] * 8
BOARD = [
    "........",
    "........",
    "........",
    "........",
    "........",
    "#.......",
    "##....##",
    "###..###",
]
TRAY = ["##/#.", None, "#####"]
POSITION = Position("fit", BOARD, TRAY, streak=1)
CELLS = np.array([[mark == "#" for mark in row] for row in BOARD])


@pytest.mark.parametrize(
    "board",
    [
        CELLS * 7,
        CELLS,
        CELLS.astype("f4"),
        np.asfortranarray(CELLS, "i1"),
        CELLS.tolist(),
        list(CELLS),
        np.array(BOARD),
    ],
)
def test_a_board_may_be_an_array_or_rows(board):
    assert Position("fit", board, TRAY, streak=np.int8(1)) == POSITION
    assert np.array_equal(POSITION.board, CELLS)


@pytest.mark.parametrize(
    "corner", [13, np.int64(13), Piece("##/#."), load_rules("puzzle").piece("##/#."), ".../##./#..", "XX/X_"]
)
def test_a_slot_takes_a_piece_an_id_or_a_picture(corner):
    piece = Position("fit", BOARD, [corner, None, None]).tray[0]
    assert (piece.id, piece.picture, piece.cells) == (13, "##/#.", ((0, 0), (0, 1), (1, 0)))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"board": EMPTY[:7]}, "has 7 rows, but fit is 8×8"),
        ({"board": [*EMPTY[:7], "......."]}, "row 7 of the board has 7 cells"),
        ({"board": np.zeros((10, 10))}, r"shape \(10, 10\), but fit is 8×8"),
        ({"board": np.zeros((8, 8, 1))}, "shape"),
        ({"board": np.zeros(8)}, "row 0 of the board must be text or a list"),
        ({"board": np.full((8, 8), -1)}, "holds -1"),
        ({"board": np.full((8, 8), np.nan)}, "holds nan"),
        ({"board": [*EMPTY[:7], "...?...."]}, r"holds '\?'"),
        ({"board": None}, "must be an array"),
        ({"board": [*EMPTY[:7], "########"]}, "row 7 of the board .* is full"),
        ({"board": ["..#....."] * 8}, "column 2 of the board .* is full"),
        ({"game": "boxes", "board": ["...###..."] * 3 + ["........."] * 6}, "box 1 of the board .* is full"),
        ({"tray": [None, None, None]}, "the tray is empty"),
        ({"tray": []}, "the tray is empty"),
        ({"tray": ["#"] * 4}, "3 slots, not 4"),
        ({"tray": "###"}, "must be a list"),
        ({"tray": [None, "L", None]}, "slot 1 of the tray: piece 'L' is no picture"),
        ({"tray": ["..", None, None]}, "no picture"),
        ({"tray": ["##/#", None, None]}, "rows of different lengths"),
        ({"tray": ["######", None, None]}, "is 1×6; the largest allowed is 5×5"),
        ({"tray": [37, None, None]}, "id must be a whole number from 0 to 36, not 37"),
        ({"tray": [-1, None, None]}, "from 0 to 36"),
        ({"tray": [True, None, None]}, "from 0 to 36"),
        ({"streak": 6}, "streak must be a whole number from 0 to 5, not 6"),
        ({"streak": -1}, "streak"),
        ({"streak": 10**5000}, "not a huge number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_position_names_the_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        Position(**{"game": "fit", "board": BOARD, "tray": TRAY, **changes})


def test_a_piece_from_outside_the_bag_can_be_placed():
    position = Position("fit", BOARD, ["#...#/#####", None, None])
    assert position.approximate and not POSITION.approximate
    assert position.tray[0].id is None
    assert Move(0, 4, 1) in position.legal_moves() and Move(0, 4, 0) not in position.legal_moves()
    after, outcome = position.after(Move(0, 0, 3))
    assert outcome.points == 7
    assert after.to_dict()["board"][:2] == ["...#...#", "...#####"]


def test_after_deals_nothing_and_changes_nothing():
    first, _ = POSITION.after(Move(2, 0, 0))
    last, _ = first.after(Move(0, 1, 0))
    assert [piece and piece.picture for piece in first.tray] == ["##/#.", None, None]
    assert (last.tray, last.legal_moves()) == ((None, None, None), [])
    assert Position("fit", BOARD, TRAY, 1) == POSITION
    assert all(Game.from_position(last, 1).tray)


def test_positions_are_equal_when_rules_board_tray_and_streak_are():
    others = [
        Position("blast", BOARD, TRAY, 1),
        Position("fit", EMPTY, TRAY, 1),
        Position("fit", BOARD, TRAY[::-1], 1),
        Position("fit", BOARD, TRAY, 0),
    ]
    assert POSITION not in [*others, str(POSITION)]
    twins = [copy.deepcopy(POSITION), pickle.loads(pickle.dumps(POSITION)), eval(repr(POSITION))]
    assert len({POSITION, *twins}) == 1


@pytest.mark.parametrize("name", ["rules", "bits", "board", "tray", "streak", "board_number"])
def test_a_position_cannot_be_changed(name):
    with pytest.raises(AttributeError):
        setattr(POSITION, name, 0)


def test_changing_its_arrays_leaves_a_position_alone():
    for array in POSITION.board, POSITION.action_mask, *POSITION.observation.values():
        array[...] = 0
    assert POSITION.board.any() and POSITION.action_mask.any() and POSITION.observation["tray"].any()


@pytest.mark.parametrize("layout", ["dict", "flat", "planes"])
@pytest.mark.parametrize("rules", ["fit", ODD_RULES["five"], ODD_RULES["eleven"]], ids=str)
def test_a_position_matches_the_environment_and_is_read_back_from_it(rules, layout):
    env, game = gymnasium.make("blockenv:BlockFit-v0", game=rules, observation=layout), Game(rules, 3)
    observation, info = env.reset(options={"board_number": 3})
    while not game.over:
        position = game.position
        assert Position.from_observation(rules, observation) == position
        np.testing.assert_array_equal(position.action_mask, info["action_mask"], strict=True)
        for key in observation if layout == "dict" else ():
            np.testing.assert_array_equal(position.observation[key], observation[key])
        action = np.flatnonzero(position.action_mask)[0]
        game.play(action)
        observation, *_, info = env.step(action)
    assert game.moves > 0


@pytest.mark.parametrize(
    ("observation", "cause"),
    [
        ({key: value[None] for key, value in POSITION.observation.items()}, r"shape \(1, 8, 8\)"),
        (Game("puzzle", 1).position.observation, r"one game of fit gives \(8, 8\)"),
        ({"board": CELLS}, "has the keys board, tray and streak"),
        (POSITION.observation | {"tray": np.full((3, 5, 5), 0.5)}, "only 0 and 1"),
        (np.zeros(64), r"shape \(140,\) or \(5, 8, 8\), not \(64,\)"),
    ],
)
def test_a_wrong_observation_names_the_cause(observation, cause):
    with pytest.raises(ValueError, match=cause):
        Position.from_observation("fit", observation)
