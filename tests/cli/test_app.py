"""What every command shares: help, exit statuses, and where errors go."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import _blockenv_launcher
from blockenv import __version__
from blockenv.cli import app
from blockenv.cli.app import COMMANDS, main


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example_of_it(name, capsys):
    assert main([name, "--help"]) == 0
    assert f"Example: blockenv {name}" in capsys.readouterr().out


def test_with_no_arguments_it_lists_the_commands(capsys):
    assert main([]) == 0
    listed = capsys.readouterr().out.partition("Commands:")[2].split()
    assert set(COMMANDS) <= set(listed)


def test_it_gives_its_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"blockenv {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve"], "solve"),
        (["rules", "--colour"], "--colour"),
        (["benchmark", "--jobs", "many"], "--jobs"),
        (["hint", "absent.txt"], "absent.txt: No such file"),
    ],
)
def test_a_mistake_gets_two_lines_at_most_and_status_2(arguments, cause, capsys):
    assert main(arguments) == 2
    output = capsys.readouterr()
    assert output.out == "" and output.err.count("\n") <= 2 and cause in output.err


def test_no_escape_character_reaches_the_terminal_from_a_name_or_an_exception(tmp_path, capsys):
    (tmp_path / "rude.py").write_text("def policy(_):\n    raise ValueError('\\x1b[2J\\x9b\\u202e')")
    for arguments in (
        ["hint", "\x1b[2J.txt"],
        ["benchmark", "--out", "\x1b[2J.doc"],
        ["benchmark", "--\x1b[2J"],
        ["watch", "--agent", f"{tmp_path / 'rude.py'}:policy"],
        ["export-web", str(tmp_path / "\x1b[2J")],
    ):
        main(arguments)
        printed = "".join(capsys.readouterr())
        assert "[2J" in printed and printed.replace("\n", "").isprintable()


def test_a_file_name_may_hold_a_zero_width_non_joiner_as_persian_does(tmp_path, capsys):
    (path := tmp_path / "بازی\u200cمن.toml").write_text('size = 6\npieces = ["##/##", "###"]')
    assert (
        main(["benchmark", "--game", str(path), "--agent", "greedy", "--boards", "1", "--max-moves", "3"])
        == 0
    )
    assert path.stem in capsys.readouterr().out


def test_ctrl_c_while_the_command_is_still_importing_prints_no_traceback(tmp_path):
    (tmp_path / "gymnasium.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)")
    command = [sys.executable, "-c", "import _blockenv_launcher; _blockenv_launcher.main()"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, capture_output=True, cwd=Path(__file__).parents[2], env=environment)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")


def test_the_launcher_gives_ctrl_c_back_to_python_before_the_command_runs(monkeypatch):
    monkeypatch.setattr(app, "main", lambda: signal.getsignal(signal.SIGINT))
    assert _blockenv_launcher.main() is signal.default_int_handler


def run(**how):
    return subprocess.run([sys.executable, "-m", "blockenv.cli", "rules"], stderr=subprocess.PIPE, **how)


def test_a_terminal_that_knows_only_ascii_gets_the_output():
    done = run(stdout=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"") and b"Block Fit" in done.stdout


def test_a_reader_that_has_left_causes_no_message():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = run(stdout=pipe, env=os.environ | {"PYTHONUNBUFFERED": ""})
    assert (done.returncode, done.stderr) == (1, b"")
