"""Each training example, on a small budget, must clearly beat random play."""

import re

import pytest

from blockenv.evaluation import evaluate
from examples import maskable_ppo, masked_dqn, pytorch_ppo, torchrl_ppo

BOARDS = "validation:100"


@pytest.fixture(scope="module")
def random_score():
    return evaluate("random", "fit", BOARDS, jobs=1).mean


def printed_scores(capsys):
    return [float(score) for score in re.findall(r"mean score ([\d.]+)", capsys.readouterr().out)]


def test_maskable_ppo_learns_and_saves_a_model_that_the_benchmark_plays(capsys, tmp_path, random_score):
    maskable_ppo.main(["--steps", "16384", "--boards", BOARDS, "--save", str(tmp_path / "model.zip")])
    [score] = printed_scores(capsys)
    assert score > 2 * random_score
    assert evaluate(f"sb3:{tmp_path}/model.zip", "fit", BOARDS, jobs=1).mean == pytest.approx(score, rel=0.1)


def test_masked_dqn_learns(capsys, random_score):
    masked_dqn.main(["--steps", "12800", "--boards", BOARDS])
    assert printed_scores(capsys)[-1] > 2 * random_score


def test_pytorch_ppo_learns(capsys, random_score):
    pytorch_ppo.main(["--steps", "20480"])
    assert printed_scores(capsys)[-1] > 2 * random_score


@pytest.mark.filterwarnings("error:Many episodes have ended on an illegal action")
def test_torchrl_ppo_learns(capsys, random_score):
    torchrl_ppo.main(["--steps", "24576"])
    assert printed_scores(capsys)[-1] > 1.3 * random_score
