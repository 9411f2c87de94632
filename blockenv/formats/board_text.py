"""Finding a board's rows among the lines of a text."""

import re
from collections import Counter
from collections.abc import Sequence

from blockenv.formats.board import board_bits
from blockenv.formats.lines import Line, blaming
from blockenv.formats.marks import plain_marks
from blockenv.rules import Rules

_SHORTEST_ROW = 5
_ARRAY_CELL = re.compile(r"[01]\.0*(?:e\+0+)?|true|false")
_COMMENT = re.compile(r"(?:^|(?<=[\s,;]))(?:#+(?=\s)|//)")


def with_blanks_filled_in(lines: list[str]) -> list[str]:
    """In a spreadsheet that has no mark for an empty cell, make each blank field one."""
    for separator in ",;\t":
        fields = ([plain_marks(field) or "." for field in line.split(separator)] for line in lines)
        sheet = {
            at: row for at, row in enumerate(fields) if len(row) >= _SHORTEST_ROW and {*row} <= {"#", "."}
        }
        others = (read_row(line) for at, line in enumerate(lines) if at not in sheet)
        has_a_mark = any("." in plain_marks(lines[at]) for at in sheet)
        if (
            len(sheet) >= _SHORTEST_ROW
            and not has_a_mark
            and all(len(row) < _SHORTEST_ROW for row in others if "/" not in row)
        ):
            return ["".join(sheet.get(at, line)) for at, line in enumerate(lines)]
    return lines


def without_titles(rows: list[Line]) -> list[Line]:
    """Drop what only looks like cells, such as `10x10` or a date, from around a board that is square."""
    board = [row for row in rows if len(row.text) >= _SHORTEST_ROW]
    sound = [row for row in board if not row.text.strip("#.")]
    for width, height in Counter(len(row.text) for row in sound).most_common(1):
        if width == height:
            board = [row for row in sound if len(row.text) == width]
    rows = [row for row in rows if board and board[0].number <= row.number <= board[-1].number]
    for row in rows:
        with blaming(row):
            if stranger := row.text.strip("#.")[:1]:
                raise ValueError(f"{stranger!r} is no cell; write # for a filled cell and . for an empty one")
    return rows


def read_row(text: str) -> str:
    """The cells of a row, or nothing for a title or a comment."""
    words = words_of(text.lower())
    if len(words) >= _SHORTEST_ROW and all(map(_ARRAY_CELL.fullmatch, words)):  # As numpy prints a board.
        return "".join("#" if word[0] in "1t" else "." for word in words)
    marks = plain_marks(text.strip("[]"))
    if not marks.strip("#."):
        return marks
    if len(text) <= 1000:
        for comment in reversed(list(_COMMENT.finditer(text))):
            before = plain_marks(text[: comment.start()])
            if len(before) >= _SHORTEST_ROW and not before.strip("#."):
                return before
    is_mistyped_row = _nearly_all_cells(marks) or _nearly_all_cells([plain_marks(word) for word in words])
    return marks if is_mistyped_row and "//" not in marks else ""


def _nearly_all_cells(parts: Sequence[str]) -> bool:
    return parts.count("#") + parts.count(".") >= max(_SHORTEST_ROW, len(parts) - 2)


def words_of(text: str) -> list[str]:
    """The text's parts, without separators, quotes and brackets."""
    return re.findall(r"[^\s,;|\"'“”\[\]]+", text)


def read_board(rules: Rules, rows: list[Line]) -> int:
    """The rows as `Position.bits`."""
    size = rules.size
    for row in rows:
        with blaming(row):
            if len(row.text) != size:
                raise ValueError(
                    f"this row has {len(row.text)} cells, but {rules.name} is {size}×{size}; "
                    "write # or . for every cell"
                )
    with blaming(rows[0], rows[-1]):
        return board_bits(rules, [row.text for row in rows])
