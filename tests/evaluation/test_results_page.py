import pytest

from benchmarks.baselines import learners
from benchmarks.results import AGENTS, LEARNERS, PAGE, shipped_standing, table, with_tables
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.agents.registry import CASUAL_NAMES, NAMES

TEXT = PAGE.read_text(encoding="utf-8")


def test_the_page_ranks_every_shipped_agent_and_learner_in_both_games():
    assert ({*AGENTS, *CASUAL_NAMES}, {*LEARNERS}) == ({*NAMES}, {*learners.LEARNERS})
    tables = TEXT.partition("<!-- tables -->")[2].partition("<!-- end of tables -->")[0]
    assert {tables.count(f"\n| {name} | ") for name in (*(f"`{each}`" for each in AGENTS), *LEARNERS)} == {2}


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_the_page_is_about_the_shipped_weights_and_its_quick_rows_are_what_the_command_makes(game):
    assert shipped_checkpoint(game).digest in TEXT
    rows = table(shipped_standing(agent, game) for agent in ("greedy", "random")).splitlines()
    assert len(rows) == 4 and set(rows) <= set(TEXT.splitlines())


def test_only_the_tables_are_rewritten():
    page = "before\n<!-- tables -->\nold\n<!-- end of tables -->\nafter"
    assert with_tables(page, "new \\1") == page.replace("old", "new \\1")
    with pytest.raises(ValueError, match="needs one"):
        with_tables("no marks", "new")
