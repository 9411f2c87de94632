import numpy as np
import pytest

from blockenv import Position, Rules
from blockenv.agents.afterstates import afterstates, batch_afterstates, feature_names, observation_features
from blockenv.agents.checkpoint import load_checkpoint
from blockenv.agents.search.planner import as_records
from tests.agents import slow_features, slow_lookahead
from tests.agents.positions import board_patterns, drawn, random_positions
from tests.odd_rules import ODD_RULES
from tests.released.behaviour import SAMPLES

GAMES = {name: name for name in ("fit", "puzzle", "boxes", "combo")} | ODD_RULES


def slow_board(position):
    return slow_features.SlowBoard(position.rules, map(tuple, np.argwhere(position.board).tolist()))


def assert_features(names, row, wanted):
    assert dict(zip(names, row.tolist(), strict=True)) == pytest.approx(
        {name: wanted[name] for name in names}, abs=1e-5
    )


def batch_of(positions):
    return {
        key: np.stack([each.observation[key] for each in positions]) for key in ("board", "tray", "streak")
    }


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_every_feature_is_what_its_description_says(game):
    names = feature_names(game, every=True)
    for position in random_positions(game, 4, least_filled=0.15):
        found = afterstates(position, names)
        row = len(found.actions) // 2
        after, outcome = position.after(int(found.actions[row]))
        board, pieces = slow_board(after), [piece for piece in after.tray if piece]
        wanted = slow_features.outline(board) | slow_features.prospects(board) | slow_features.room(board)
        wanted |= slow_features.tray(board, pieces, outcome.points, after.streak, after.grace)
        wanted |= slow_lookahead.rest_of_tray(board, pieces, after.streak, after.grace) | slow_lookahead.bag(
            board
        )
        assert_features(names, found.features[row], wanted)


def test_a_feature_is_the_same_alone_as_among_all_the_others():
    names = list(feature_names("boxes", every=True))
    together = afterstates(position := random_positions("boxes", 1, least_filled=0.3)[0], names).features
    for column, name in enumerate(names):
        afterstates(drawn("boxes", [], ["#", "#", "#"]), names)  # Leaves other values behind.
        assert np.array_equal(afterstates(position, [name]).features[:, 0], together[:, column]), name


def test_the_usual_features_are_those_of_the_first_release():
    released = load_checkpoint(SAMPLES / "fit.safetensors")
    assert tuple(feature_names("fit")) == released.actor.features
    with pytest.raises(ValueError, match="no feature 'luck'"):
        afterstates(drawn("fit", [], ["#", None, None]), ["filled", "luck"])


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_afterstates_are_the_positions_after_the_legal_moves(game):
    for position in random_positions(game, 5):
        found = afterstates(position)
        steps = [position.after(move) for move in position.legal_moves()]
        assert found.actions.tolist() == np.flatnonzero(position.action_mask).tolist()
        assert found.points.tolist() == [outcome.points for _, outcome in steps]
        assert found.streaks.tolist() == [after.streak for after, _ in steps]
        assert np.array_equal(found.boards, [after.board for after, _ in steps])


def test_a_batch_of_observations_gives_each_positions_afterstates():
    positions = random_positions("puzzle", 20)
    batch = batch_afterstates("puzzle", batch_of(positions))
    for index, position in enumerate(positions):
        alone, rows = afterstates(position), batch.games == index
        assert np.array_equal(batch.actions[rows], alone.actions)
        assert np.array_equal(batch.features[rows], alone.features)


def test_an_observed_position_has_the_features_of_the_move_that_led_to_it_but_for_points():
    position = drawn("fit", ["##....##", "###..###"], ["##", "###/.#.", "#"], streak=2)
    found = afterstates(position)
    seen = observation_features("fit", batch_of([position.after(int(each))[0] for each in found.actions]))
    found.features[:, list(feature_names("fit")).index("points")] = 0
    assert np.array_equal(seen, found.features)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"board": np.zeros((1, 10, 10))}, "board has shape"),
        ({"streak": np.array([[-1.3]])}, "is it normalized"),
        ({"tray": np.ones((1, 3, 5, 5))}, "not in the bag"),
    ],
)
def test_observations_of_another_game_are_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        batch_afterstates("fit", batch_of(random_positions("fit", 1)) | change)


@pytest.mark.parametrize("size", range(5, 12))
def test_patterns_pick_the_rows_of_each_window_and_line(size):
    rules = Rules.from_dict({"size": size, "pieces": ["#", "##", "##/#."]})
    board = np.random.default_rng(size).random((size, size)) < 0.3
    rows = board_patterns(rules, as_records([Position(rules, board, ["#"])])[0])[0]
    windows = np.lib.stride_tricks.sliding_window_view(board, (3, 3)).sum(axis=(2, 3))
    inner = np.arange(size - 2) % (size - 3) > 0
    assert np.bitwise_count(rows[: windows.size] % 512).tolist() == windows.ravel().tolist()
    assert (rows[: windows.size] // 512).tolist() == (inner[:, None] * 1 + inner).ravel().tolist()
    lines = [
        512 * (3 + min(number, size - 1 - number, 2))
        + np.pad(line, (0, 4), "edge")[:9] @ 2 ** np.arange(9)[::-1]
        for view in (board, board.T, board[:, ::-1], board.T[:, ::-1])
        for number, line in enumerate(view)
    ]
    assert sorted(rows[windows.size :]) == sorted(lines)
    if size % 2 == 0:  # An odd board's middle windows are read from one side.
        mirrored = board_patterns(rules, as_records([Position(rules, board[::-1], ["#"])])[0])[0]
        assert sorted(mirrored) == sorted(rows)
