"""The three layouts of an observation, and reading one back."""

import itertools
import pickle

import numpy as np
import pytest

from blockenv import Position, load_rules
from blockenv.compiler.bitboard import from_words
from blockenv.envs import BlockEnv, BlockVectorEnv, MaskInObservation, symmetries, to_layout
from blockenv.observations import observe_batch, read_observations, recorded_rules
from tests.envs.playing import LAYOUTS, assert_same
from tests.odd_rules import ODD_RULES

POSITION = Position("fit", ["........"] * 7 + ["##.....#"], ["##/#.", None, "###"], streak=2)


def test_flat_is_the_board_then_the_streak_then_the_tray():
    flat = to_layout(POSITION.observation, "flat")
    cells = {56: 1, 57: 1, 63: 1, 64: 2, 65: 1, 66: 1, 70: 1, 115: 1, 116: 1, 117: 1}
    assert flat.tolist() == [cells.get(index, 0) for index in range(140)]


def test_planes_are_the_board_the_three_slots_and_the_streak():
    planes = to_layout(POSITION.observation, "planes")
    assert [np.argwhere(plane).tolist() for plane in planes[:4]] == [
        [[7, 0], [7, 1], [7, 7]],
        [[0, 0], [0, 1], [1, 0]],
        [],
        [[0, 0], [0, 1], [0, 2]],
    ]
    assert (planes[4] == 2).all()


@pytest.mark.parametrize("rules", ["fit", ODD_RULES["five"], ODD_RULES["eleven"]], ids=str)
def test_a_batch_turns_from_any_layout_into_any_other(rules):
    batches = {
        name: BlockVectorEnv(rules, 5, observation=name, crowding=9).reset(seed=0)[0] for name in LAYOUTS
    }
    for source, target in itertools.product(LAYOUTS, repeat=2):
        assert_same(to_layout(batches[source], target), batches[target])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("game", "widest"), [("fit", np.int8), ("combo", np.int32)])
def test_a_single_environments_boxes_are_float32_and_a_batchs_are_integers(game, widest, layout):
    single, batch = BlockEnv(game, observation=layout), BlockVectorEnv(game, 2, observation=layout)
    for env, kind in (single, np.float32), (batch, widest):
        seen = [env.reset(seed=0)[0], env.step(env.action_masks().argmax(-1))[0], env.reset()[0]]
        for each in *seen, to_layout(seen[0], layout), symmetries(game)[-1].observation(seen[0]):
            assert (each["streak"] if layout == "dict" else each).dtype == kind
            assert layout != "dict" or each["board"].dtype == each["tray"].dtype == np.int8
    assert to_layout(single.position.observation, layout) in single.observation_space


def test_an_unknown_layout_or_shape_is_refused():
    with pytest.raises(ValueError, match="unknown observation 'pixels'"):
        to_layout(POSITION.observation, "pixels")
    with pytest.raises(ValueError, match=r"no observation has shape \(8, 8\)"):
        to_layout(POSITION.board, "flat")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rules", ["combo", ODD_RULES["eleven"]], ids=str)
def test_a_batch_is_its_positions_observations_and_reads_back_as_their_parts(rules, layout):
    env = BlockVectorEnv(rules, 20, observation=layout, crowding=30)
    observations, _ = env.reset(seed=0)
    assert_same(observations, to_layout(observe_batch(env.positions), layout))
    for position, board, tray, *counters in zip(
        env.positions, *read_observations(env.rules, observations), strict=True
    ):
        assert [from_words(board), *counters] == [position.bits, position.streak, position.grace]
        assert tray["cells"].tolist() == [len(piece.cells) if piece else 0 for piece in position.tray]


@pytest.mark.parametrize("key", ["board", "tray", "streak", "grace"])
def test_a_rescaled_part_of_an_observation_is_refused(key):
    observations, _ = BlockVectorEnv("combo", 2).reset(seed=0)
    with pytest.raises(ValueError, match=f"{key} .* is it normalized"):
        read_observations(load_rules("combo"), observations | {key: observations[key] + 0.5})


def test_a_pickled_action_space_tells_its_rules_through_a_wrapper():
    for rules in load_rules("tenten"), ODD_RULES["six-fair-level"]:
        for space in (
            MaskInObservation(BlockEnv(rules)).action_space,
            BlockVectorEnv(rules).single_action_space,
        ):
            assert recorded_rules(pickle.loads(pickle.dumps(space))) == rules
