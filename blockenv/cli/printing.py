"""Printing results as tables."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from blockenv.evaluation import Result, reports, tables
from blockenv.evaluation.tables import Cell, Section, Table

_UNLIMITED = 10_000


def print_results(results: Sequence[Result], *, as_json: bool, details: bool, verdicts: bool = False) -> None:
    """Print a benchmark: as JSON, in full, or as the short answer with or without the verdicts."""
    groups = tables.by_game(results)
    if as_json:
        print(reports.report_json(results), end="")
    elif details:
        print_sections(map(tables.benchmark_section, groups), tables.ON_RANGES)
    else:
        print_sections(tables.summary_section(group, verdicts) for group in groups)


def print_sections(sections: Iterable[Section], *footnotes: str) -> None:
    """Print each game's tables and notes. Intervals go beside their figures if there is room, else below."""
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    for section in sections:
        console.print(section.title, style="bold", end="\n\n")
        for table in section.tables:
            wide = _draw(table, " ")
            needed = console.measure(wide, options=console.options.update_width(_UNLIMITED)).maximum
            console.print(wide if needed <= console.width else _draw(table, "\n"), "")
        if notes := [*section.notes, *footnotes]:
            console.print(*notes, sep="\n", end="\n\n")


def _draw(table: Table, gap: str) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    drawn.add_column(table.headings[0], overflow="fold")
    for heading in table.headings[1:]:
        drawn.add_column(heading, justify="right", no_wrap=True, overflow="fold")
    for row in table.rows:
        drawn.add_row(*(_text(cell, gap) for cell in row))
    return drawn


def _text(cell: Cell, gap: str) -> Text:
    return Text.assemble(cell.text, (f"{gap}({cell.interval})" if cell.interval else "", "dim"))
