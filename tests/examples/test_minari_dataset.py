"""The Minari example's data set, read back as another user would."""

import minari
import numpy as np
import pytest

from blockenv.agents import hint
from blockenv.formats.rules_file import preset_file
from examples import minari_dataset

pytestmark = pytest.mark.filterwarnings("ignore:.* is set to None")


@pytest.fixture(autouse=True)
def datasets_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


def test_the_data_set_holds_the_hints_games_and_replays_in_its_own_environment(capsys):
    minari_dataset.main(["--game", "puzzle", "--episodes", "2", "--max-moves", "9"])
    assert "2 episodes, 18 steps" in capsys.readouterr().out
    dataset = minari.load_dataset("blockenv/puzzle/hint-v0")
    env = dataset.recover_environment()
    for seed, episode in enumerate(dataset):
        observation, info = env.reset(seed=seed)
        for step, action in enumerate(episode.actions):
            np.testing.assert_equal(
                {key: part[step] for key, part in episode.observations.items()}, observation
            )
            np.testing.assert_equal({key: part[step] for key, part in episode.infos.items()}, info)
            assert action == hint(env.unwrapped.position).action
            observation, reward, _, truncated, info = env.step(action)
            assert (episode.rewards[step], episode.truncations[step]) == (reward, truncated)
        assert truncated


def test_a_data_set_of_a_rules_file_outlives_the_file(tmp_path):
    path = tmp_path / "my game.toml"
    path.write_text(preset_file("blast").read_text())
    minari_dataset.main(["--game", str(path), "--episodes", "1", "--max-moves", "2"])
    path.unlink()
    assert minari.load_dataset("blockenv/my-game/hint-v0").recover_environment().unwrapped.rules.size == 8


def test_a_data_set_is_never_overwritten(capsys):
    minari_dataset.main(["--episodes", "1", "--max-moves", "1"])
    with pytest.raises(SystemExit, match="2"):
        minari_dataset.main([])
    assert "choose another --name" in capsys.readouterr().err
    assert minari.load_dataset("blockenv/fit/hint-v0").total_steps == 1
