"""The README and the manual, as a reader would use them."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.released.pages import BLOCK, command_lines, parse_error, run_script, with_one_step, write_program

ROOT = Path(__file__).parents[1]
PAGES = {path.relative_to(ROOT).as_posix(): path for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
MANUAL = sorted(page for page in PAGES if page.startswith("docs/"))


def test_the_readmes_python_runs_in_a_new_process(tmp_path):
    script = write_program(PAGES["README.md"], tmp_path)
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0 and done.stdout, done.stderr


@pytest.mark.parametrize("page", [page for page in MANUAL if "```python" in PAGES[page].read_text()])
def test_a_pages_python_runs_in_order_beside_the_files_that_it_shows(page, tmp_path):
    run_script(write_program(PAGES[page], tmp_path))


def test_the_tutorials_program_saves_a_model(tmp_path):
    write_program(PAGES["docs/tutorial.md"], tmp_path)
    run_script(with_one_step(tmp_path / "train.py"))
    assert (tmp_path / "model.zip").is_file()


@pytest.mark.parametrize("page", ["README.md", *MANUAL])
def test_a_pages_commands_flags_and_scripts_exist(page):
    for line in command_lines(PAGES[page].read_text()):
        match line.split():
            case ["blockenv", *_]:
                assert parse_error(line) is None, line
            case ["python", "-m", module, *_]:
                assert find_spec(module), line
            case ["python", script, *_] if "/" in script:
                assert (ROOT / script).is_file(), line


@pytest.mark.parametrize("page", sorted(PAGES))
def test_a_pages_links_lead_to_files_and_headings_that_exist(page):
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", BLOCK.sub("", PAGES[page].read_text())):
        name, _, anchor = target.partition("#")
        path = PAGES[page].parent / name if name else PAGES[page]
        assert path.exists(), target
        if anchor and path.suffix == ".md":
            headings = re.findall(r"^#+ (.+)$", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
