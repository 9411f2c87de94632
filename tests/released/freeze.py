"""Make a release's samples, with that release installed: `python -m tests.released.freeze CLONE FOLDER`.

CLONE is the release's source, whose manual is read. Samples are made once, and never changed.
"""

import contextlib
import json
import pickle
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

from sb3_contrib import MaskablePPO

from blockenv import Game, Move, Piece
from blockenv.agents import load
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.evaluation import save_record
from blockenv.training import AfterstatePolicy, SearchSettings, TrainingSettings, train
from tests.command_line import output
from tests.released.behaviour import play_on
from tests.released.pages import BLOCK, command_lines
from tests.released.questions import PRESETS, QUESTIONS, SURVIVAL, positions

OWN_RULES = """\
title = "Every key"
size = 6
par = 150
clears = ["rows", "columns", "boxes"]
box = [2, 3]
line_points = [18, 46, 74, 102, 130, 158, 186, 214, 242, 270]
highest_streak = 4
streak_multiplies = false
streak_bonus = 10
streak_grace = 1
grace_per_piece = 1
all_clear_bonus = 50
redeals = 1
redeal_until = "all-fit"
start = ["#....#", "......", "......", "......", "......", "#....#"]
pieces = [
    { pictures = ["##", "####", "##/#.", "###/.#.", "#.#/###"], ways = "turns" },
    { pictures = ["##/##", "###/###/###"], weight = 3 },
]
"""


def played(rules, moves):
    game = Game(rules, 1003)
    play_on(game, moves)
    return game


def save_manual(clone, folder):
    """Keep the users' pages, cut down to their programs, the files that those read, and their commands."""
    folder.mkdir()
    for page in [clone / "README.md", *clone.glob("docs/*.md")]:
        text = page.read_text("utf-8")
        blocks = [each[0] for each in BLOCK.finditer(text) if each["file"] or each["language"] == "python"]
        lines = [line for line in dict.fromkeys(command_lines(text)) if " benchmarks." not in line]
        blocks += ["\n".join(["```sh", *lines, "```"])] if lines else []
        if blocks and page.name != "architecture.md":
            (folder / f"{page.stem}.txt").write_text("\n\n".join(blocks) + "\n", "utf-8")


def save_checkpoints(folder):
    widths = dict.fromkeys(("first_width", "second_width", "sieve_width", "scout_width"), 8)
    search = SearchSettings(boards=128, memory=4000, batch_size=64, **widths)
    small = {"actor_widths": (8,), "critic_widths": (8,), "checks": 1, "check_games": 4}
    settings = TrainingSettings(steps=8192, search_rounds=6, search=search, **small)
    shutil.copy(train("mine.toml", "run", settings, jobs=1), folder / "trained.safetensors")
    load("hint", "mine.toml").checkpoint.save(folder / "borrowed.safetensors")
    output("export-web site --agent run/agent.safetensors")
    shutil.copy("site/weights/mine.safetensors", folder / "exported.safetensors")


def save_models(folder):
    (tutorial,) = (
        each for each in BLOCK.finditer((folder / "manual/tutorial.txt").read_text()) if each["file"]
    )
    with mock.patch("stable_baselines3.common.save_util.get_system_info", return_value=({}, "")):
        exec(
            compile(tutorial["body"].replace("400_000", "4_096"), "train.py", "exec"),
            {"__name__": "__main__"},
        )
        shutil.copy("model.zip", folder / "placement-policy.zip")
        for name, policy, arguments in [
            ("afterstate-policy", AfterstatePolicy, {"game": "fit"}),
            ("stock-policy", "MultiInputPolicy", {"net_arch": [8]}),
        ]:
            model = MaskablePPO(policy, BlockVecEnv("fit", 4), n_steps=64, policy_kwargs=arguments, seed=0)
            model.learn(512).save(folder / f"{name}.zip")


def save_reports(folder):
    Path("corner.py").write_text("def policy(position):\n    return 0\n")
    agents = "--agent hint --agent greedy --agent corner.py:policy"
    forms = [word for suffix in ("json", "html", "csv") for word in ("--out", folder / f"report.{suffix}")]
    output(f"benchmark --game fit {agents} --boards validation:20 --max-moves 60 --jobs 1", *forms)
    output(SURVIVAL, "--out", folder / "survival.json")


def save_games(folder):
    save_record(played("mine.toml", 1000), folder / "own-record.json")
    save_record(over := played("combo", 1000), folder / "record.json")
    game, lines = Game("combo", over.board_number), []
    for action in over.actions:
        lines.append(game.position.to_dict() | {"move": Move.from_action(action, 8)})
        game.play(action)
    lines = [*lines[-14:], game.position.to_dict()]
    (folder / "log.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))

    games = [played(rules, 10) for rules in (*PRESETS, "mine.toml")]
    parts = [part for game in games for part in (game.rules, game.position)]
    resumed = Game.from_position(positions("combo")[0], 1005)
    things = [*games, over, *parts, over.rules.pieces[5], Piece("#.#/###"), Move(1, 2, 3), resumed]
    (folder / "things.pickle").write_bytes(pickle.dumps(things))


def freeze(clone, folder):
    folder.mkdir()
    save_manual(clone, folder / "manual")
    (folder / "mine.toml").write_text(OWN_RULES)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        shutil.copy(folder / "mine.toml", scratch)
        for save in (save_checkpoints, save_models, save_reports, save_games):
            save(folder)
    answers = {name: json.dumps(ask(folder), separators=(",", ":")) for name, ask in QUESTIONS.items()}
    lines = ",\n".join(f'"{name}": {answer}' for name, answer in answers.items())
    (folder / "answers.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    freeze(*(Path(argument).resolve() for argument in sys.argv[1:]))
