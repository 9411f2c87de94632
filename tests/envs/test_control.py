"""Choosing where episodes start and what they pay, single and batched."""

import collections
import dataclasses
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from blockenv import Game, Position, load_rules
from blockenv.envs import BlockEnv, BlockVectorEnv, symmetries, to_layout
from tests.envs.playing import LAYOUTS, assert_same, legal, make, mostly_legal, step_as_a_batch_would
from tests.odd_rules import ODD_RULES

BOARD = ["#......."] + ["........"] * 6 + ["#######."]
POSITION = Position("combo", BOARD, ["#", None, "##"], streak=70_000, grace=1)
CHECKERED = ["#.#.#.#.", ".#.#.#.#"] * 4


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "position", [POSITION, POSITION.after((0, 7, 7))[0].after((2, 3, 3))[0]], ids=["held", "empty"]
)
def test_an_episode_from_a_position_is_the_game_from_that_position(position, layout):
    env = BlockEnv("combo", observation=layout, crowding=9)
    observation, info = env.reset(options={"position": position, "board": CHECKERED})
    game = Game.from_position(position, info["board_number"])
    assert game.streak >= 70_000
    while not game.over:
        assert Position.from_observation("combo", observation) == env.position == game.position
        assert observation in env.observation_space
        move = max(game.legal_moves(), key=lambda move: game.position.after(move)[1].points)
        observation, reward, _, _, info = env.step(move.action(8))
        assert (reward, info["score"]) == (game.play(move).points, game.score)


def test_a_grace_is_where_gymnasium_would_flatten_it_and_survives_every_layout_and_symmetry():
    space, seen = BlockEnv("combo").observation_space, POSITION.observation
    assert BlockEnv("combo", observation="flat").observation_space == spaces.flatten_space(space)
    assert_same(to_layout(seen, "flat"), spaces.flatten(space, seen))
    assert to_layout(seen, "planes")[4:, 7, 7].tolist() == [70_000, 1]
    for layout in LAYOUTS:
        turned = to_layout(symmetries("combo")[-1].observation(to_layout(seen, layout)), "dict")
        assert_same([turned["streak"], turned["grace"]], [seen["streak"], seen["grace"]])


@pytest.mark.parametrize(("highest", "kind"), [(127, np.int8), (128, np.int32)])
def test_observations_are_int8_wherever_the_streak_fits(highest, kind):
    rules = dataclasses.replace(load_rules("combo"), highest_streak=highest)
    assert BlockVectorEnv(rules, 2, observation="planes").reset()[0].dtype == kind


def test_a_batch_starts_from_one_position_or_from_a_list():
    envs, other = BlockVectorEnv("combo", 2), Game("combo", 1001).position
    envs.reset(options={"position": POSITION})
    assert envs.positions == [POSITION, POSITION]
    envs.reset(options={"position": [None, other], "reset_mask": np.array([False, True])})
    assert envs.positions == [POSITION, other]


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        (Game("blast", 1).position, "other rules"),
        (Position("combo", CHECKERED, ["##", None, None]), "no legal move"),
        (Position("combo", BOARD, ["#.#", None, None]), "not in the bag"),
        (str(POSITION), "Position.parse reads text"),
    ],
    ids=range(4),
)
def test_a_position_that_cannot_be_played_is_refused_and_changes_nothing(position, cause):
    env = BlockEnv("combo")
    env.reset(options={"position": POSITION})
    with pytest.raises(ValueError, match=cause):
        env.reset(options={"position": position})
    assert env.position == POSITION


@pytest.mark.parametrize("key", ["tray", "streak", "seed", "boardnumber", "positions", "Board"])
@pytest.mark.parametrize("kind", [BlockEnv, BlockVectorEnv])
def test_an_option_that_looks_meant_for_us_gets_a_warning(kind, key):
    with pytest.warns(UserWarning, match=f"reset ignores the option '{key}'"):
        kind().reset(options={key: 1})
    with warnings.catch_warnings(action="error"):
        kind().reset(options={"level": 1, "noise": 2})


def test_a_level_is_crowded_from_its_start_and_a_board_overrides_it():
    level = dataclasses.replace(load_rules("blast"), start=CHECKERED)
    envs = BlockVectorEnv(level, 50)
    assert envs.reset(seed=0)[1]["action_mask"].any(axis=1).all()  # Most first trays are dead.
    assert {position.bits for position in envs.positions} == {level.start_bits}
    envs.reset(options={"board": ["........"] * 8})
    assert {position.bits for position in envs.positions} == {0}
    crowded = BlockVectorEnv(dataclasses.replace(level, redeals=9), 50, crowding=1)
    crowded.reset(seed=0)
    boards = {position.bits for position in crowded.positions}
    assert len(boards) > 1 and all(bits & level.start_bits == level.start_bits for bits in boards)


def test_a_level_that_almost_no_first_tray_fits_is_refused():
    with pytest.raises(ValueError, match="hardly any first tray fits"):
        BlockEnv({"size": 8, "start": CHECKERED, "pieces": ["#", {"picture": "##", "weight": 10**9}]})


def test_each_start_is_drawn_equally_often_however_many_first_trays_are_dead_on_it():
    held = Position("blast", BOARD, ["#", None, "##"])
    envs = BlockVectorEnv("blast", 3000, starts=[CHECKERED, np.eye(8), held])
    _, info = envs.reset(seed=0)
    assert info["action_mask"].any(axis=1).all()
    counts = collections.Counter(position.bits for position in envs.positions)
    assert len(counts) == 3 and all(900 < count < 1100 for count in counts.values())
    for position, number in zip(envs.positions[:50], info["board_number"], strict=False):
        [start] = (each for each in envs.starts if each.bits == position.bits)
        assert position == Game.from_position(start, number).position


def test_starts_change_in_mid_run_and_a_resets_options_override_them():
    envs = BlockVectorEnv("combo", 2, starts=[BOARD], max_episode_steps=2, autoreset_mode="SameStep")
    envs.reset(seed=0)
    running = envs.positions
    envs.starts = [POSITION]
    assert envs.positions == running
    for _ in range(2):
        envs.step(envs.action_masks().argmax(axis=1))
    assert envs.positions == [POSITION] * 2
    envs.reset(options={"board_number": 1001})
    assert envs.positions == [Game("combo", 1001).position] * 2
    envs.starts = None
    assert_same(envs.reset(seed=1), BlockVectorEnv("combo", 2).reset(seed=1))


def test_a_start_is_crowded_from_its_own_board():
    envs = BlockVectorEnv("blast", 50, starts=[np.eye(8)], crowding=1)
    envs.reset(seed=0)
    boards = [position.board for position in envs.positions]
    assert all(board.diagonal().all() for board in boards) and len({board.sum() for board in boards}) > 2


@pytest.mark.parametrize(
    ("starts", "cause"),
    [
        ([], "a list of one or more"),
        (POSITION, "a list of one or more"),
        (BOARD, r"starts\[0\]: the board has"),
        ([BOARD, Game("blast", 1).position], r"starts\[1\]: it is a position of blast"),
        (BlockEnv("blast", starts=[["." * 8] * 8]).starts, "it is a position of blast"),
        ([BOARD, Position("combo", CHECKERED, ["##"])], r"starts\[1\]: no piece of its tray fits"),
    ],
    ids=range(6),
)
def test_starts_that_cannot_be_played_are_refused_and_change_nothing(starts, cause):
    env = BlockEnv("combo", starts=[POSITION])
    with pytest.raises(ValueError, match=cause):
        env.starts = starts
    env.reset()
    assert env.position == POSITION


def test_a_board_that_no_piece_fits_is_refused_as_a_start():
    with pytest.raises(ValueError, match=r"starts\[1\]: hardly any first tray fits"):
        BlockEnv({"size": 8, "pieces": ["##"], "redeals": 3}, starts=[BOARD, CHECKERED])


@pytest.mark.parametrize("reward", ["points", "survival"])
def test_rewards_are_shaped_and_the_score_is_not(reward):
    env, random = make("puzzle", reward=reward, death_penalty=2.5), np.random.default_rng(0)
    _, info = env.reset(options={"board_number": 1001})
    game = Game("puzzle", 1001)
    while not game.over:
        action = legal(info["action_mask"], random)
        _, paid, _, _, info = env.step(action)
        points = game.play(action).points
        assert (paid, info["score"]) == ((points if reward == "points" else 1) - 2.5 * game.over, game.score)
    _, info = env.reset()
    assert env.step(info["action_mask"].argmin())[1] == -2.5


@pytest.mark.filterwarnings("ignore:Many episodes")
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_batch_with_a_grace_and_shaped_rewards_equals_single_environments(mode, layout):
    settings = {"observation": layout, "reward": "survival", "death_penalty": 3, "max_episode_steps": 12}
    ours = BlockVectorEnv("combo", 3, autoreset_mode=mode, **settings)
    theirs = SyncVectorEnv([lambda: make("combo", **settings)] * 3, autoreset_mode=mode)
    start, random = {"seed": [1, 2, 3], "options": {"position": POSITION}}, np.random.default_rng(0)
    assert_same(result := ours.reset(**start), theirs.reset(**start))
    for _ in range(60):
        actions = mostly_legal(result[-1]["action_mask"], random)
        assert_same(result := ours.step(actions), step_as_a_batch_would(theirs, actions))


@pytest.mark.parametrize(
    "settings",
    [{"reward": "lines"}, *({"death_penalty": each} for each in (-1, "1", np.nan, np.inf, True))],
    ids=str,
)
def test_a_bad_reward_setting_is_refused_by_name(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        BlockEnv(**settings)


@pytest.mark.parametrize("kind", [BlockEnv, BlockVectorEnv])
def test_setting_np_random_decides_the_games_that_follow(kind):
    def next_boards(env, seed):
        env.np_random = np.random.default_rng(seed)
        return np.ravel([env.reset()[1]["board_number"] for _ in range(2)]).tolist()

    used = kind()
    used.reset(seed=3)
    assert next_boards(used, 7) == next_boards(kind(), 7) != next_boards(used, 8)


def test_a_spec_with_rules_of_its_own_survives_json():
    for rules in ODD_RULES["six-graceful"], ODD_RULES["six-fair-level"], ODD_RULES["six-wide-boxes"]:
        spec = EnvSpec.from_json(make(rules).spec.to_json())
        assert gymnasium.make(spec).unwrapped.rules.to_dict() == rules.to_dict()
