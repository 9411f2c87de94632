"""The README and the manual, as a reader would use them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {path.relative_to(ROOT).as_posix(): path for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
BLOCK = re.compile(r'^```(?P<language>\w*)(?: title="(?P<file>.+)")?\n(?P<body>(?s:.*?))^```$', re.MULTILINE)


@pytest.mark.parametrize("page", sorted(page for page in PAGES if "```python" in PAGES[page].read_text()))
def test_a_pages_python_runs_in_order_beside_the_files_that_it_shows(page, tmp_path):
    text, script = PAGES[page].read_text(), ""
    blocks = list(BLOCK.finditer(text))
    assert sum(block["language"] == "python" for block in blocks) == text.count("```python")
    for block in blocks:
        if block["file"]:
            (tmp_path / block["file"]).write_text(block["body"])
        elif block["language"] == "python":
            # Blank lines keep a traceback's line numbers those of the page.
            script += "\n" * (text.count("\n", 0, block.start("body")) - script.count("\n")) + block["body"]
    (tmp_path / "page.py").write_text(script)
    environment = os.environ | {"MPLBACKEND": "agg"}
    done = subprocess.run(
        [sys.executable, "page.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", sorted(PAGES))
def test_a_pages_links_lead_to_files_and_headings_that_exist(page):
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", BLOCK.sub("", PAGES[page].read_text())):
        name, _, anchor = target.partition("#")
        path = PAGES[page].parent / name if name else PAGES[page]
        assert path.exists(), target
        if anchor and path.suffix == ".md":
            headings = re.findall(r"^#+ (.+)$", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
