"""The native vector environment, against Gymnasium's own over single environments."""

import copy
import gc
import inspect
import multiprocessing
import pickle
import threading
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from torch.utils._pytree import tree_map

from blockenv import IllegalMoveError, Rules
from blockenv.engine.dealing import FIRST_TRAINING_BOARD
from blockenv.envs import BlockVectorEnv
from blockenv.envs.episodes import OWN_KERNEL
from tests.envs.playing import (
    IDS,
    LAYOUTS,
    allowing_all_if_empty,
    assert_same,
    legal,
    make,
    mostly_legal,
    step_as_a_batch_would,
)
from tests.odd_rules import ODD_RULES

NEXT, SAME, DISABLED = AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP, AutoresetMode.DISABLED
OTHER = Rules.from_dict(
    {"size": 6, "pieces": ["###/#..", "####"], "tray_size": 2, "turning": True, "redeals": 1}
)


def make_vec(count, game="fit", **settings):
    return gymnasium.make_vec(IDS["fit"], count, game=game, **settings)


def play_on(env, steps):
    random = np.random.default_rng(0)
    return [env.step(legal(env.action_masks(), random)) for _ in range(steps)]


def play_side_by_side(count, mode, steps, threads=1, **settings):
    """Return the kinds of end that were met, as (terminated, truncated)."""
    ours = make_vec(count, autoreset_mode=mode, threads=threads, **settings)
    theirs = SyncVectorEnv([lambda: make(**settings)] * count, autoreset_mode=mode)
    assert ours.single_observation_space == theirs.single_observation_space
    assert ours.action_space == theirs.action_space
    seeds, random, ends = [7 * index for index in range(count)], np.random.default_rng(0), set()
    assert_same(ours.reset(seed=seeds), theirs.reset(seed=seeds))
    for _ in range(steps):
        assert_same(ours.action_masks(), allowing_all_if_empty(np.array(theirs.call("action_masks"))))
        actions = mostly_legal(ours.action_masks(), random)
        _, _, terminated, truncated, _ = result = ours.step(actions)
        assert_same(result, step_as_a_batch_would(theirs, actions))
        ends |= set(zip(terminated.tolist(), truncated.tolist(), strict=True))
        if mode is DISABLED and (ended := terminated | truncated).any():
            (observations, infos), expected = (
                env.reset(options={"reset_mask": ended}) for env in (ours, theirs)
            )
            assert_same(infos["action_mask"].astype(bool), ours.action_masks())
            for key in ("action_mask", "score", "board_number"):
                infos[key][~ended] = 0  # Gymnasium gives these only for the games that it has reset.
            assert_same((observations, infos), expected)
    return ends


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("game", IDS)
def test_a_batch_equals_single_environments_step_for_step(game, mode, layout):
    ends = play_side_by_side(12, mode, 90, game=game, observation=layout, max_episode_steps=13)
    assert len(ends) == 4  # So a death on the last allowed step was among them, and it terminated.


@pytest.mark.parametrize("rules", ODD_RULES.values(), ids=ODD_RULES)
def test_a_crowded_batch_under_odd_rules_equals_single_environments(rules):
    assert len(play_side_by_side(5, SAME, 40, game=rules, observation="planes", crowding=6)) == 2


@pytest.mark.parametrize(("rules", "games"), [("fit", 2**15), ("puzzle", 300), (OTHER, 300)], ids=str)
@pytest.mark.filterwarnings("ignore:Many episodes")
def test_a_batch_with_a_kernel_of_its_own_equals_a_smaller_one(rules, games):
    large, small = (make_vec(count, rules, crowding=4) for count in (games, OWN_KERNEL - 1))
    seeds, random = list(range(large.num_envs)), np.random.default_rng(0)
    large.reset(seed=seeds), small.reset(seed=seeds[: small.num_envs])
    for _ in range(30):
        actions = np.resize(mostly_legal(small.action_masks(), random), games)
        ours = tree_map(lambda part: part[: small.num_envs], large.step(actions))
        assert_same(ours, small.step(actions[: small.num_envs]))


@pytest.mark.parametrize("mode", [NEXT, SAME])
def test_a_batch_on_threads_equals_single_environments(mode):
    play_side_by_side(150, mode, 20, threads=3, max_episode_steps=13)


@pytest.mark.parametrize(("count", "threads"), [(1, 4), (65, 2), (3001, 2), (3001, 7)])
def test_threads_change_no_result(count, threads):
    one, many = (
        make_vec(count, threads=each, autoreset_mode=SAME, observation="flat") for each in (1, threads)
    )
    one.reset(seed=0), many.reset(seed=0)
    random = np.random.default_rng(0)
    for _ in range(25):
        actions = legal(one.action_masks(), random)
        assert_same(many.step(actions)[:4], one.step(actions)[:4])


@pytest.mark.parametrize("closed", [True, False])
def test_threads_end_when_a_batch_is_closed_or_dropped(closed):
    before = set(threading.enumerate())
    env = make_vec(256, threads=3)
    env.reset(seed=0)
    play_on(env, 2)
    threads = set(threading.enumerate()) - before
    if closed:
        env.close()
    else:
        del env
        gc.collect()
    for thread in threads:
        thread.join(30)
    assert threads and not any(thread.is_alive() for thread in threads)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_batch_on_threads_plays_on_in_a_forked_process():
    env = make_vec(256, threads=2)
    env.reset(seed=0)
    play_on(env, 2)
    child = multiprocessing.get_context("fork").Process(target=play_on, args=(env, 2), daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0


def test_make_vec_is_native_and_states_its_mode():
    env = gymnasium.make_vec(IDS["puzzle"], num_envs=3)
    assert (type(env), env.rules.name, env.metadata["autoreset_mode"]) == (BlockVectorEnv, "puzzle", NEXT)
    assert make_vec(3, autoreset_mode="SameStep").metadata["autoreset_mode"] is SAME
    assert BlockVectorEnv.metadata["autoreset_mode"] is NEXT


@pytest.mark.parametrize("mode", [NEXT, SAME])
@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_no_mask_is_empty_and_only_an_ignored_action_may_be_anything(game, mode):
    env, random, ends = make_vec(64, game, autoreset_mode=mode), np.random.default_rng(0), 0
    _, info = env.reset(seed=0)
    for _ in range(40):
        _, _, terminated, _, info = env.step(mostly_legal(info["action_mask"], random))
        assert info["action_mask"].any(axis=1).all()
        assert_same(info["action_mask"].all(axis=1), terminated & (mode is NEXT))
        assert_same(env.action_masks(), info["action_mask"].astype(bool))
        ends += terminated.sum()
    assert ends > 64


def test_a_truncated_game_keeps_its_true_mask_for_bootstrapping():
    env = make_vec(2, max_episode_steps=1)
    env.reset(seed=0)
    *_, truncated, info = env.step([0, 0])
    assert truncated.all()
    assert_same(info["action_mask"], np.array([position.action_mask for position in env.positions]))


@pytest.mark.parametrize("ignored", [-1, 10**6, 2**70, None, float("nan")], ids=repr)
def test_the_action_for_a_finished_game_is_ignored_whatever_it_is(ignored):
    env = make_vec(2)
    env.reset(seed=0)
    env.step([0, 0])
    assert env.step([0, env.action_masks()[1].argmax()])[2].tolist() == [True, False]
    twin, action = copy.deepcopy(env), int(env.action_masks()[1].argmax())
    assert_same(env.step([ignored, action]), twin.step([0, action]))


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([0, 0, 192], "game 2's action must be a whole number from 0 to 191, not 192"),
        ([0, -1, 0], "game 1's action"),
        (np.array([0, 0, 2**63], np.uint64), "game 2's action"),
        (np.zeros(3), "game 0's action"),
        (np.zeros(3, bool), "game 0's action"),
        ([0, 0], r"shape \(3,\)"),
        ([[0], [0], [0]], r"shape \(3,\)"),
        (0, r"shape \(3,\)"),
    ],
)
def test_a_batch_with_one_bad_action_is_refused_whole(actions, cause):
    env = make_vec(3)
    env.reset(seed=0)
    before = env.positions
    with pytest.raises(ValueError, match=cause):
        env.step(actions)
    assert env.positions == before


def test_with_raise_one_illegal_action_refuses_the_batch():
    env = make_vec(3, illegal_action="raise")
    env.reset(seed=0)
    env.step([0, 0, 0])
    before, actions = env.positions, env.action_masks().argmax(axis=1)
    actions[2] = 0
    with pytest.raises(IllegalMoveError, match=r"in game 2, .* slot 0 is empty"):
        env.step(actions)
    assert env.positions == before


def test_a_step_before_reset_or_after_an_end_without_autoreset_says_so():
    env = make_vec(2, autoreset_mode=DISABLED)
    with pytest.raises(ResetNeeded, match="no game has started"):
        env.step([0, 0])
    with pytest.raises(ResetNeeded, match="no game has started"):
        env.reset(options={"reset_mask": np.array([True, False])})
    env.reset()
    env.step([0, 0]), env.step([0, 0])
    with pytest.raises(ResetNeeded, match="reset_mask"):
        env.step([64, 64])


@pytest.mark.parametrize("mode", [NEXT, SAME])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_returned_array_changes_later_and_no_action_array_is_changed(layout, mode):
    env, random = make_vec(130, observation=layout, autoreset_mode=mode, threads=2), np.random.default_rng(0)
    kept = [env.reset(seed=0)]
    expected = copy.deepcopy(kept)
    for _ in range(20):
        masks = env.action_masks()
        actions = np.where(masks.all(axis=1), -1, legal(masks, random)).repeat(2)[::2]
        expected.append(copy.deepcopy((masks, actions)))
        kept += [(masks, actions), env.step(actions)]
        expected.append(copy.deepcopy(kept[-1]))
    env.reset()
    assert_same(kept, expected)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_goes_on_identically(clone):
    env = make_vec(70, threads=2, max_episode_steps=12)
    env.reset(seed=0)
    play_on(env, 12)
    twin = clone(env)
    assert_same(play_on(env, 30), play_on(twin, 30))


def test_neighbouring_seeds_share_no_games_and_keep_to_training_boards():
    env = make_vec(512)
    seeds = [each for seed in (0, 1, 2, np.int64(3), 2**64 - 1) for each in (seed, None, None)]
    numbers = np.concatenate([env.reset(seed=seed)[1]["board_number"] for seed in seeds])
    assert len(set(numbers)) == len(numbers) and numbers.min() >= FIRST_TRAINING_BOARD
    assert_same(env.reset(seed=0)[1]["board_number"], numbers[:512])


def test_options_go_to_every_game_or_one_to_each():
    env = make_vec(2)
    assert env.reset(options={"board_number": 5, "level": 1})[1]["board_number"].tolist() == [5, 5]
    assert env.reset(options=[{"board_number": 1}, {"board_number": 2}])[1]["board_number"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seed": [1, 2, 3]}, "3 seeds for 2 games"),
        ({"seed": [1, -2]}, "seed must be"),
        ({"options": [{}]}, "1 sets of options for 2 games"),
        ({"options": [{"board_number": 1}, {"board_number": 0}]}, "board_number must be"),
        ({"options": {"reset_mask": [0, 1]}}, "reset_mask must be a bool array"),
    ],
)
def test_a_bad_reset_names_the_cause_and_changes_nothing(arguments, cause):
    env = make_vec(2)
    env.reset(seed=0)
    before = env.positions
    with pytest.raises(ValueError, match=cause):
        env.reset(**arguments)
    assert env.positions == before


@pytest.mark.parametrize(
    "setting",
    [{"num_envs": 0}, {"num_envs": 10**9}, {"threads": 0}, {"max_episode_steps": 0}, {"autoreset_mode": "x"}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        BlockVectorEnv(**setting)


@pytest.mark.parametrize("mode", [NEXT, SAME])
def test_gymnasiums_episode_statistics_equal_the_scores(mode):
    if mode is SAME and "SAME_STEP" not in inspect.getsource(RecordEpisodeStatistics):
        pytest.skip("this Gymnasium's wrapper knows only next-step autoreset")
    env, random = RecordEpisodeStatistics(make_vec(8, autoreset_mode=mode)), np.random.default_rng(0)
    _, info = env.reset(seed=0)
    scores = []
    for _ in range(40):
        _, _, terminated, _, info = env.step(legal(info["action_mask"], random))
        scores += info.get("final_info", info)["score"][terminated].tolist()
    assert len(scores) > 8 and list(env.return_queue) == scores


def test_masks_arrive_through_an_async_vector_env():
    theirs, ours = AsyncVectorEnv([make] * 2, context="spawn"), make_vec(2)
    random = np.random.default_rng(0)
    try:
        assert_same(ours.reset(seed=[3, 4]), theirs.reset(seed=[3, 4]))
        for _ in range(30):
            actions = legal(np.array(theirs.call("action_masks")), random)
            assert_same(ours.step(actions), step_as_a_batch_would(theirs, actions))
    finally:
        theirs.close()


def test_a_batch_that_ignores_its_masks_is_warned_once_but_not_for_a_few_steps():
    env = make_vec(256, autoreset_mode=SAME)
    env.reset(seed=0)
    env.action_space.seed(0)
    with warnings.catch_warnings(record=True, action="always") as caught:
        for step in range(100):
            env.step(env.action_space.sample())
            assert step > 10 or not caught
    assert ["MaskablePPO" in str(each.message) for each in caught] == [True]


def test_each_game_is_rendered():
    env, single = make_vec(2, render_mode="ansi"), make(render_mode="ansi")
    env.reset(seed=[1, 2]), single.reset(seed=2)
    assert len(env.render()) == 2 and env.render()[1] == single.render()
