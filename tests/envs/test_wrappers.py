"""The mask inside the observation."""

import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

from blockenv.envs import MaskInObservation
from tests.envs.playing import IDS, LAYOUTS, assert_same, make

STYLES = {"rllib": ("observations", "action_mask", np.float32), "tianshou": ("obs", "mask", np.bool_)}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("style", STYLES)
def test_each_observation_holds_the_original_and_its_mask(style, layout):
    key, mask_key, mask_type = STYLES[style]
    env, plain = MaskInObservation(make(observation=layout), style), make(observation=layout)
    ours, theirs = env.reset(seed=0), plain.reset(seed=0)
    while True:
        assert ours[0] in env.observation_space and ours[0].keys() == {key, mask_key}
        np.testing.assert_equal(ours[0][key], theirs[0])
        assert_same(ours[0][mask_key], theirs[-1]["action_mask"].astype(mask_type))
        assert_same(ours[1:], theirs[1:])
        if not ours[0][mask_key].any():
            break
        ours, theirs = (each.step(ours[0][mask_key].argmax()) for each in (env, plain))
    with warnings.catch_warnings(action="ignore"):  # It remarks that the environment is wrapped.
        check_env(env)


def test_rllib_gets_the_float_boxes_that_its_masking_module_reads():
    env = MaskInObservation(make(observation="flat"))
    assert env.observation_space["action_mask"] == spaces.Box(0.0, 1.0, (192,), np.float32)
    assert env.observation_space["observations"].dtype == env.reset()[0]["observations"].dtype == np.float32


def test_the_wrapper_survives_pickling_and_remaking_from_its_spec():
    env = MaskInObservation(make(), "tianshou")
    for twin in (pickle.loads(pickle.dumps(env)), gymnasium.make(env.spec)):
        assert_same(twin.reset(seed=1), env.reset(seed=1))


def test_a_batch_or_an_unknown_style_is_refused():
    with pytest.raises(ValueError, match="wraps one environment"):
        MaskInObservation(gymnasium.make_vec(IDS["fit"], 2))
    with pytest.raises(ValueError, match="'rllib', 'tianshou'"):
        MaskInObservation(make(), "sb3")
