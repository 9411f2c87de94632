"""The programs and command lines of each release's manual still work."""

import contextlib
import runpy
from pathlib import Path

import pytest

from tests.command_line import output
from tests.released.behaviour import LATER_SAMPLES, SAMPLES
from tests.released.pages import command_lines, parse_error, run_script, with_one_step, write_program

PAGES = {
    f"{folder.name}/{page.stem}": page
    for folder in (SAMPLES, LATER_SAMPLES)
    for page in sorted(folder.glob("manual/*.txt"))
}
TEXTS = {name: page.read_text("utf-8") for name, page in PAGES.items()}

# The flags of the manuals' tables, in the order of a user's session. Each line is run.
SESSION = """
rules
rules blast --toml
rules mine.toml --measure-par
hint stuck.txt --goal points --effort quick --game fit --json
hint stuck.txt --agent fit.safetensors
hint --stream --game mine.toml
watch --game puzzle --agent points --effort quick --seed 1 --board 7 --max-moves 4 --record game.json
watch --max-moves 1 --delay 0
watch --board 2026 --max-moves 3 --from-move 2 --gif start.gif
replay game.json --from-move -3 --to-move 3 --delay 0
replay game.json --from-move -2 --gif ending.gif
review game.json --goal points --effort deep --game puzzle --top 1 --json
review played.jsonl --agent fit.safetensors
benchmark --game fit --game mine.toml --boards 3,8,20-22 --max-moves 9 --effort quick --jobs 1 --details
benchmark --agent hint:fit.safetensors --agent ppo:fit.safetensors --boards 7 --max-moves 9 --jobs 1
benchmark --game fit --agent tips --agent random --boards validation:3 --jobs 1 --out a.json --out a.csv
benchmark --game fit --agent random --boards 1-3 --seed 2 --min-par 0 --jobs 1 --json
benchmark --game fit --agent classic --survival 500 --deaths 2 --minutes 1 --first-board 2000000000 --jobs 1
compare a.json --details --json --out both.json
export-web site --game fit --game mine.toml --agent fit.safetensors
"""
# These would train for minutes, serve until stopped or need a cluster, so they are only parsed.
LONG_COMMANDS = """
blockenv train --game fit --out run --steps 1 --search-rounds 1 --minutes 1 --seed 1 --from fit
blockenv train --settings a.toml
blockenv train --set search.boards=16384 --set steps=1 --resume run --jobs 1 --cluster ADDRESS --device cuda:0
blockenv play --game fit --agent fit.safetensors --port 0 --no-browser
"""


@pytest.mark.parametrize("page", [name for name, text in TEXTS.items() if "```python" in text])
def test_a_released_pages_python_runs(page, tmp_path, monkeypatch):
    # An export to ONNX takes many seconds, and the policy's own tests make one. Here the network only runs.
    monkeypatch.setattr("torch.onnx.export", lambda network, example, *_, **__: network(*example))
    run_script(write_program(PAGES[page], tmp_path))


def test_the_released_tutorial_trains_a_model_that_the_benchmark_plays(tmp_path, monkeypatch):
    write_program(PAGES["release-0.2.0/tutorial"], tmp_path)
    run_script(with_one_step(tmp_path / "train.py"))
    monkeypatch.chdir(tmp_path)
    assert "sb3:model.zip" in output(
        "benchmark --game fit --agent sb3:model.zip --boards validation:2 --jobs 1"
    )


def test_every_released_command_line_is_parsed():
    shown = [line for text in TEXTS.values() for line in command_lines(text) if line.startswith("blockenv")]
    errors = {line: parse_error(line) for line in {*shown, *LONG_COMMANDS.strip().splitlines()}}
    assert {line: error for line, error in errors.items() if error} == {}
    assert parse_error("blockenv hint --no-such-flag") and parse_error("blockenv no-such-command")


def test_a_session_with_the_released_flags_runs(tmp_path, monkeypatch):
    for page in ("review", "your-game"):
        write_program(PAGES[f"release-0.2.0/{page}"], tmp_path)
    (tmp_path / "fit.safetensors").write_bytes((SAMPLES / "fit.safetensors").read_bytes())
    monkeypatch.chdir(tmp_path)
    for line in SESSION.strip().splitlines():
        output(line)
    written = ["start.gif", "ending.gif", "a.csv", "both.json", "site/example.html", "site/package.json"]
    written += ["site/hint/index.js", "site/hint/worker.js", "site/screenshot/index.js", "site/engine"]
    assert [name for name in [*written, "site/weights/fit.safetensors"] if not Path(name).exists()] == []


@pytest.mark.parametrize(
    ("module", "words"),
    [
        ("blockenv.training.general", ["FILE"]),
        ("examples.maskable_ppo", ["--game", "--steps", "--boards", "--seed", "--save"]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_a_released_script_takes_its_arguments(module, words, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [module, "--help"])
    with contextlib.suppress(SystemExit):
        runpy.run_module(module, run_name="__main__")
    usage = capsys.readouterr().out.lower()
    assert [word for word in words if word.lower() not in usage] == []
