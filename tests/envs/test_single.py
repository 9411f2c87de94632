"""One environment, as `gymnasium.make` gives it."""

import copy
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from blockenv import Game, IllegalMoveError, Position
from blockenv.agents.baselines import Classic
from blockenv.engine.dealing import FIRST_TRAINING_BOARD, HIGHEST_BOARD_NUMBER
from blockenv.envs import BlockEnv, to_layout
from blockenv.pictures import draw_rgb
from blockenv.rules import PRESETS
from tests.envs.playing import IDS, LAYOUTS, assert_same, legal, make
from tests.odd_rules import ODD_RULES

INFO_KEYS = {"action_mask", "score", "lines", "board_number", "illegal_action"}
SCATTERED = ["#.#.#.#.#.", ".#.#.#.#.#"] * 5


def play_on(env, info, steps):
    random, results = np.random.default_rng(0), []
    for _ in range(steps):
        results.append(env.step(legal(info["action_mask"], random)))
        if results[-1][2] or results[-1][3]:
            results.append(env.reset())
        info = results[-1][-1]
    return results


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("game", [*IDS, "combo"])
def test_gymnasiums_checker_passes_without_a_warning(game, layout):
    with warnings.catch_warnings(action="error"):
        check_env(make(game, observation=layout).unwrapped)


def test_the_spaces_are_the_published_ones():
    env = make("fit")
    streak = spaces.Box(0, 5, (1,), np.int8)
    parts = {"board": spaces.MultiBinary((8, 8)), "tray": spaces.MultiBinary((3, 5, 5)), "streak": streak}
    assert env.observation_space == spaces.Dict(dict(sorted(parts.items())))
    assert (env.action_space, make("puzzle").action_space) == (spaces.Discrete(192), spaces.Discrete(300))
    assert make("fit", observation="flat").observation_space == spaces.flatten_space(env.observation_space)
    assert make("puzzle", observation="planes").observation_space.shape == (5, 10, 10)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rules", [*PRESETS, *ODD_RULES.values()], ids=[*PRESETS, *ODD_RULES])
def test_an_episode_is_the_game_of_its_board_number(rules, layout):
    env, random = make(rules, observation=layout).unwrapped, np.random.default_rng(0)
    classic = Classic(env.rules)
    for seed in (0, None, None):
        observation, info = env.reset(seed=seed)
        game = Game(rules, info["board_number"])
        while True:
            assert_same(observation, to_layout(game.position.observation, layout))
            assert_same(info["action_mask"], game.position.action_mask)
            assert_same(env.action_masks(), game.position.action_mask.astype(bool))
            assert observation in env.observation_space
            assert env.position == Position.from_observation(rules, observation) == game.position
            assert (info.keys(), info["score"], info["illegal_action"]) == (INFO_KEYS, game.score, False)
            if game.over or game.moves == 25:
                break
            clever = env.rules.actions.number(classic.act(game.position))
            action = clever if random.random() < 0.5 else legal(info["action_mask"], random)
            observation, reward, terminated, truncated, info = env.step(action)
            outcome = game.play(action)
            assert (reward, info["lines"]) == (outcome.points, outcome.lines)
            assert_same((terminated, truncated), (game.over, False))


@pytest.mark.parametrize("rules", ["fit", "puzzle", ODD_RULES["eleven"]], ids=str)
def test_every_action_outside_the_mask_ends_the_episode_with_nothing(rules):
    env = BlockEnv(rules, crowding=8)
    for seed in range(4):
        before, start = env.reset(seed=seed)
        for action, allowed in enumerate(start["action_mask"]):
            with warnings.catch_warnings(action="ignore"):
                env.reset(seed=seed)
                observation, reward, terminated, _, info = env.step(action)
            assert info["illegal_action"] == (not allowed) == (reward == 0)
            if not allowed:
                assert terminated and not info["action_mask"].any() and not env.action_masks().any()
                assert_same(observation, before)


def test_an_illegal_action_can_raise_instead_and_play_nothing():
    env = make(illegal_action="raise")
    env.reset(options={"board_number": 1})
    env.step(0)
    before = env.unwrapped.position
    with pytest.raises(IllegalMoveError, match="slot 0 is empty"):
        env.step(0)
    assert env.unwrapped.position == before
    assert env.step(before.action_mask.argmax())[1] > 0


@pytest.mark.parametrize("kind", [int, np.int64, np.uint8, np.int32, np.array])
def test_step_takes_every_kind_of_integer(kind):
    env, plain = make(), make()
    env.reset(seed=1), plain.reset(seed=1)
    assert_same(env.step(kind(64)), plain.step(64))


@pytest.mark.parametrize("action", [-1, 192, 2**70, 1.0, True, None, "3", [3], np.array([3, 4])], ids=repr)
def test_an_action_outside_the_space_raises_and_plays_nothing(action):
    env = BlockEnv()
    env.reset(seed=0)
    before = env.position
    with pytest.raises(ValueError, match="action must be a whole number from 0 to 191"):
        env.step(action)
    assert env.position == before


def test_a_step_before_reset_or_after_the_end_says_so():
    env = BlockEnv()
    for call in (lambda: env.step(0), env.action_masks, lambda: env.position):
        with pytest.raises(ResetNeeded, match="no game has started"):
            call()
    env.reset(seed=0)
    env.step(0), env.step(0)
    with pytest.raises(ResetNeeded, match="the episode has ended"):
        env.step(64)


def test_only_max_episode_steps_truncates():
    assert make().spec.max_episode_steps is None
    env = make(max_episode_steps=2)
    first, second, _ = play_on(env, env.reset(seed=0)[1], 2)
    assert (first[2:4], second[2:4]) == ((False, False), (False, True))
    assert second[-1]["action_mask"].any()


def test_a_seeds_board_numbers_never_change():
    env = make()
    numbers = [env.reset(seed=seed)[1]["board_number"] for seed in (0, None, 2**64 - 1)]
    assert numbers == [1937787458256495, 748367789510494, 577890846667063]


def test_neighbouring_seeds_share_no_games_and_keep_to_training_boards():
    env, numbers = BlockEnv(), []
    for seed in [*range(100), 2**32, 2**63, 2**64 - 1, 2**64, 2**200]:
        numbers += [env.reset(seed=each)[1]["board_number"] for each in [seed] + [None] * 100]
    assert len(set(numbers)) == len(numbers)
    assert min(numbers) >= FIRST_TRAINING_BOARD and max(numbers) <= HIGHEST_BOARD_NUMBER


def test_unseeded_environments_play_different_games():
    assert make().reset()[1]["board_number"] != make().reset()[1]["board_number"]


def test_reset_takes_numpy_seeds_and_ignores_options_that_it_does_not_know():
    assert_same(make().reset(seed=np.uint64(2**63), options={"level": 3}), make().reset(seed=2**63))


def test_options_choose_the_board_number_and_the_cells():
    env, board = make(), ["#######."] + ["........"] * 7
    assert env.reset(options={"board_number": 7})[1]["board_number"] == 7
    assert env.unwrapped.position == Game("fit", 7).position
    assert env.reset()[1]["board_number"] >= FIRST_TRAINING_BOARD
    env.reset(options={"board_number": 7, "board": board})
    assert env.unwrapped.position == Position("fit", board, Game("fit", 7).tray)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seed": -1}, "seed must be"),
        ({"seed": 1.5}, "seed must be"),
        ({"options": "fit"}, "options must be a dict"),
        ({"options": {"board_number": 0}}, "board_number must be"),
        ({"options": {"board_number": 2**53}}, "board_number must be"),
        ({"options": {"board": np.zeros((8, 8))}}, "10×10"),
        ({"options": {"board": ["#" * 10] + ["." * 10] * 9}}, "row 0 of the board .* is full"),
        ({"seed": 5, "options": {"board": SCATTERED, "board_number": 2}}, "no legal move"),
    ],
)
def test_a_bad_reset_names_the_cause_and_leaves_the_game_as_it_was(arguments, cause):
    env = BlockEnv("puzzle")
    _, info = env.reset(seed=0)
    untouched = copy.deepcopy(env)
    with pytest.raises(ValueError, match=cause):
        env.reset(**arguments)
    assert_same(play_on(env, info, 40), play_on(untouched, info, 40))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"game": "tetris"}, "choose from fit, puzzle"),
        ({"observation": "pixels"}, "'dict', 'flat', 'planes'"),
        ({"illegal_action": "ignore"}, "'terminate', 'raise'"),
        ({"render_mode": "human"}, "'ansi', 'rgb_array'"),
        ({"crowding": -1}, "crowding must be"),
    ],
)
def test_a_bad_setting_names_the_choices(settings, cause):
    with pytest.raises(ValueError, match=cause):
        BlockEnv(**settings)


def test_a_rules_file_goes_where_a_name_does(tmp_path):
    (tmp_path / "tiny.toml").write_text('size = 6\npieces = [{ picture = "##" }]')
    assert make(tmp_path / "tiny.toml").reset()[1]["action_mask"].sum() == 3 * 6 * 5


def test_crowding_fills_boards_but_scores_nothing_and_ends_no_game():
    env = BlockEnv(crowding=40)
    starts = [env.reset(seed=seed) for seed in [0] + [None] * 300]
    assert all(info["action_mask"].any() and info["score"] == 0 for _, info in starts)
    cells = [observation["board"].sum() for observation, _ in starts]
    assert min(cells) == 0 and np.median(cells) > 20


def read_only_copy(env):
    buffers = []
    data = pickle.dumps(env, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env)), read_only_copy]
)
def test_a_copy_in_mid_game_goes_on_identically(clone):
    env = make(max_episode_steps=9)
    info = play_on(env, env.reset(seed=3)[1], 4)[-1][-1]
    twin = clone(env)
    assert_same(play_on(env, info, 60), play_on(twin, info, 60))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_returned_arrays_belong_to_the_caller(layout):
    env, twin = make(observation=layout), make(observation=layout)
    env.reset(seed=0), twin.reset(seed=0)
    kept, expected = [], []
    for _ in range(60):
        action = env.unwrapped.action_masks().argmax()
        kept.append(env.step(action))
        observation, *_, info = result = twin.step(action)
        expected.append(copy.deepcopy(result))
        parts = observation.values() if layout == "dict" else [observation]
        for array in (*parts, info["action_mask"], twin.unwrapped.action_masks()):
            array[...] = 1
        if result[2]:
            env.reset(), twin.reset()
    assert_same(kept, expected)


def test_rendering_draws_the_game_and_its_score():
    game, text, picture = Game("fit", 7), make(render_mode="ansi"), make(render_mode="rgb_array")
    game.play(0)
    for env in (text, picture):
        env.reset(options={"board_number": 7})
        env.step(0)
    assert text.render() == str(game)
    assert_same(picture.render(), draw_rgb(game.position, score=game.score))


def test_the_id_works_with_no_import_and_a_step_loads_no_torch():
    code = """
import sys, gymnasium
env = gymnasium.make("blockenv:BlockPuzzle-v0")
env.reset(seed=0)
print(env.step(0)[1] > 0, "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "True False\n"
