import pytest

from benchmarks.results import AGENTS, PAGE, markdown, with_tables
from blockenv.agents.loading import NAMES
from blockenv.evaluation import evaluate

TEXT = PAGE.read_text(encoding="utf-8")


def test_the_page_has_every_shipped_agent_in_both_tables_of_both_games():
    assert sorted(AGENTS) == sorted(NAMES)
    assert [TEXT.count(f"\n| {agent} | ") for agent in AGENTS] == [4] * len(AGENTS)


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_the_rows_of_the_quick_baselines_are_what_the_command_makes(game):
    tables = markdown([evaluate(agent, game, jobs=1) for agent in ("greedy", "random")])
    rows = [line for line in tables.splitlines() if line.startswith(("|", "#"))]
    assert len(rows) >= 9 and set(rows) <= set(TEXT.splitlines())


def test_only_the_tables_are_rewritten():
    page = "before\n<!-- tables -->\nold\n<!-- end of tables -->\nafter"
    assert with_tables(page, "new \\1") == page.replace("old", "new \\1")
    with pytest.raises(ValueError, match="needs one"):
        with_tables("no marks", "new")
