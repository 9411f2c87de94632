"""What every command shares: help, exit statuses, and where errors go."""

import os
import subprocess
import sys

import pytest

from blockenv import __version__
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
