"""Assigning a setting on any environment takes effect or raises."""

import inspect

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from stable_baselines3.common.vec_env import VecMonitor

from blockenv import IllegalMoveError, Position, load_rules
from blockenv.envs.sb3 import BlockVecEnv
from tests.envs.playing import IDS, assert_same, make

KINDS = {
    "make": make,
    "make_vec": lambda **settings: gymnasium.make_vec(IDS["fit"], 4, **settings),
    "BlockVecEnv": lambda **settings: BlockVecEnv(num_envs=4, **settings),
}
LIVE = {
    "crowding": 20,
    "starts": (Position("fit", ["........"] * 7 + ["###....#"], ["####", None, "#"]),),
    "reward": "survival",
    "death_penalty": 7,
    "illegal_action": "raise",
    "render_mode": "ansi",
    "max_episode_steps": 1,
}
FIXED = {"game": "blast", "observation": "flat", "num_envs": 2, "threads": 2, "autoreset_mode": "Disabled"}


def settings_of(env):
    return inspect.signature(type(env)).parameters.keys()


def play(env):
    """Return all that a seeded start, a legal move and the same move again show."""
    is_sb3 = isinstance(env, BlockVecEnv)
    seen = [env.seed(3), env.reset()] if is_sb3 else [env.reset(seed=3)]
    actions = env.action_masks().argmax(-1)
    seen.append(env.get_images() if is_sb3 else env.render())
    try:
        for _ in range(2):
            seen.append(env.step(actions))
    except (IllegalMoveError, gymnasium.error.ResetNeeded) as error:
        seen.append(str(error))
    return seen


@pytest.mark.parametrize("kind", KINDS)
def test_each_setting_takes_effect_when_assigned_or_raises(kind):
    for name in settings_of(KINDS[kind]()):
        env = KINDS[kind]()
        if name in FIXED:
            with pytest.raises(AttributeError, match="cannot change; make a new one"):
                setattr(env, name, FIXED[name])
            assert_same(play(env), play(KINDS[kind]()))
            continue
        setattr(env, name, LIVE[name])
        assert getattr(env, name) == LIVE[name]
        assert_same(played := play(env), play(KINDS[kind](**{name: LIVE[name]})))
        default = play(KINDS[kind]())
        assert data_equivalence(default, play(KINDS[kind]())) and not data_equivalence(default, played), name


@pytest.mark.parametrize("kind", KINDS)
def test_a_bad_value_or_other_rules_are_refused_and_change_nothing(kind):
    env = KINDS[kind](crowding=5)
    with pytest.raises(ValueError, match="crowding must be"):
        env.crowding = -1
    with pytest.raises(AttributeError, match="rules cannot change"):
        env.rules = load_rules("puzzle")
    assert_same(play(env), play(KINDS[kind](crowding=5)))


def test_a_single_environment_refuses_a_step_limit_that_it_would_not_keep():
    with pytest.raises(AttributeError, match=r"give it to gymnasium\.make"):
        make().max_episode_steps = 5


def test_a_setting_changes_in_mid_game_through_each_librarys_wrappers():
    env = make(max_episode_steps=50)
    env.reset(seed=0)
    env.set_wrapper_attr("reward", "survival")
    envs = VecMonitor(BlockVecEnv("fit", 2))
    envs.seed(0), envs.reset()
    envs.set_attr("reward", "survival")
    assert [env.step(0)[1], *envs.step(np.zeros(2, int))[1]] == [1, 1, 1]
    with pytest.raises(AttributeError, match="share one crowding"):
        envs.set_attr("crowding", 3, indices=0)
    with pytest.raises(AttributeError, match="no setting"):
        envs.set_attr("lives", 3)
