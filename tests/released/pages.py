"""The programs and command lines that a Markdown page shows, and how to try them."""

import contextlib
import re
import runpy
import shlex
import sys
from pathlib import Path
from unittest import mock

from tests.command_line import run

BLOCK = re.compile(r'^```(?P<language>\w*)(?: title="(?P<file>.+)")?\n(?P<body>(?s:.*?))^```$', re.MULTILINE)


def write_program(page, folder):
    """Write the files that a page shows, and its Python blocks as one script. Return the script's path."""
    text, script = page.read_text("utf-8"), ""
    blocks = list(BLOCK.finditer(text))
    assert sum(block["language"] == "python" for block in blocks) == text.count("```python")
    for block in blocks:
        if block["file"]:
            (folder / block["file"]).write_text(block["body"], "utf-8")
        elif block["language"] == "python":
            # Blank lines keep a traceback's line numbers those of the page.
            script += "\n" * (text.count("\n", 0, block.start("body")) - script.count("\n")) + block["body"]
    (folder / "page.py").write_text(script, "utf-8")
    return folder / "page.py"


def run_script(path):
    """Run a script in its own folder. It runs in this process, so that torch is imported only once."""
    with contextlib.chdir(path.parent), mock.patch("sys.path", [str(path.parent), *sys.path]):
        try:
            runpy.run_path(str(path), run_name="__main__")
        finally:
            for module in path.parent.glob("*.py"):  # Another page may show another `mine.py`.
                sys.modules.pop(module.stem, None)


def with_one_step(script):
    """Cut a script's call of SB3's `learn` to one rollout, and return its path."""
    text, count = re.subn(r"\.learn\([\d_]+", ".learn(1", script.read_text("utf-8"))
    assert count == 1
    script.write_text(text, "utf-8")
    return script


def command_lines(text):
    """Return the `blockenv` and `python` commands in a page's shell blocks and in its prose."""
    shell = [
        line
        for block in BLOCK.finditer(text)
        if block["language"] == "sh"
        for line in block["body"].splitlines()
    ]
    found = [*shell, *re.findall(r"`([^`\n]+)`", BLOCK.sub("", text))]
    return [re.split(r" +[#>|&<]", line)[0] for line in found if line.startswith(("blockenv ", "python "))]


def parse_error(line):
    """Return why a `blockenv` command line names a command or a flag that does not exist, or None."""
    # A flag that ends the line may lack its value, and then takes the first `--help` for it.
    done = run(*map(Path, shlex.split(line)[1:]), "--help --help")
    return done.err if done.status else None
