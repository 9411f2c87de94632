"""Play every shipped agent on the par boards of both games, and rewrite the tables of docs/results.md.

Run it from the project's folder: python -m benchmarks.results
"""

import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.markdown import heading, row
from blockenv.evaluation import Result, evaluate
from blockenv.evaluation.lineup import MAIN_GAMES
from blockenv.evaluation.reports.tables import Cell, Table, benchmark_section
from blockenv.formats.files import write_atomically

AGENTS = ("hint", "points", "ppo", "tips", "classic", "greedy", "random")
PAGE = Path(__file__).parents[1] / "docs" / "results.md"
_TABLES = re.compile(r"(?<=<!-- tables -->\n).*?(?=<!-- end of tables -->)", re.DOTALL)


def markdown(results: Sequence[Result]) -> str:
    """One game's tables and verdicts, and the hashes that say what was measured."""
    section, first = benchmark_section(results), results[0]
    weights = "".join(f", weights `{each}`" for each in {each.weights_hash for each in results} if each)
    parts = [
        f"### {section.title}",
        *map(_table, section.tables),
        "\n".join(f"- {note}" for note in section.notes),
        f"blockenv {first.version}, rules `{first.rules_hash}`{weights}.",
    ]
    return "".join(f"\n{part}\n" for part in parts)


def with_tables(page: str, tables: str) -> str:
    """The page with other tables between its two marks."""
    text, count = _TABLES.subn(lambda _: f"{tables}\n", page)
    if count != 1:
        raise ValueError("the page needs one <!-- tables --> line and one <!-- end of tables --> line")
    return text


def _table(table: Table) -> str:
    return "\n".join([heading(*table.headings), *(row(*map(_cell, cells)) for cells in table.rows)])


def _cell(cell: Cell) -> str:
    return f"{cell.text} ({cell.interval})" if cell.interval else cell.text


def _measure(agent: str, game: str) -> Result:
    started = time.monotonic()
    result = evaluate(agent, game)
    print(f"{agent} on {game}: {time.monotonic() - started:.1f} s", file=sys.stderr)
    return result


def main() -> None:
    """Measure, and rewrite the page."""
    tables = "".join(markdown([_measure(agent, game) for agent in AGENTS]) for game in MAIN_GAMES)
    print(tables)
    write_atomically(PAGE, with_tables(PAGE.read_text(encoding="utf-8"), tables))


if __name__ == "__main__":
    main()
