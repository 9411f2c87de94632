"""The names that release 0.2.0's manual shows only in prose and tables, used as it says. One test a page."""

from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from sb3_contrib import MaskablePPO

import blockenv.envs
from blockenv import Game, IllegalMoveError, Move, Outcome, Piece, Position, Rules, load_rules
from blockenv.agents import Advice, HintAgent, board_value, can_place_whole, hint, load, loss_chance
from blockenv.agents.afterstates import afterstates, feature_names, observation_features
from blockenv.envs import MaskInObservation, symmetries
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.evaluation import AgentError, BatchPolicy, Interrupted, evaluate, review, validation_boards
from blockenv.pictures import draw_rgb, draw_text
from blockenv.training import (
    AfterstatePolicy,
    SearchSettings,
    TrainingSettings,
    TrainingStopped,
    load_model,
    resume,
    train,
)
from tests.released.behaviour import LATER_SAMPLES

FIT = "blockenv:BlockFit-v0"
BOARD = ["........"] * 7 + ["###....#"]
POSITION = Position("fit", BOARD, ["##/#.", None, "####"], streak=1)
SETTINGS = {
    "game": "combo",
    "observation": "flat",
    "illegal_action": "raise",
    "reward": "survival",
    "death_penalty": 5,
    "max_episode_steps": 9,
    "crowding": 3,
    "render_mode": "ansi",
}
TRAINING_KEYS = """seed steps search_rounds minutes games round_moves crowding point_reward death_penalty
    danger_power shortlist actor_widths critic_widths learning_rate batch_size epochs discount gae_lambda
    clip_range entropy_bonus checks check_games save_seconds"""
SEARCH_KEYS = """boards points_share caution game_moves trays discount promise_discount danger_bias
    rival_share plain_share tweedie_power memory reuse batch_size learning_rate following first_width
    second_width sieve_width scout_width"""


def values(thing, names):
    return {name: getattr(thing, name) for name in names.split()}


def test_games():
    game = Game("combo", board_number=7)
    state = {"streak": 0, "grace": 0, "score": 0, "moves": 0, "over": False, "board_number": 7}
    assert values(game, " ".join(state)) == state
    assert isinstance(game.rules, Rules) and game.board.shape == (8, 8) and Game("fit").board_number > 0
    piece = game.tray[0]
    assert isinstance(piece, Piece) and game.rules.pieces[piece.id].picture == piece.picture
    assert np.max(piece.cells, axis=0).tolist() == [piece.height - 1, piece.width - 1]

    move = game.legal_moves()[-1]
    assert Move.from_action(move.action(8), 8) == Move(move.slot, move.row, move.col)
    outcome = game.play(tuple(move))
    assert isinstance(outcome, Outcome) and outcome.points == game.score
    assert values(outcome, "lines rows columns boxes") == {"lines": 0, "rows": (), "columns": (), "boxes": ()}
    with pytest.raises(IllegalMoveError):
        game.play(move)
    assert game.record() == {"format": 1, "game": "combo", "board_number": 7, "actions": list(game.actions)}
    assert game.copy().position == game.copy(board_number=8).position == game.position
    assert Game.from_position(game.position, board_number=9).position == game.position


def test_positions():
    assert (POSITION.rules, POSITION.bits, POSITION.approximate) == (
        load_rules("fit"),
        0b10000111 << 56,
        False,
    )
    assert Position("fit", POSITION.board, [POSITION.tray[0].id, None, [[1, 1, 1, 1]]], 1) == POSITION
    assert Position("combo", BOARD, ["#", None, None], streak=2, grace=1).grace == 1
    assert POSITION.action_mask.sum() == len(POSITION.legal_moves())
    assert Position.from_observation("fit", POSITION.observation) == POSITION
    assert (
        Position.from_dict(POSITION.to_dict()) == Position.parse(draw_text(POSITION), game="fit") == POSITION
    )
    emptied, _ = Position("fit", BOARD, ["#", None, None]).after((0, 0, 0))
    assert emptied.dealt(3) == emptied.dealt(np.random.default_rng(3))
    assert draw_rgb(POSITION, highlight={(0, 0): 3}, cell=16).size < draw_rgb(POSITION).size
    assert load_rules(POSITION.rules.to_dict()).fingerprint == "a57adc617d3cf4f1"


def test_single_environments():
    env = gymnasium.make(FIT, **SETTINGS)
    env.np_random = np.random.default_rng(0)
    observation, info = env.reset(options={"board": BOARD, "board_number": 7})
    assert info.keys() >= {"action_mask", "score", "lines", "board_number", "illegal_action"}
    assert (env.unwrapped.action_masks() == info["action_mask"]).all() and "#" in env.render()
    assert blockenv.envs.to_layout(observation, "planes").shape == (6, 8, 8)
    with pytest.raises(IllegalMoveError):
        env.step(info["action_mask"].argmin())
    assert env.step(info["action_mask"].argmax())[1] == 1

    env = gymnasium.make("blockenv:BlockPuzzle-v0", render_mode="rgb_array")
    assert MaskInObservation(env, style="tianshou").reset(seed=0)[0].keys() == {"obs", "mask"}
    assert env.render().ndim == 3


@pytest.mark.parametrize("mode", AutoresetMode)
def test_batches(mode):
    envs = gymnasium.make_vec(FIT, num_envs=2, threads=2, autoreset_mode=mode, **SETTINGS)
    envs.reset(seed=[1, 2], options=[{"board_number": 7}, {"board_number": 8}])
    envs.step(envs.unwrapped.action_masks().argmax(axis=1))
    envs.reset(options={"reset_mask": np.array([True, False])})
    assert [each.tray.count(None) for each in envs.unwrapped.positions][1] == 1
    envs.close()


def test_sb3_batches():
    envs = BlockVecEnv(num_envs=2, threads=1, **SETTINGS | {"max_episode_steps": 1})
    envs.reset()
    infos = envs.step(np.argmax(envs.env_method("action_masks"), axis=1))[3]
    assert infos[0].keys() >= {"terminal_observation", "TimeLimit.truncated"}


def test_afterstates_and_symmetries():
    fields = values(afterstates(POSITION), "games actions points streaks boards words features")
    assert {len(each) for each in fields.values()} == {len(POSITION.legal_moves())}
    observations = {key: value[None] for key, value in POSITION.observation.items()}
    columns = len(dict(feature_names("fit")))
    assert fields["features"].shape[1] == observation_features("fit", observations).shape[1] == columns
    assert symmetries("fit")[0].action_map(POSITION.observation)[:3].tolist() == [0, 1, 2]


def test_hints():
    advice = hint(game := Game("fit", 1001), agent=None, effort="deep", goal="points")
    assert isinstance(advice, Advice) and isinstance(load("hint", "fit"), HintAgent)
    assert values(advice, "goal untrained approximate") == {
        "goal": "points",
        "untrained": False,
        "approximate": False,
    }
    other = advice.alternatives[0]
    assert (other.action, other.cells) == (other.move.action(8), game.position.cells(other.move))
    assert hint([game])[0] == hint(game.position)
    (value,) = board_value([POSITION], goal="points")
    assert all(isinstance(each, float) for each in values(value, "risk promise worth").values())
    assert can_place_whole(POSITION) and 0 <= loss_chance(POSITION) < 0.01
    path = LATER_SAMPLES / "trained.safetensors"
    for name in ("hint", "points", "ppo"):
        start = Game(LATER_SAMPLES / "mine.toml", 1001).position
        assert load(f"{name}:{path}").act(start) in start.legal_moves()


class FirstMove:
    def act(self, position):
        return position.legal_moves()[0]


def test_evaluation():
    boards = validation_boards(count=2, skip=1)
    assert list(boards) == [1_000_000_001, 1_000_000_002]
    batch = BatchPolicy(lambda _, masks: masks.argmax(axis=1), "dict")
    with ThreadPoolExecutor(1) as executor:
        expected = evaluate(FirstMove(), "fit", boards, executor=executor)
    for agent in (FirstMove().act, batch, f"{__name__}:FirstMove"):
        assert evaluate(agent, "fit", boards, jobs=1).games == expected.games

    def interrupt(_):
        raise KeyboardInterrupt

    for agent, error in [(lambda _: "no move", AgentError), (interrupt, Interrupted)]:
        with pytest.raises(error) as raised:
            evaluate(agent, "fit", boards)
        assert hasattr(raised.value, "result")


def test_reviews():
    game = Game("fit", 1001)
    while not game.over:
        game.play(game.legal_moves()[0])
    assert review(game, goal="points", effort="quick", agent=None).mistakes[0].points_lost > 0


def test_training(tmp_path):
    search = SearchSettings(**values(SearchSettings(), SEARCH_KEYS))
    assert TrainingSettings(**values(TrainingSettings(), TRAINING_KEYS), search=search) == TrainingSettings()
    assert issubclass(TrainingStopped, BaseException)

    small = TrainingSettings(
        steps=64, search_rounds=0, games=8, round_moves=8, batch_size=32, checks=1, check_games=1
    )
    start, where = LATER_SAMPLES / "exported.safetensors", {"device": "cpu", "jobs": 1, "cluster": None}
    agent = train(None, tmp_path / "run", small, start=start, **where)
    assert resume(tmp_path / "run", **where) == agent == tmp_path / "run" / "agent.safetensors"
    files = {
        "latest.safetensors",
        "progress.csv",
        "curve.png",
        "tensorboard",
        "settings.toml",
        "run.json",
        "resume.safetensors",
    }
    assert {path.name for path in agent.parent.iterdir()} >= files

    env = gymnasium.make(FIT)
    assert load_model("fit", env, n_steps=16, batch_size=16).learn(16).num_timesteps == 16
    names = list(feature_names("fit"))[:3]
    MaskablePPO(AfterstatePolicy, env, policy_kwargs={"game": "fit", "features": names}).predict(
        POSITION.observation
    )
