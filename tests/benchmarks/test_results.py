import re

import pytest

from benchmarks.baselines import learners
from benchmarks.results import AGENTS, GAMES, LEARNERS, PAGE, hashes, table, with_table
from blockenv.agents.registry import CASUAL_NAMES, NAMES

TEXT = PAGE.read_text(encoding="utf-8")


def test_the_page_ranks_every_shipped_agent_and_learner():
    assert ({*AGENTS, *CASUAL_NAMES}, {*LEARNERS}) == ({*NAMES}, {*learners.LEARNERS})
    ranking = TEXT.partition("<!-- table -->")[2].partition("<!-- end of table -->")[0]
    assert {ranking.count(f"\n| {name} | ") for name in (*(f"`{each}`" for each in AGENTS), *LEARNERS)} == {1}


def test_the_page_is_about_the_shipped_weights_and_its_quick_rows_are_what_the_command_makes():
    lines = [*table(["random", "greedy"]).splitlines(), *map(hashes, GAMES)]
    assert len(lines) == 6 and [line for line in TEXT.splitlines() if line in lines] == lines


def test_the_readmes_headline_figures_are_on_the_page():
    readme = (PAGE.parents[1] / "README.md").read_text(encoding="utf-8")
    figures = re.findall(r"\d[\d,]*\d", readme.partition("## How good it is")[2].partition("##")[0])
    assert figures and [each for each in figures if f"| {each} " not in TEXT] == []


def test_only_the_table_is_rewritten():
    page = "before\n<!-- table -->\n\nold\n\n<!-- end of table -->\nafter"
    assert with_table(page, "new \\1") == page.replace("old", "new \\1")
    with pytest.raises(ValueError, match="needs one"):
        with_table("no marks", "new")
