"""Users' own SB3 models as agents. They are barely trained: what matters is that we ask them as SB3 would."""

import zipfile

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from blockenv import load_rules
from blockenv.envs import MaskInObservation
from blockenv.evaluation import evaluate
from blockenv.training import AfterstatePolicy
from tests.command_line import output, refusal
from tests.odd_rules import OTHER_TRAYS

SMALL = {"policy_kwargs": {"net_arch": [16]}, "seed": 0}
OWN_RULES = load_rules("fit").to_dict() | {"name": "mine", "all_clear_bonus": 1}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(layout, game="fit"):
    return gymnasium.make("blockenv:BlockFit-v0", game=game, observation=layout)


def scores(env, choose, boards=(1, 2, 3)):
    found = []
    for number in boards:
        (observation, info), over = env.reset(options={"board_number": number}), False
        while not over:
            observation, _, over, _, info = env.step(choose(observation, info["action_mask"].astype(bool)))
        found.append(info["score"])
    return found


def assert_plays_as_predict_does(model, env, game):
    model.save("model.zip")
    result = evaluate("sb3:model.zip", boards="1-3", jobs=1)
    expected = scores(env, lambda seen, mask: model.predict(seen, deterministic=True, action_masks=mask)[0])
    assert (result.rules_hash, result.scores) == (
        load_rules(game).fingerprint,
        expected,
    ) and result.weights_hash


@pytest.mark.parametrize(
    ("layout", "game"),
    [
        ("dict", "fit"),
        ("flat", "puzzle"),
        ("planes", "tenten"),
        ("flat", OWN_RULES),
        ("planes", OTHER_TRAYS["nine-with-everything"]),
        ("dict", OTHER_TRAYS["one-and-four-to-come"]),
    ],
)
def test_a_model_plays_its_own_game_in_the_layout_that_it_was_trained_on(layout, game):
    env = make(layout, game)
    model = MaskablePPO("MultiInputPolicy" if layout == "dict" else "MlpPolicy", env, **SMALL)
    assert_plays_as_predict_does(model, env, game)


@pytest.mark.parametrize("style", ["rllib", "tianshou"])
def test_a_model_may_hold_the_mask_in_its_observation(style):
    env = MaskInObservation(make("flat"), style)
    assert_plays_as_predict_does(MaskablePPO("MultiInputPolicy", env, **SMALL), env, "fit")


def test_an_afterstate_policy_plays_the_game_that_it_names():
    env = make("dict", "tenten")
    MaskablePPO(AfterstatePolicy, env, policy_kwargs={"game": "tenten"}, seed=0).save("model.zip")
    result = evaluate("sb3:model", boards="1-3", max_moves=20, jobs=1)
    assert (result.game, result.illegal) == ("tenten", 0)
    assert "is for tenten" in refusal("benchmark --agent sb3:model.zip --game puzzle")


@pytest.mark.parametrize(
    ("kind", "ratings"),
    [
        (PPO, lambda policy, seen: policy.get_distribution(seen).distribution.logits),
        (DQN, lambda policy, seen: policy.q_net(seen)),
        (QRDQN, lambda policy, seen: policy.quantile_net(seen).mean(1)),
    ],
    ids=["PPO", "DQN", "QRDQN"],
)
def test_a_model_trained_without_masks_plays_its_best_legal_action(kind, ratings):
    env = make("flat")
    model = kind("MlpPolicy", env, **SMALL, **({} if kind is PPO else {"buffer_size": 1}))
    model.save("model.zip")

    def choose(seen, mask):
        rated = ratings(model.policy, model.policy.obs_to_tensor(seen)[0])[0].detach().numpy()
        return np.flatnonzero(mask)[rated[mask].argmax()]

    assert evaluate("sb3:model.zip", "fit", "1-3", jobs=1).scores == scores(env, choose)


def briefly_trained(env, unrecorded=False):
    """`unrecorded` gives the plain action space that a model of an earlier release has."""
    if unrecorded:
        env.action_space = gymnasium.spaces.Discrete(env.action_space.n)
    return MaskablePPO("MlpPolicy", env, n_steps=16, batch_size=16, n_epochs=1, **SMALL).learn(16)


def test_a_model_that_does_not_record_its_game_needs_it_named_and_is_never_guessed():
    model = briefly_trained(make("flat", "tenten"), unrecorded=True)
    model.save("old.zip")
    assert "name it with --game. Its spaces fit puzzle and tenten" in refusal("benchmark --agent sb3:old.zip")
    expected = scores(
        make("flat", "tenten"), lambda seen, mask: model.predict(seen, None, None, True, mask)[0]
    )
    assert evaluate("sb3:old.zip", "tenten", "1-3", jobs=1).scores == expected


def test_a_trained_model_of_a_game_with_a_preview_and_turning_plays():
    rules = OTHER_TRAYS["nine-with-everything"]
    assert_plays_as_predict_does(briefly_trained(make("flat", rules)), make("flat", rules), rules)


def test_a_model_with_no_record_is_refused_for_a_game_that_lacks_the_pieces_that_it_last_saw():
    diagonals = {"size": 10, "pieces": ["#./.#"]}
    briefly_trained(make("flat", diagonals), unrecorded=True).save("old.zip")
    assert "not in the bag of tenten" in refusal("benchmark --agent sb3:old.zip --game tenten")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: VecNormalize(DummyVecEnv([lambda: env])),
        gymnasium.wrappers.NormalizeObservation,
        lambda env: gymnasium.wrappers.TransformObservation(env, lambda seen: 2 * seen - 1, None),
    ],
    ids=["VecNormalize", "NormalizeObservation", "own wrapper"],
)
def test_a_model_trained_on_changed_observations_is_refused(wrap):
    briefly_trained(wrap(make("flat"))).save("model.zip")
    assert "not trained on raw observations" in refusal("benchmark --agent sb3:model.zip --game fit")


def test_a_model_whose_rewards_alone_were_normalised_plays_unless_its_file_cannot_show_that():
    envs = VecNormalize(DummyVecEnv([lambda: make("flat")]), norm_obs=False)
    assert_plays_as_predict_does(model := briefly_trained(envs), make("flat"), "fit")
    model.set_env(envs)  # SB3 forgets the last observations.
    model.save("again.zip")
    assert "does not show whether" in refusal("benchmark --agent sb3:again.zip")


def test_the_command_takes_a_model_only_with_its_prefix():
    MaskablePPO("MlpPolicy", make("flat"), **SMALL).save("model.zip")
    assert "Block Fit" in output("benchmark --agent sb3:model.zip --boards 1-3 --jobs 1")
    assert "write sb3:model.zip" in refusal("benchmark --agent model.zip")


def test_a_model_that_cannot_play_says_why(tmp_path):
    PPO("MlpPolicy", "CartPole-v1", **SMALL).save("cartpole.zip")
    PPO("MlpPolicy", make("flat"), **SMALL).save("fit.zip")
    RecurrentPPO("MlpLstmPolicy", make("flat"), **SMALL).save("recurrent.zip")
    (tmp_path / "short.zip").write_bytes((tmp_path / "fit.zip").read_bytes()[:500])
    zipfile.ZipFile("empty.zip", "w").close()
    for flags, cause in {
        "cartpole.zip": "fit no preset",
        "cartpole.zip --game fit": "no observation layout of fit",
        "fit.zip --game puzzle": "is for fit",
        "recurrent.zip": "not supported",
        "short.zip": "cut short",
        "empty.zip": "holds no policy",
        "absent.zip": "does not exist",
    }.items():
        assert cause in refusal(f"benchmark --agent sb3:{flags}")


def test_a_gpus_generator_is_seeded_for_an_agent_and_restored_afterwards(monkeypatch):
    states = ["the caller's"]  # In place of a GPU's.
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_rng_state_all", lambda: states[-1])
    monkeypatch.setattr(torch.cuda, "set_rng_state_all", states.append)
    monkeypatch.setattr(torch.cuda, "manual_seed_all", states.append)
    for seed in (0, 0, 1):
        evaluate(lambda position: position.legal_moves()[0], "fit", "validation:1", seed=seed, jobs=1)
    first, again, other = states[1::2]
    assert first == again != other
    assert states[::2] == ["the caller's"] * 4
