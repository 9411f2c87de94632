"""`PlacementPolicy` and its network: the geometry, every layout, real SB3, and ONNX."""

import gymnasium
import numpy as np
import onnxruntime
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch.utils._pytree import tree_map

from blockenv import Position, Rules, load_rules
from blockenv.envs import MaskInObservation, to_layout
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.observations import LAYOUTS, observation_space
from blockenv.training import PlacementNetwork, PlacementPolicy
from blockenv.training.placement.network import Placements

SMALLEST = Rules.from_dict({"size": 5, "pieces": [{"picture": "#####"}, {"picture": "#./.#"}]})


def played(game, games=16, layout="dict", moves=7):
    """Return the observations and masks of games in which some slots are used and some pieces fit nowhere."""
    env, random = BlockVecEnv(game, games, observation=layout, crowding=12), np.random.default_rng(0)
    env.seed(0)
    env.reset()
    for _ in range(moves):
        masks = env.action_masks()
        observations = env.step((random.random(masks.shape) + masks).argmax(1))[0]
    return observations, env.action_masks()


def rated(network, observations):
    with torch.no_grad():
        return network(tree_map(torch.as_tensor, observations))


@pytest.mark.parametrize("game", ["fit", "puzzle", "boxes", "combo", SMALLEST], ids=str)
def test_it_rates_exactly_the_legal_moves_and_the_same_in_every_layout(game):
    observations, masks = played(game)
    answers = []
    for layout in LAYOUTS:
        torch.manual_seed(0)
        answers.append(
            rated(
                PlacementNetwork(observation_space(load_rules(game), layout)), to_layout(observations, layout)
            )
        )
    assert ((answers[0][0] > -1e7).numpy() == masks).all()
    for other in answers[1:]:
        torch.testing.assert_close(other, answers[0])


def test_a_placement_sums_the_cells_and_the_lines_that_its_piece_covers():
    position = Position("fit", ["#......#"] + ["........"] * 6 + ["###....#"], ["###/#..", None, "#/#/#/#"])
    board, tray = (torch.tensor(position.observation[key])[None].float() for key in ("board", "tray"))
    placements, cells, lines = Placements(board, tray), torch.rand(8, 8), torch.rand(2, 8, 5)
    by_cells = placements.over_cells(cells.view(1, 64, 1))[:, 0]
    by_lines = placements.over_lines(lines[None])[:, 0]
    for move, cell_sum, line_sum in zip(position.legal_moves(), by_cells, by_lines, strict=True):
        covered = np.array(position.cells(move)).T
        assert cell_sum == pytest.approx(cells[*covered].sum())
        crossed = [np.unique(each, return_counts=True) for each in covered]
        expected = sum(lines[axis, at, counts - 1].sum() for axis, (at, counts) in enumerate(crossed))
        assert line_sum == pytest.approx(expected)


def test_a_games_answer_depends_neither_on_its_batch_nor_on_the_order_of_its_slots():
    observations, _ = played("fit")
    network = PlacementNetwork(observation_space(load_rules("fit")))
    ratings, values = rated(network, observations)
    alone = rated(network, {key: part[5:6] for key, part in observations.items()})
    torch.testing.assert_close(alone, (ratings[5:6], values[5:6]))
    rolled = rated(network, observations | {"tray": np.roll(observations["tray"], 1, axis=1)})
    torch.testing.assert_close(rolled, (ratings.roll(64, dims=1), values))


def test_a_huge_streak_and_a_lost_position_get_modest_values_and_the_grace_is_seen():
    network = PlacementNetwork(observation_space(load_rules("combo")))
    board = ["#.#.#.#.", ".#.#.#.#"] * 4
    positions = [Position("combo", board, ["##", None, None], 10**6, grace=grace) for grace in (0, 2)]
    batch = {key: np.stack([each.observation[key] for each in positions]) for key in positions[0].observation}
    ratings, values = rated(network, batch)
    assert (ratings == -1e8).all()
    assert values.abs().max() < 10
    assert values[0] != values[1]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_stock_maskable_ppo_trains_all_its_layers_and_saves_it(layout, tmp_path):
    settings = {"observation": layout, "illegal_action": "raise", "max_episode_steps": 9}
    env = gymnasium.make("blockenv:BlockFit-v0", game="combo", **settings)
    model = MaskablePPO(
        PlacementPolicy, env, n_steps=16, batch_size=16, n_epochs=1, policy_kwargs={"width": 8}
    )
    model.learn(16).save(tmp_path / "model.zip")
    assert all(each.grad.any() for name, each in model.policy.named_parameters() if name.endswith("weight"))
    observations, _ = played("combo", layout=layout)
    loaded = MaskablePPO.load(tmp_path / "model.zip").policy.network
    torch.testing.assert_close(rated(loaded, observations), rated(model.policy.network, observations))


def test_it_exports_to_onnx_with_the_same_actions_for_any_batch(tmp_path):
    network = PlacementNetwork(observation_space(load_rules("fit"), "planes")).eval()
    games = torch.export.Dim("games", max=2**16)
    example = torch.as_tensor(played("fit", 2, "planes", moves=1)[0])
    torch.onnx.export(network, (example,), tmp_path / "policy.onnx", dynamic_shapes=[{0: games}])
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    for games in (1, 64):
        observations, _ = played("fit", games, "planes")
        ratings, values = map(torch.as_tensor, session.run(None, {"observations": observations}))
        expected = rated(network, observations)
        torch.testing.assert_close((ratings, values), expected, atol=1e-5, rtol=1e-4)
        # Two slots with the same piece tie, so the chosen action is compared by its rating.
        torch.testing.assert_close(expected[0].gather(1, ratings.argmax(1, True)), expected[0].amax(1, True))


def test_another_observation_is_refused():
    wrapped = MaskInObservation(gymnasium.make("blockenv:BlockFit-v0", observation="flat"))
    with pytest.raises(ValueError, match="must be in one of blockenv's layouts"):
        MaskablePPO(PlacementPolicy, wrapped)
    with pytest.raises(ValueError, match=r"no observation has shape \(4,\)"):
        MaskablePPO(PlacementPolicy, gymnasium.make("CartPole-v1"))
