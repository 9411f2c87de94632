"""Boards, plans and games in the terminal. Colour only repeats what the characters say."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.live import Live
from rich.text import Text

from blockenv.evaluation.scenes import Scene, scenes, write_gif
from blockenv.game import Game
from blockenv.move import Move, Outcome
from blockenv.pictures import Highlight, draw_text
from blockenv.position import Position

_STYLES = {
    "#": "blue",
    ".": "dim",
    "*": "bold yellow",
    "1": "bold yellow",
    "2": "bold green",
    "3": "bold magenta",
}
_ROW_LABEL = 3
_GAP = 3


def say(*parts: Text | str) -> None:
    """Print each part on lines of its own."""
    Console(highlight=False, markup=False, emoji=False, soft_wrap=True).print(*parts, sep="\n")


def describe_move(position: Position, move: Move) -> str:
    """Such as "slot 0 (##/#.) at row 2, column 3"."""
    return f"slot {move.slot} ({position.tray[move.slot]}) at row {move.row}, column {move.col}"


def describe_outcome(outcome: Outcome) -> str:
    """Such as "clears rows 2, 3 and column 0; 34 points"."""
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
    """Such as "1 point"."""
    return f"{points:,} point{'s' * (points != 1)}"


def describe_risk(risk: float) -> str:
    """Two significant digits, with no exponent."""
    return str(np.format_float_positional(risk, precision=2, fractional=False, unique=False, trim="-"))


def draw_position(position: Position, score: int | None = None, highlight: Highlight = ()) -> Text:
    """A heading, the board and the tray."""
    heading, board, tray = _parts(position, score, highlight)
    return Text("\n").join([heading, *board, Text(), tray])


def draw_boards(boards: Sequence[tuple[str, Position, Highlight]]) -> Text:
    """Boards side by side, each under its title."""
    columns = [
        [Text(" " * (_ROW_LABEL + 1) + title), *_parts(seen, None, marks)[1]] for title, seen, marks in boards
    ]
    for column in columns[:-1]:
        width = max(map(len, column)) + _GAP
        for line in column:
            line.pad_right(width - len(line))
    return Text("\n").join(Text().join(lines) for lines in zip(*columns, strict=True))


def draw_plan(position: Position, plan: Sequence[Move]) -> Text:
    """The tray, then a board and a line for each step, since a step may clear room for the next."""
    heading, _, tray = _parts(position, None, ())
    boards: list[tuple[str, Position, Highlight]] = []
    steps = []
    for step, move in enumerate(plan, 1):
        boards.append((f"step {step}", position, dict.fromkeys(position.cells(move), step)))
        after, outcome = position.after(move)
        steps.append(Text(f"{step}. {describe_move(position, move)}: {describe_outcome(outcome)}"))
        position = after
    return Text("\n").join([heading, Text(), tray, Text(), draw_boards(boards), Text(), *steps])


def show_game(game: Game, moves: range, gif: Path | None, delay: float) -> None:
    """Write a GIF, or play the moves in a terminal, or print them all to a file or a pipe."""
    console = Console(highlight=False, soft_wrap=True)
    if gif:
        write_gif(game, moves, gif, delay)
    elif console.is_terminal:
        with Live(console=console, auto_refresh=False, vertical_overflow="visible") as live:
            for scene in scenes(game, moves):
                live.update(_draw_scene(scene), refresh=True)
                time.sleep(delay if scene.move else 0)
    else:
        for scene in scenes(game, moves):
            print(_draw_scene(scene).plain, end="\n\n")


def _draw_scene(scene: Scene) -> Text:
    caption = scene.ending
    if scene.move and scene.outcome:
        move = describe_move(scene.position, scene.move)
        caption = f"move {scene.moves + 1:,}: {move}: {describe_outcome(scene.outcome)}"
    return Text("\n").join([Text(caption), draw_position(scene.position, scene.score, scene.covered)])


def _parts(position: Position, score: int | None, highlight: Highlight) -> tuple[Text, list[Text], Text]:
    """`draw_text` in colour, as its heading, the board's lines and the tray."""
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
