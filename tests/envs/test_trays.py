"""The environments and all that reads their observations, under other trays, previews and turning."""

import itertools

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from torch.utils._pytree import tree_map

from blockenv import Game, Position, Rules
from blockenv.agents.afterstates import afterstates, batch_afterstates, observed_records
from blockenv.agents.search.planner import as_records
from blockenv.envs import BlockEnv, BlockVectorEnv, symmetries, to_layout
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.evaluation import evaluate
from blockenv.training import AfterstatePolicy, PlacementNetwork, PlacementPolicy
from tests.envs.playing import LAYOUTS, assert_same, legal, make
from tests.envs.test_vector import NEXT, SAME, play_side_by_side

BAG = [{"pictures": ["##", "###/.#.", "#./#./##", "##/##", "#####", ".##/##."], "ways": "all"}]
GAMES = {
    name: Rules.from_dict({"name": name, "size": 6, "pieces": BAG, "highest_streak": 3, **keys})
    for name, keys in {
        "one": {"tray_size": 1, "cell_points": 0, "cleared_cell_points": 2},
        "four-turning": {"tray_size": 4, "turning": True, "redeals": 2},
        "refill": {"refill": "move", "size": 9},
        "two-and-one": {"refill": "move", "tray_size": 2, "preview": 1},
        "everything": {"refill": "move", "tray_size": 2, "preview": 4, "turning": True, "streak_grace": 2},
    }.items()
}
each_game = pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)
each_layout = pytest.mark.parametrize("layout", LAYOUTS)


def crowded(rules, layout="dict", count=12):
    env = BlockVectorEnv(rules, count, observation=layout, crowding=9)
    return env, *env.reset(seed=0)


def row(observations, index):
    return tree_map(lambda part: part[index], observations)


def test_a_preview_follows_the_tray_in_planes_and_is_where_gymnasium_would_flatten_it():
    position = Position(GAMES["everything"], ["." * 6] * 6, ["##", "##/##"], 3, 1, ["#####", "#/#"])
    seen = position.observation
    assert seen["preview"].sum(axis=(1, 2)).tolist() == [5, 2, 0, 0]
    assert to_layout(seen, "planes").sum(axis=(1, 2)).tolist() == [0, 2, 4, 5, 2, 0, 0, 3 * 36, 36]
    assert_same(to_layout(seen, "flat"), spaces.flatten(BlockEnv(position.rules).observation_space, seen))
    assert "preview" not in BlockEnv(GAMES["refill"]).reset()[0]


@each_layout
@each_game
def test_an_episode_is_the_game_of_its_board_number_and_passes_gymnasiums_checker(rules, layout, recwarn):
    env, random = make(rules, observation=layout, render_mode="ansi").unwrapped, np.random.default_rng(0)
    observation, info = env.reset(seed=0)
    game = Game(rules, info["board_number"])
    while not game.over:
        assert env.position == Position.from_observation(rules, observation) == game.position
        assert_same(observation, to_layout(game.position.observation, layout))
        assert_same(info["action_mask"], game.position.action_mask)
        assert env.render() == str(game)
        action = legal(info["action_mask"], random)
        observation, reward, terminated, _, info = env.step(action)
        assert (reward, terminated) == (game.play(action).points, game.over)
    check_env(env)
    assert not recwarn.list


@pytest.mark.filterwarnings("ignore:Many episodes")
@pytest.mark.parametrize(("mode", "layout"), [(NEXT, "dict"), (SAME, "flat"), (NEXT, "planes")])
@each_game
def test_a_batch_with_starts_equals_single_environments(rules, mode, layout):
    game = Game(rules, 1001)
    after = game.position.after(game.legal_moves()[0])[0]
    settings = {"game": rules, "observation": layout, "starts": [np.eye(rules.size), game.position, after]}
    assert (True, False) in play_side_by_side(19, mode, 25, crowding=3, **settings)


@each_game
def test_an_episode_from_a_position_goes_on_as_a_game_from_it_does(rules):
    first = Game(rules, 1001).position
    for start in first, first.after(first.legal_moves()[0])[0]:
        for env, options in (BlockEnv(rules), {"position": start}), (BlockEnv(rules, starts=[start]), None):
            game = Game.from_position(start, env.reset(seed=0, options=options)[1]["board_number"])
            while not game.over:
                assert env.position == game.position
                action = game.position.action_mask.argmax()
                env.step(action), game.play(action)


@each_game
def test_layouts_convert_given_the_game(rules):
    batches = {layout: crowded(rules, layout)[1] for layout in LAYOUTS}
    for source, target in itertools.product(LAYOUTS, repeat=2):
        assert_same(to_layout(batches[source], target, rules), batches[target])


@pytest.mark.parametrize("layout", ["flat", "planes"])
@pytest.mark.parametrize("name", ["one", "four-turning", "everything"])
def test_an_array_with_another_number_of_pieces_is_refused_without_its_game(name, layout):
    with pytest.raises(ValueError, match=r"give (its|their) game"):
        to_layout(crowded(GAMES[name], layout)[1], "dict")


@each_layout
@each_game
def test_afterstates_of_observations_are_those_of_their_positions(rules, layout):
    env, observations, info = crowded(rules, layout)
    ours, theirs = observed_records(rules, observations)[1], as_records(env.positions)[1]
    assert_same(ours["picture"], theirs["picture"])
    moves = batch_afterstates(rules, observations)
    assert_same((moves.games, moves.actions), info["action_mask"].nonzero())
    assert_same(moves.features, np.concatenate([afterstates(each).features for each in env.positions]))


@each_layout
@each_game
def test_a_symmetry_maps_every_legal_move_to_one_that_covers_the_same_cells(rules, layout):
    env, observations, info = crowded(rules, layout, count=4)
    assert len(symmetries(rules)) == 8
    for symmetry in symmetries(rules):
        turned, mapped = symmetry.observation(observations), symmetry.action_map(observations)
        assert_same(symmetry.inverse.observation(turned), observations)
        back = np.take_along_axis(symmetry.inverse.action_map(turned), mapped, 1)
        assert (back == np.arange(rules.action_count)).all()
        masks = symmetry.mask(observations, info["action_mask"])
        for index, position in enumerate(env.positions):
            image = Position.from_observation(rules, row(turned, index))
            assert_same(masks[index], image.action_mask)
            for action in np.flatnonzero(position.action_mask)[::7]:
                after, image_after = position.after(action)[0], image.after(mapped[index, action])[0]
                assert_same(image_after.observation, symmetry.observation(after.observation))


@each_layout
@each_game
def test_the_placement_network_rates_exactly_the_legal_moves(rules, layout):
    env, observations, info = crowded(rules, layout)
    ratings, _ = PlacementNetwork(env.single_observation_space)(tree_map(torch.as_tensor, observations))
    assert_same((ratings > -1e7).numpy(), info["action_mask"].astype(bool))


def test_the_placement_network_sees_the_order_of_the_preview():
    rules = GAMES["everything"]
    env, seen, _ = crowded(rules)
    network, seen = PlacementNetwork(env.single_observation_space), tree_map(torch.as_tensor, seen)
    assert not network(seen)[0].allclose(network(seen | {"preview": seen["preview"].flip(1)})[0], atol=1e-6)


@pytest.mark.parametrize(
    ("policy", "make_env"),
    [
        (AfterstatePolicy, BlockVecEnv),
        (PlacementPolicy, lambda *rules, **settings: BlockVecEnv(*rules, observation="planes", **settings)),
        (PlacementPolicy, lambda *rules, **each: gymnasium.wrappers.FlattenObservation(make(*rules, **each))),
    ],
    ids=["afterstates", "planes", "wrapped"],
)
def test_each_policy_learns_under_sb3_and_its_saved_model_is_judged(policy, make_env, tmp_path):
    env = make_env(GAMES["everything"], illegal_action="raise")
    model = MaskablePPO(policy, env, n_steps=16, batch_size=16, n_epochs=1, seed=0).learn(16)
    model.save(tmp_path / "model.zip")
    assert all(each.grad.any() for name, each in model.policy.named_parameters() if "bias" not in name)
    assert evaluate(f"sb3:{tmp_path}/model.zip", boards="validation:2", max_moves=5, jobs=1).moves > 5
