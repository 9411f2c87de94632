"""The speed table's method. No test here depends on how fast anything is."""

import gymnasium
import numpy as np
import pytest

from benchmarks.speed import environments, timing
from benchmarks.speed.__main__ import main
from benchmarks.speed.table import GAMES, Row, markdown
from blockenv.envs.sb3 import BlockVecEnv


def test_the_random_player_chooses_evenly_among_legal_actions():
    masks = np.tile(np.array([[0, 1, 0, 1, 1], [0, 0, 0, 0, 0], [1, 0, 0, 0, 0]], np.int8), (3000, 1))
    actions = timing.random_legal(masks, np.random.default_rng(0))
    assert np.bincount(actions[::3]) == pytest.approx([0, 1000, 0, 1000, 1000], rel=0.1)
    assert not actions[2::3].any()


def test_the_timed_play_is_legal():
    name, strict = GAMES["fit"], {"illegal_action": "raise"}
    rounds = [
        timing.single(gymnasium.make(name, **strict), 200),
        timing.peer(gymnasium.make(name, **strict), 200),
        timing.vector(gymnasium.make_vec(name, 16, **strict), 20),
        timing.filling(gymnasium.make_vec(name, 16, **strict), 20),
        timing.sb3(BlockVecEnv("fit", 16, **strict), 20),
    ]
    assert all(play() > 0 for play in rounds * 2)


@pytest.mark.parametrize("name", GAMES.values())
def test_a_batch_holds_under_100_bytes_a_game(name):
    environments.bytes_held(name, 1)  # Loads the compiled code.
    assert environments.bytes_held(name, 4096) < 100 * 4096


def test_a_target_is_missed_if_either_game_misses_it():
    row = Row("batch", [1_234_567, 400_000], "CartPole", [1e6, 1e6], least=0.5)
    assert (
        markdown(row) == "| batch | 1,230,000 | 400,000 | CartPole | 1,000,000 | 1.23 / 0.4 | ≥ 0.5: MISSED |"
    )
    assert not row._replace(least=0.4).missed
    assert row._replace(least=None, most=1.2).missed


def test_a_peer_gets_a_row_and_a_missed_target_sets_the_exit_status(capsys):
    status = main(["--only", "single", "--repeats", "1", "--peer", GAMES["fit"]])
    printed = capsys.readouterr().out
    assert "`BlockFit-v0`" in printed and status == ("MISSED" in printed)


def test_an_unknown_peer_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--peer", "Tetris-v9"])
    assert "cannot make the peer" in capsys.readouterr().err
