"""Boards, plans and tables in the terminal. Colour only repeats what the characters say."""

import operator
from collections.abc import Iterable, Sequence

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from blockenv.evaluation.tables import ON_RANGES, Cell, Section, Table
from blockenv.move import Move, Outcome
from blockenv.pictures import Highlight, draw_text
from blockenv.position import Position

_STEP_COLOURS = ("yellow", "green", "magenta", "cyan") * 2
_STYLES = {"#": "blue", ".": "dim", "*": "bold yellow"}
_STYLES |= {str(step): f"bold {colour}" for step, colour in enumerate(_STEP_COLOURS, 1)}
_BOARDS_IN_A_ROW = 3
_ROW_LABEL = 3
_GAP = 3
_UNLIMITED_WIDTH = 10_000
_FIGURES_KEPT_TOGETHER = 4


def say(*parts: Text | str) -> None:
    """Print each part on lines of its own."""
    Console(highlight=False, markup=False, emoji=False, soft_wrap=True).print(*parts, sep="\n")


def describe_move(position: Position, move: Move) -> str:
    """Return words such as "slot 0 (##/#.) at row 2, column 3"."""
    turn = f", turned {90 * move.turn}° clockwise," if move.turn else ""
    return f"slot {move.slot} ({position.tray[move.slot]}){turn} at row {move.row}, column {move.col}"


def describe_outcome(outcome: Outcome) -> str:
    """Return words such as "clears rows 2, 3 and column 0; 34 points"."""
    kinds = {
        ("row", "rows"): outcome.rows,
        ("column", "columns"): outcome.columns,
        ("box", "boxes"): outcome.boxes,
    }
    cleared = [
        f"{words[len(found) > 1]} {', '.join(map(str, found))}" for words, found in kinds.items() if found
    ]
    points = describe_points(outcome.points)
    return f"clears {' and '.join(cleared)}; {points}" if cleared else points


def describe_points(points: int) -> str:
    """Return words such as "1 point"."""
    return f"{points:,} point{'s' * (points != 1)}"


def describe_risk(risk: float) -> str:
    """Return a risk to two significant digits, with no exponent."""
    return str(np.format_float_positional(risk, precision=2, fractional=False, unique=False, trim="-"))


def draw_position(position: Position, score: int | None = None, highlight: Highlight = ()) -> Text:
    """Return a heading, the board and the tray."""
    heading, board, tray = _parts(position, score, highlight)
    return Text("\n").join([heading, *board, Text(), tray])


def draw_boards(boards: Sequence[tuple[str, Position, Highlight]]) -> Text:
    """Return boards side by side, each under its title."""
    columns = [
        [Text(" " * (_ROW_LABEL + 1) + title), *_parts(seen, None, marks)[1]] for title, seen, marks in boards
    ]
    for column in columns[:-1]:
        width = max(map(len, column)) + _GAP
        for line in column:
            line.pad_right(width - len(line))
    return Text("\n").join(Text().join(lines) for lines in zip(*columns, strict=True))


def draw_plan(position: Position, plan: Sequence[Move]) -> Text:
    """Return the tray, then a board and a line for each step, since a step may clear room for the next."""
    heading, _, tray = _parts(position, None, ())
    boards: list[tuple[str, Position, Highlight]] = []
    steps = []
    for step, move in enumerate(plan, 1):
        boards.append((f"step {step}", position, dict.fromkeys(position.cells(move), step)))
        after, outcome = position.after(move)
        steps.append(Text(f"{step}. {describe_move(position, move)}: {describe_outcome(outcome)}"))
        position = after
    rows = (draw_boards(boards[at : at + _BOARDS_IN_A_ROW]) for at in range(0, len(boards), _BOARDS_IN_A_ROW))
    return Text("\n\n").join([heading, tray, *rows, Text("\n").join(steps)])


def _parts(position: Position, score: int | None, highlight: Highlight) -> tuple[Text, list[Text], Text]:
    """Return `draw_text` in colour, as its heading, the board's lines and the tray."""
    top, tray = draw_text(position, score=score, highlight=highlight).rsplit("\n\n", 1)
    heading, numbers, *rows = top.split("\n")
    board = [
        Text.assemble(
            (row[:_ROW_LABEL], "dim"), *((mark, _STYLES.get(mark, "")) for mark in row[_ROW_LABEL:])
        )
        for row in rows
    ]
    pieces = Text(tray)
    pieces.highlight_words("#", _STYLES["#"])
    return Text.assemble((heading, "bold")), [Text.assemble((numbers, "dim")), *board], pieces


def print_sections(sections: Iterable[Section]) -> None:
    """Print each game's tables and notes."""
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _UNLIMITED_WIDTH
    has_ranges = False
    for section in sections:
        console.print(section.title, style="bold", end="\n\n")
        for table in section.tables:
            _print_table(console, table)
            has_ranges |= any(cell.has_range for row in table.rows for cell in row)
        if section.notes:
            console.print(*section.notes, sep="\n", end="\n\n")
    if has_ranges:
        console.print(ON_RANGES)


def _print_table(console: Console, table: Table) -> None:
    """Print intervals beside their figures if there is room, or else below. Halve a table if need be."""
    unlimited = console.options.update_width(_UNLIMITED_WIDTH)
    forms = [_draw_table(table, gap) for gap in " \n"]
    fitting = [form for form in forms if console.measure(form, options=unlimited).maximum <= console.width]
    columns, labels = range(len(table.headings)), table.labels
    if fitting or len(columns) - labels <= _FIGURES_KEPT_TOGETHER:
        console.print(fitting[0] if fitting else forms[-1], "")
        return
    middle = (labels + len(columns) + 1) // 2
    for half in columns[labels:middle], columns[middle:]:
        keep = operator.itemgetter(*columns[:labels], *half)
        _print_table(console, Table(keep(table.headings), [*map(keep, table.rows)], labels))


def _draw_table(table: Table, gap: str) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in table.headings[: table.labels]:
        drawn.add_column(heading, overflow="fold")
    for heading in table.headings[table.labels :]:
        drawn.add_column(heading, justify="right", no_wrap=True, overflow="fold")
    for row in table.rows:
        drawn.add_row(*(_draw_cell(cell, gap) for cell in row))
    return drawn


def _draw_cell(cell: Cell, gap: str) -> Text:
    return Text.assemble(cell.text, (f"{gap}({cell.interval})" if cell.interval else "", "dim"))
