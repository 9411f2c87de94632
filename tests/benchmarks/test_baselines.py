"""The command that trains the learning baselines, on a tiny budget."""

from PIL import Image

from benchmarks.baselines.__main__ import main
from benchmarks.baselines.learners import LEARNERS


def test_it_trains_every_learner_and_does_only_the_missing_runs_when_given_again(tmp_path, capsys):
    command = [
        "--out",
        str(tmp_path),
        *["--games", "fit", "--steps", "256", "--checks", "2", "--boards", "2"],
    ]
    main([*command, "--seeds", "1"])
    first = capsys.readouterr().out.splitlines()[2:]
    assert [line.split(" | ")[1] for line in first] == [*LEARNERS]
    assert Image.open(tmp_path / "curves.png").size == (550, 400)
    kept = {path: path.read_text() for path in tmp_path.glob("*.json")}

    main([*command, "--seeds", "2", "--learners", "dense-ppo"])
    (line,) = capsys.readouterr().out.splitlines()[2:]
    assert line.startswith("| `fit` | dense-ppo |") and line.count(" / ") == 2
    assert {path: path.read_text() for path in kept} == kept  # Even their CPU times.
    assert len([*tmp_path.glob("*.json")]) == len(LEARNERS) + 1
