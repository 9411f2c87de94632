"""Whole runs: their stages, budgets and folders, fine-tuning, and what is refused."""

import shutil
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from blockenv import Game, Rules, __version__
from blockenv.agents import hint, load
from blockenv.agents.checkpoint import load_checkpoint
from blockenv.cli.app import main
from blockenv.evaluation import evaluate
from blockenv.rules import load_rules
from blockenv.training import TrainingSettings, TrainingStopped, run, train
from blockenv.training.ppo import ShortlistEnv
from blockenv.training.selection import FIRST_CHECK_BOARD, check_policy
from blockenv.training.settings import gather_settings
from tests.odd_rules import ODD_RULES
from tests.released.behaviour import SAMPLES
from tests.training.runs import ROUND, TINY, contents, record, resuming, table, tiny, weights

SEVEN = 'size = 7\npieces = ["#", { pictures = ["###", "##/#.", "####"], ways = "turns", weight = 2 }]\n'


@pytest.fixture(scope="module")
def seven(tmp_path_factory):
    """A folder with a rules file, and in `run` both stages of training for it."""
    folder = tmp_path_factory.mktemp("seven")
    (folder / "seven.toml").write_text(SEVEN)
    assert main(tiny(folder / "run", game=folder / "seven.toml", rounds=2, search_rounds=2)) == 0
    return folder


def test_a_few_rounds_at_the_default_settings_outlive_classic(tmp_path):
    settings = TrainingSettings(steps=40_000, search_rounds=0, checks=1, check_games=5)
    agent = train("fit", tmp_path, settings)
    trained, classic = (
        evaluate(name, "fit", "validation:50", jobs=1) for name in (f"ppo:{agent}", "classic")
    )
    assert trained.moves > 1.5 * classic.moves
    assert trained.median > classic.median


def test_one_command_takes_a_rules_file_to_a_checkpoint_that_needs_nothing_else(seven):
    agent = seven / "run" / "agent.safetensors"
    assert list(load_checkpoint(agent).goals) == ["safe", "points"]
    assert load(agent).rules.fingerprint == load_rules(seven / "seven.toml").fingerprint
    game = Game(seven / "seven.toml", board_number=10**9)
    for move in hint(game, agent=agent).plan:
        game.play(move)
    assert game.moves == 3


@pytest.mark.parametrize("name", ["five-dead-trays", "six-wide-boxes", "eleven"])
def test_unusual_rules_train_through_both_stages(name, tmp_path):
    agent = train(ODD_RULES[name], tmp_path, gather_settings(None, TINY, steps=ROUND, search_rounds=2))
    assert load_checkpoint(agent, ODD_RULES[name]).training["search_rounds"] == 2


def test_the_folder_tells_how_its_weights_were_made(seven):
    out = seven / "run"
    rows, made = table(out), load_checkpoint(out / "agent.safetensors").training
    assert [f"{row['stage']} {row['rounds']}" for row in rows] == [
        *("ppo 0", "ppo 1", "ppo 2", "search 1", "search 2")
    ]
    assert (made["seed"], made["steps"], made["search_rounds"]) == (0, 2 * ROUND, 2)
    assert made["settings"]["search"]["boards"] == 64
    assert (made["versions"]["blockenv"], made["versions"]["torch"]) == (__version__, torch.__version__)
    assert Rules.from_dict(record(out)["rules"]).size == 7

    events = EventAccumulator(str(out / "tensorboard")).Reload()
    for tag, some in (("ppo/median_score", rows[:3]), ("search/risk_loss", rows[3:])):
        shown = [event.value for event in events.Scalars(tag)]
        assert shown == pytest.approx([float(row[tag.split("/")[1]]) for row in some])
    with Image.open(out / "curve.png") as picture:
        colours = {colour for _, colour in picture.convert("RGB").getcolors(10**6)}
    assert {(31, 119, 180), (255, 127, 14)} <= colours, "each stage has a line in its own colour"


def test_a_runs_settings_file_gives_the_same_weights_again_on_any_number_of_threads(seven, tmp_path):
    arguments = ["--game", seven / "seven.toml", "--settings", seven / "run" / "settings.toml", "--jobs", 3]
    assert main(["train", "--out", str(tmp_path), *map(str, arguments)]) == 0
    assert weights(tmp_path) == weights(seven / "run")


def test_the_seed_changes_the_weights_and_the_time_between_saves_does_not(tmp_path, undisturbed):
    assert main(tiny(tmp_path / "seed", "--seed", 1)) == 0
    assert main(tiny(tmp_path / "saves", settings=["save_seconds=1000"])) == 0
    assert not set(weights(tmp_path / "seed")) & set(weights(undisturbed))
    assert weights(tmp_path / "saves") == weights(undisturbed)
    assert [row["rounds"] for row in table(tmp_path / "saves")] == ["0", "3", "6"]


def test_the_learning_rate_falls_in_a_straight_line(undisturbed):
    rates = [float(row["learning_rate"]) for row in table(undisturbed)[1:]]
    assert rates == pytest.approx([0.003, 0.0025, 0.002, 0.0015, 0.001, 0.0005])


def test_the_agent_is_the_best_checked_weights_and_not_the_latest(tmp_path, monkeypatch):
    results, checked = iter([10, 50, 20]), []

    def check(checkpoint, _games):
        checked.append(checkpoint.digest)
        return {"moves_per_death": next(results), "median_score": 1}

    monkeypatch.setattr(run, "check_policy", check)
    assert main(tiny(tmp_path)) == 0
    assert weights(tmp_path) == checked[1:]
    assert record(tmp_path)["best_check"] == {"steps": 3 * ROUND, "moves_per_death": 50, "median_score": 1}


def test_a_check_gives_what_the_benchmark_gives_on_its_validation_boards(undisturbed):
    agent = undisturbed / "agent.safetensors"
    assert 10**9 <= FIRST_CHECK_BOARD < 2**32 - 100_000
    result = evaluate(f"ppo:{agent}", boards=range(FIRST_CHECK_BOARD, FIRST_CHECK_BOARD + 9), jobs=1)
    assert check_policy(load_checkpoint(agent), 9) == {
        "moves_per_death": result.moves / result.deaths,
        "median_score": result.median,
    }


def test_a_loss_that_turns_bad_in_the_middle_leaves_the_round_before_it(tmp_path, monkeypatch):
    step_wait = ShortlistEnv.step_wait

    def spoiled(env):
        observations, rewards, *rest = step_wait(env)
        return observations, rewards * (np.nan if record(tmp_path)["steps"] == 4 * ROUND else 1), *rest

    monkeypatch.setattr(ShortlistEnv, "step_wait", spoiled)
    with pytest.raises(TrainingStopped, match="no longer finite"):
        train("fit", tmp_path, gather_settings(None, TINY, steps=6 * ROUND))
    assert load_checkpoint(tmp_path / "latest.safetensors").training["steps"] == 4 * ROUND
    saved = load_file(tmp_path / "resume.safetensors")
    assert all(np.isfinite(array).all() for array in saved.values())


class Clock:
    """Moves on a second when a row is saved, and by `check_seconds` in a check."""

    def __init__(self, monkeypatch, check_seconds):
        self.now, save = 0.0, run.RunFolder.save

        def slow_save(*arguments):
            self.now += 1
            save(*arguments)

        def slow_check(*_):
            self.now += check_seconds
            return {"moves_per_death": 1, "median_score": 1}

        monkeypatch.setattr(run, "time", self)
        monkeypatch.setattr(run.RunFolder, "save", slow_save)
        monkeypatch.setattr(run, "check_policy", slow_check)

    def monotonic(self):
        return self.now

    process_time = monotonic


def test_a_budget_in_minutes_gives_ppo_a_quarter_and_the_search_stage_the_rest(tmp_path, monkeypatch):
    Clock(monkeypatch, check_seconds=0)
    assert main(tiny(tmp_path, "--minutes", 0.4, rounds=None, search_rounds=None)) == 0
    ends = {row["stage"]: 60 * float(row["minutes"]) for row in table(tmp_path)}
    assert ends == pytest.approx({"ppo": 6, "search": 24})


def test_slow_checks_leave_most_of_a_budget_in_minutes_to_training(tmp_path, monkeypatch):
    Clock(monkeypatch, check_seconds=3)
    assert main(tiny(tmp_path, "--minutes", 0.5, rounds=None, settings=["checks=10"])) == 0
    rows = table(tmp_path)
    assert 2 < sum(bool(row["median_score"]) for row in rows) <= 4
    assert len(rows) > 18
    assert rows[-1]["median_score"]


def test_fine_tuning_carries_a_checkpoint_to_other_weights_and_scoring(seven, tmp_path):
    start, rules = seven / "run" / "agent.safetensors", tmp_path / "rich.toml"
    rules.write_text("highest_streak = 4\nline_bonus = 3\n" + SEVEN.replace("weight = 2", "weight = 9"))
    still = ["learning_rate=0", "search.learning_rate=0"]
    assert main(tiny(tmp_path / "run", "--from", start, game=rules, search_rounds=1, settings=still)) == 0
    parent, child = load_checkpoint(start), load_checkpoint(tmp_path / "run" / "latest.safetensors", rules)
    assert child.rules.highest_streak == 4
    assert child.training["parent"] == parent.training
    for name, network in parent.networks.items():
        shared = [child.networks[name].features.index(feature) for feature in network.features]
        (first, _), *rest = child.networks[name].layers
        shared += range(len(child.networks[name].features), first.shape[1]) if network.embeddings else []
        for ours, theirs in zip(
            [first[:, shared], *(weight for weight, _ in rest)], network.layers, strict=True
        ):
            np.testing.assert_allclose(ours, theirs[0], rtol=2e-3, atol=1e-3)


def test_fine_tuning_carries_a_checkpoint_of_format_1_to_another_board_and_bag_and_adds_points(
    seven, tmp_path
):
    start, rules = SAMPLES / "fit.safetensors", seven / "seven.toml"
    assert main(tiny(tmp_path, "--from", start, game=rules, rounds=0, search_rounds=1)) == 0
    agent = tmp_path / "latest.safetensors"
    assert hint(Game(rules, 10**9), agent, goal="points").risk > 0
    carried, fresh = (
        evaluate(name, rules, "validation:20", max_moves=150, jobs=1)
        for name in (agent, f"ppo:{seven}/run/agent.safetensors")
    )
    assert carried.moves > fresh.moves


def test_fine_tuning_takes_a_games_name_and_needs_no_other(tmp_path):
    assert main(tiny(tmp_path, "--from", "puzzle", game=None, rounds=1)) == 0
    assert record(tmp_path)["rules"]["name"] == "puzzle"
    assert float(table(tmp_path)[0]["moves_per_death"]) > 40


def test_resuming_a_finished_run_changes_nothing(tmp_path, undisturbed, capsys):
    out = shutil.copytree(undisturbed, tmp_path / "moved")
    assert main(resuming(out)) == 0
    assert capsys.readouterr().out == f"{out / 'agent.safetensors'}\n"
    assert (weights(out), table(out), record(out)) == tuple(f(undisturbed) for f in (weights, table, record))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "give --game GAME and --out DIR"),
        (["--game", "tetris"], "fit, puzzle"),
        (["--from", "general"], "no game of their own"),
        (["--game", "fit", "--steps", "-1"], "steps cannot be -1"),
        (["--game", "fit", "--steps", "0"], "needs a PPO agent"),
        (["--game", "fit", "--minutes", "nan"], "minutes cannot be nan"),
        (["--game", "fit", "--device", "tpu"], "choose cpu, cuda or cuda:N"),
        (["--game", "fit", "--device", "cuda:99"], "there is no GPU for device cuda:99"),
        (["--game", "fit", "--settings", "missing.toml"], "missing.toml: No such file"),
        (["--game", "fit", "--from", "missing.safetensors"], "no checkpoint at missing.safetensors"),
        (["--resume", "elsewhere"], "--resume keeps the run's own game and settings"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(flags, cause, tmp_path, refused):
    assert cause in refused(["train", "--out", tmp_path / "run", *flags])
    assert not any(tmp_path.iterdir())


def test_nothing_is_ever_overwritten(tmp_path, undisturbed, refused):
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path), contents(undisturbed)
    assert f"go on with --resume {undisturbed}" in refused(tiny(undisturbed))
    assert "is not empty" in refused(tiny(tmp_path))
    assert "is a file" in refused(tiny(tmp_path / "notes.txt"))
    assert "holds no saved run" in refused(resuming(tmp_path))
    assert (contents(tmp_path), contents(undisturbed)) == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[: len(content) // 2], "; start a new run --from"),
        (lambda content: b"", "is damaged"),
        (lambda content: content[:-1] + bytes([content[-1] ^ 1]), "is damaged"),
        (lambda content: content.replace(b"stages_done", b"stages_dune"), "is damaged"),
        (lambda content: content.replace(b'\\"format\\": 3}', b'\\"format\\": 7}'), "has format 7"),
    ],
    ids=["cut short", "empty", "a flipped bit", "a changed key", "from the future"],
)
def test_a_save_that_cannot_be_read_is_named_and_left_alone(damage, cause, tmp_path, undisturbed, refused):
    out = shutil.copytree(undisturbed, tmp_path / "run")
    (out / "resume.safetensors").write_bytes(damage((out / "resume.safetensors").read_bytes()))
    before = contents(out)
    assert cause in refused(resuming(out))
    assert contents(out) == before


def test_without_the_train_extra_it_says_how_to_install_it(tmp_path, monkeypatch, refused):
    monkeypatch.setitem(sys.modules, "sb3_contrib", None)
    assert 'pip install ".[train]"' in refused(tiny(tmp_path))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_both_stages_run_on_a_gpu(tmp_path):
    assert main(tiny(tmp_path, "--device", "cuda", search_rounds=2)) == 0
    assert load_checkpoint(tmp_path / "agent.safetensors").search is not None
