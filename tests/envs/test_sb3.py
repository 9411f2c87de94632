"""`BlockVecEnv` and the single environment under the real Stable-Baselines3."""

import copy
import functools
import pickle
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common import evaluation
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

from blockenv import Game
from blockenv.envs.sb3 import BlockVecEnv
from tests.envs.playing import IDS, LAYOUTS, assert_same, legal, make, mostly_legal

TINY = {"batch_size": 64, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}, "seed": 0, "device": "cpu"}
STRICT = {"illegal_action": "raise"}  # So a mask that did not arrive fails the test.
strict_env = functools.partial(gymnasium.make, IDS["fit"], **STRICT)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("game", IDS)
def test_sb3s_checker_passes_and_is_not_warned_about_masks(game, layout):
    with warnings.catch_warnings(record=True, action="always") as caught:
        check_env(make(game, observation=layout), skip_render_check=False)
    assert not [each for each in caught if "illegal action" in str(each.message)]
    assert layout != "flat" or not caught


@pytest.mark.filterwarnings("ignore:Many episodes have ended on an illegal action")
@pytest.mark.parametrize(("count", "threads", "steps"), [(12, 1, 90), (130, 3, 30)])
@pytest.mark.parametrize(("game", "layout"), [("fit", "dict"), ("puzzle", "flat"), ("boxes", "planes")])
def test_a_batch_equals_a_dummy_vec_env_step_for_step(game, layout, count, threads, steps):
    settings = {"observation": layout, "max_episode_steps": 13}
    ours = BlockVecEnv(game, count, threads=threads, **settings)
    theirs = DummyVecEnv([lambda: make(game, **settings)] * count)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    ours.seed(theirs.seed(40))
    assert_same(ours.reset(), theirs.reset())
    random, ends = np.random.default_rng(0), set()
    for _ in range(steps):
        assert_same(get_action_masks(ours), get_action_masks(theirs))
        actions = mostly_legal(ours.action_masks(), random)
        _, _, dones, infos = result = ours.step(actions)
        assert_same((result, ours.reset_infos), (theirs.step(actions), theirs.reset_infos))
        ends |= {info["TimeLimit.truncated"] for done, info in zip(dones, infos, strict=True) if done}
    assert ends == {False, True}


def test_a_death_on_the_last_allowed_step_is_no_timeout():
    def last_step(limit):
        env = BlockVecEnv(max_episode_steps=limit)
        env.seed(0), env.reset()
        for step in range(1, 100):
            _, _, [done], [info] = env.step(env.action_masks().argmax(axis=1))
            if done:
                return step, info["TimeLimit.truncated"]

    length, _ = last_step(None)
    assert [last_step(length - 1), last_step(length)] == [(length - 1, True), (length, False)]


def test_seeds_and_options_serve_one_reset():
    env = BlockVecEnv("fit", 64)

    def numbers():
        env.reset()
        return {info["board_number"] for info in env.reset_infos}

    env.seed(0)
    first, second = numbers(), numbers()
    env.seed(1)
    assert len(first | second | numbers()) == 3 * 64
    env.set_options({"board_number": 9})
    assert numbers() == {9} != numbers()


def test_results_never_change_later_and_a_copy_goes_on_identically():
    env, random = BlockVecEnv("fit", 8), np.random.default_rng(0)
    env.reset()
    env.step(np.zeros(8, int))
    twins, kept, expected = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))], [], []
    for _ in range(30):
        actions = legal(env.action_masks(), random)
        actions.flags.writeable = False
        kept.append([env.step(actions)] * 2)
        expected.append(copy.deepcopy([twin.step(actions) for twin in twins]))
    assert_same(kept, expected)


def test_the_games_attributes_can_be_read():
    env = BlockVecEnv("puzzle", 3, render_mode="rgb_array")
    env.reset()
    assert env.get_attr("position", [2, 0]) == [env.positions[2], env.positions[0]]
    assert_same(env.env_method("action_masks", indices=1), [env.action_masks()[1]])
    assert env.has_attr("action_masks") and not env.has_attr("lives")
    assert env.render().shape[2] == 3
    with pytest.raises(AttributeError, match="action_masks and render"):
        env.env_method("shuffle")


WAYS = {
    "make": strict_env,
    "Monitor": lambda: Monitor(strict_env()),
    "make_vec_env": lambda: make_vec_env(IDS["fit"], 2, env_kwargs=STRICT),
    "BlockVecEnv": lambda: BlockVecEnv("fit", 2, **STRICT),
    "VecMonitor": lambda: VecMonitor(BlockVecEnv("fit", 2, **STRICT)),
    "VecNormalize": lambda: VecNormalize(BlockVecEnv("fit", 2, **STRICT), norm_obs=False),
    "SubprocVecEnv": lambda: SubprocVecEnv([strict_env], start_method="spawn"),
}


@pytest.mark.filterwarnings("ignore:Evaluation environment is not wrapped")
@pytest.mark.parametrize("way", WAYS)
def test_masks_arrive_in_training_and_in_evaluate_policy(way):
    env = WAYS[way]()
    try:
        model = MaskablePPO("MultiInputPolicy", env, n_steps=64, **TINY).learn(64)
        _, lengths = evaluate_policy(model, env, n_eval_episodes=2, return_episode_rewards=True)
    finally:
        env.close()
    assert min(lengths) > 3


@pytest.mark.parametrize("game", ["fit", "combo"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("native", [True, False], ids=["BlockVecEnv", "make_vec_env"])
def test_under_vec_normalize_a_model_learns_from_the_observations_that_it_acted_on(native, layout, game):
    is_dict, acted_on, settings = layout == "dict", [], {"game": game, "observation": layout, "crowding": 20}
    games = (
        BlockVecEnv(num_envs=8, **settings) if native else make_vec_env(IDS["fit"], 8, env_kwargs=settings)
    )
    env = VecNormalize(games, norm_obs_keys=["streak"] if is_dict else None)
    model = MaskablePPO("MultiInputPolicy" if is_dict else "MlpPolicy", env, n_steps=8, **TINY)
    model.learn(64, lambda names, _: acted_on.append(names["obs_tensor"]) or True)
    stored = model.rollout_buffer.observations
    if is_dict:
        acted_on, stored = [each["streak"] for each in acted_on], stored["streak"]
    expected = np.stack(acted_on, axis=1).reshape(stored.shape)
    assert (expected != expected.round()).any()
    np.testing.assert_array_equal(stored, expected)


@pytest.mark.parametrize("layout", ["dict", "flat"])
def test_a_saved_model_loads_onto_a_batch_or_a_single_environment_whichever_it_came_from(layout, tmp_path):
    envs = BlockVecEnv("fit", 2, observation=layout), make(observation=layout)
    for first, second in envs, envs[::-1]:
        MaskablePPO("MultiInputPolicy" if layout == "dict" else "MlpPolicy", first, **TINY).save(
            tmp_path / "m"
        )
        assert MaskablePPO.load(tmp_path / "m", second).n_envs == getattr(second, "num_envs", 1)
    with pytest.raises(ValueError, match="Observation spaces do not match"):
        MaskablePPO.load(tmp_path / "m", BlockVecEnv("boxes", observation=layout))


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("samples/*/*-policy.zip")), ids=lambda path: str(path)[-26:]
)
def test_a_model_of_each_release_loads_onto_a_single_environment_and_plays(path):
    # A zip holds its schedules as bytecode, which only the Python that wrote it can run.
    schedules = dict.fromkeys(("learning_rate", "lr_schedule", "clip_range"), 0.1)
    model = MaskablePPO.load(path, strict_env(max_episode_steps=4), custom_objects=schedules)
    assert evaluate_policy(model, model.get_env(), n_eval_episodes=1)[0] > 0


def test_a_model_saved_with_an_int8_box_loads_onto_a_single_environment(tmp_path):
    as_released = gymnasium.wrappers.DtypeObservation(make(observation="planes"), np.int8)
    MaskablePPO("MlpPolicy", as_released, **TINY).save(tmp_path / "m")
    MaskablePPO.load(tmp_path / "m", strict_env(observation="planes"), n_steps=64).learn(64)


def test_masks_arrive_in_the_evaluation_callback():
    callback = MaskableEvalCallback(VecMonitor(BlockVecEnv("fit", 2, **STRICT)), eval_freq=32, verbose=0)
    env = VecMonitor(BlockVecEnv("fit", 2, **STRICT))
    MaskablePPO("MultiInputPolicy", env, n_steps=32, **TINY).learn(64, callback)
    assert callback.last_mean_reward > 10


@pytest.mark.parametrize("batch", [lambda: BlockVecEnv("fit", 4), lambda: make_vec_env(IDS["fit"], 4)])
def test_a_plain_ppo_runs_and_is_told_once_why_it_learns_little(batch):
    with warnings.catch_warnings(record=True, action="always") as caught:
        PPO("MultiInputPolicy", batch(), n_steps=512, **TINY).learn(2048)
    assert len([each for each in caught if "MaskablePPO" in str(each.message)]) == 1


def test_the_batch_starts_from_positions_and_shapes_its_rewards():
    envs, position = BlockVecEnv("combo", 2, reward="survival", death_penalty=5), Game("combo", 1001).position
    envs.set_options({"position": position})
    assert envs.reset()["grace"].shape == (2, 1) and envs.positions == [position] * 2
    _, rewards, _, infos = envs.step(np.array([position.action_mask.argmax(), position.action_mask.argmin()]))
    assert rewards.tolist() == [1, -5] and infos[1]["terminal_observation"] in envs.observation_space
    assert envs.metadata["render_fps"] == make().metadata["render_fps"]


@pytest.mark.parametrize("make_env", [make, BlockVecEnv])
def test_sb3s_own_evaluation_gets_a_warning_that_it_ignores_the_mask(make_env):
    env = make_env("fit", observation="flat")
    with pytest.warns(UserWarning, match="evaluate_policy and EvalCallback ignore the mask"):
        evaluation.evaluate_policy(MaskablePPO("MlpPolicy", env, device="cpu"), env, warn=False)
