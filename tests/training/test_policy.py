"""`AfterstatePolicy` under real SB3, and checkpoints that go in and out of it."""

import dataclasses
import functools
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from blockenv import Game, load_rules
from blockenv.agents import load
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.evaluation import evaluate
from blockenv.training import AfterstatePolicy, PlacementPolicy, load_model

SMALL = {"n_steps": 32, "batch_size": 32, "n_epochs": 2, "seed": 0}
MINE = 'size = 6\npar = 10\npieces = [{ picture = "#" }, { picture = "##" }]\n'


def assert_same_moves(model, agent, moves=150):
    """Along the agent's games, the model picks the agent's move or one that it rates all but the same."""
    games = (Game(agent.rules, number) for number in range(10**9, 10**9 + moves))
    game = next(games)
    for _ in range(moves):
        position = game.position
        move = agent.act(position)
        chosen, _ = model.predict(position.observation, deterministic=True, action_masks=position.action_mask)
        with torch.no_grad():
            observation = model.policy.obs_to_tensor(position.observation)[0]
            ratings = model.policy.get_distribution(observation).distribution.logits[0].numpy()
        action = np.ravel_multi_index(move, (3, *position.board.shape))
        assert ratings[action] == pytest.approx(ratings[int(chosen)], abs=1e-4)
        game.play(move)
        game = next(games) if game.over else game


@pytest.mark.parametrize("game", ["fit", "puzzle", "boxes"])
def test_a_shipped_checkpoint_loads_into_a_maskable_ppo_that_gives_the_same_moves(game):
    model = load_model(game)
    assert isinstance(model, MaskablePPO)
    assert_same_moves(model, load("ppo", game))


def test_it_learns_on_a_plain_environment_and_saves_both_ways(tmp_path):
    env = gymnasium.make("blockenv:BlockFit-v0", illegal_action="raise")
    arguments = {"game": "fit", "actor_widths": (16, 8)}
    model = MaskablePPO(AfterstatePolicy, env, policy_kwargs=arguments, **SMALL)
    before = model.policy.checkpoint()
    after = model.learn(64).policy.checkpoint()
    for name in ("actor", "critic"):
        assert (after.networks[name].layers[0][0] != before.networks[name].layers[0][0]).any()

    after.save(tmp_path / "mine.safetensors")
    assert_same_moves(model, load(f"ppo:{tmp_path / 'mine.safetensors'}"), moves=40)
    assert load_model(tmp_path / "mine.safetensors").policy.checkpoint().digest == after.digest
    model.save(tmp_path / "model.zip")
    assert MaskablePPO.load(tmp_path / "model.zip").policy.checkpoint().digest == after.digest


def test_it_finds_the_legal_moves_itself_so_plain_ppo_can_use_it():
    env = BlockVecEnv("puzzle", 4, illegal_action="raise")
    assert (
        PPO(AfterstatePolicy, env, policy_kwargs={"game": "puzzle"}, **SMALL).learn(128).num_timesteps == 128
    )


def test_its_probabilities_agree_with_each_other_and_obey_a_stricter_mask():
    env = BlockVecEnv("fit", 16, crowding=5)
    env.seed(0)
    policy = load_model("fit", env).policy
    observations = policy.obs_to_tensor(env.reset())[0]
    masks = env.action_masks() & (np.arange(192) % 2 == 0)
    with torch.no_grad():
        actions, values, log_chances = policy(observations, action_masks=masks)
        judged = policy.evaluate_actions(observations, actions, masks)
        distribution = policy.get_distribution(observations, masks)
        torch.testing.assert_close(policy.predict_values(observations), values)
    assert masks[np.arange(16), actions].all()
    assert not distribution.distribution.probs.numpy()[~masks].any()
    torch.testing.assert_close(judged, (values, log_chances, distribution.entropy()))
    torch.testing.assert_close(distribution.log_prob(actions), log_chances)


def test_the_game_is_the_environments_and_another_game_or_observation_is_refused():
    with pytest.raises(ValueError, match="must be told its game"):
        MaskablePPO(AfterstatePolicy, gymnasium.make("CartPole-v1"))
    richer = dataclasses.replace(load_rules("fit"), all_clear_bonus=77)
    assert MaskablePPO(AfterstatePolicy, BlockVecEnv(richer)).policy.rules == richer
    with pytest.raises(ValueError, match="has other rules than the environment"):
        MaskablePPO(AfterstatePolicy, BlockVecEnv(richer), policy_kwargs={"game": "fit"})
    for env in (BlockVecEnv("boxes"), BlockVecEnv("fit", observation="flat")):
        with pytest.raises(ValueError, match="needs the default observation of fit"):
            MaskablePPO(AfterstatePolicy, env, policy_kwargs={"game": "fit"})
    for env in (BlockVecEnv("puzzle"), gymnasium.make("blockenv:BlockPuzzle-v0")):
        with pytest.raises(ValueError, match="is for other rules"):
            load_model("fit", env)


@pytest.mark.parametrize("native", [True, False], ids=["BlockVecEnv", "DummyVecEnv"])
@pytest.mark.parametrize("policy", [AfterstatePolicy, PlacementPolicy])
@pytest.mark.parametrize(
    ("layout", "keys"), [("dict", None), ("dict", ["streak"]), ("flat", None), ("planes", None)], ids=str
)
def test_both_policies_refuse_normalized_observations_with_the_cause(layout, keys, policy, native):
    settings = {"observation": layout, "crowding": 20}
    single = functools.partial(gymnasium.make, "blockenv:BlockFit-v0", **settings)
    games = BlockVecEnv("fit", 8, **settings) if native else DummyVecEnv([single] * 8)
    if layout == "dict" and not keys:
        cause = "VecNormalize only supports"  # SB3 itself refuses MultiBinary.
    elif layout != "dict" and policy is AfterstatePolicy:
        cause = "needs the default observation"
    else:
        cause = "pass norm_obs=False to VecNormalize"
    with pytest.raises(ValueError, match=cause):
        MaskablePPO(policy, VecNormalize(games, norm_obs_keys=keys), **SMALL).learn(256)


@pytest.mark.parametrize("as_given", [str, Path])
def test_a_model_keeps_the_rules_of_a_file_that_is_gone_or_changed(as_given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path("mine.toml")
    path.write_text(MINE)
    rules, env = load_rules(path), BlockVecEnv(path)
    MaskablePPO(AfterstatePolicy, env, policy_kwargs={"game": as_given(path)}).save("model.zip")

    path.write_text("all_clear_bonus = 8\n" + MINE)
    assert MaskablePPO.load("model.zip").policy.rules == rules
    path.unlink()
    MaskablePPO.load("model.zip", BlockVecEnv(rules)).save("again.zip")
    result = evaluate("sb3:again.zip", boards="validation:1", max_moves=3, jobs=1)
    assert (result.rules_hash, result.moves) == (rules.fingerprint, 3)


@pytest.mark.filterwarnings("ignore:.*torch.jit.trace.*")
@pytest.mark.parametrize("trace", [torch.jit.trace, torch.export.export])
def test_tracing_fails_with_a_reason_rather_than_giving_a_constant_action(trace):
    policy = load_model("fit").policy
    observation = policy.obs_to_tensor(Game("fit", 10**9).position.observation)[0]
    with pytest.raises(RuntimeError, match="cannot be traced or exported: its features come from outside"):
        trace(policy, (observation,))
