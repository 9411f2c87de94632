"""Turning and mirroring positions, with their actions."""

import numpy as np
import pytest

from blockenv import Move, Position, Rules
from blockenv.envs import BlockVectorEnv, Symmetry, symmetries, to_layout
from blockenv.rules import PRESETS
from tests.envs.playing import LAYOUTS, assert_same, legal
from tests.odd_rules import ODD_RULES

EIGHT = symmetries("fit")
POSITION = Position("fit", ["##......"] + ["........"] * 7, ["#./#./##", None, "###"], streak=2)


def test_a_quarter_turn_moves_the_board_the_pieces_and_an_action():
    clockwise = Symmetry(flip_rows=True, transpose=True)
    turned = Position("fit", [".......#"] * 2 + ["........"] * 6, ["###/#..", None, "#/#/#"], streak=2)
    assert Position.from_observation("fit", clockwise.observation(POSITION.observation)) == turned
    assert Move.from_action(clockwise.action(POSITION.observation, Move(0, 1, 0).action(8)), 8) == (0, 0, 4)


def test_the_eight_all_differ_and_the_first_changes_nothing():
    turned = [Position.from_observation("fit", each.observation(POSITION.observation)) for each in EIGHT]
    assert len(set(turned)) == 8 and turned[0] == POSITION


@pytest.mark.parametrize("symmetry", EIGHT, ids=str)
@pytest.mark.parametrize("rules", ["fit", "puzzle", "boxes", ODD_RULES["five"]], ids=str)
def test_turning_and_then_playing_equals_playing_and_then_turning(rules, symmetry):
    env = BlockVectorEnv(rules, 30, crowding=12)
    observations, info = env.reset(seed=0)
    actions = legal(info["action_mask"], np.random.default_rng(0))
    turned = symmetry.observation(observations)
    masks, mapped = symmetry.mask(observations, info["action_mask"]), symmetry.action(observations, actions)
    for index, position in enumerate(env.positions):
        image = Position.from_observation(rules, {key: part[index] for key, part in turned.items()})
        assert_same(masks[index], image.action_mask)
        (after, outcome), (image_after, image_outcome) = (
            position.after(actions[index]),
            image.after(mapped[index]),
        )
        assert outcome.points == image_outcome.points
        assert_same(image_after.observation, symmetry.observation(after.observation))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("symmetry", EIGHT, ids=str)
def test_the_inverse_restores_the_observation_and_every_action(symmetry, layout):
    observation = to_layout(POSITION.observation, layout)
    turned = symmetry.observation(observation)
    assert_same(turned, to_layout(symmetry.observation(POSITION.observation), layout))
    assert_same(symmetry.inverse.observation(turned), observation)
    assert_same(symmetry.inverse.action_map(turned)[symmetry.action_map(observation)], np.arange(192))


@pytest.mark.parametrize("game", PRESETS)
def test_every_preset_has_all_eight(game):
    assert len(symmetries(game)) == 8


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({"pieces": ["##/#."]}, 2),
        ({"pieces": ["#./#./##"]}, 1),
        ({"pieces": [{"picture": "##", "weight": 2}, "#/#"]}, 4),
        ({"pieces": ["#"], "clears": ["rows"]}, 4),
        ({"pieces": ["#"], "clears": ["boxes"], "box": [2, 3]}, 4),
    ],
)
def test_other_rules_have_only_those_that_keep_their_bag_and_regions(settings, count):
    assert len(symmetries(Rules.from_dict({"size": 6, **settings}))) == count


def test_an_action_or_a_mask_that_does_not_fit_is_refused():
    for action in (-1, 192, 1.0, [1, 2]):
        with pytest.raises(ValueError, match="one action from 0 to 191"):
            EIGHT[1].action(POSITION.observation, action)
    with pytest.raises(ValueError, match=r"shape \(192,\)"):
        EIGHT[1].mask(POSITION.observation, np.ones(300))
