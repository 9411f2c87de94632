"""A position as text: `key: value` lines and the board's rows, among titles and comments."""

import contextlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from blockenv.formats.board import board_bits
from blockenv.formats.checking import shown, whole_number
from blockenv.formats.files import decode_text, parse_json, read_text
from blockenv.formats.marks import plain_marks, tidy
from blockenv.formats.position_json import choose_rules, known_key, preset_named, read_dict, write_dict
from blockenv.formats.position_parts import Parts, checked_grace
from blockenv.formats.tray import read_tray
from blockenv.rules import Rules, RulesSource

LARGEST_POSITION = 64 * 1024

_SHORTEST_ROW = 5
_PADDING = " \t,;|\"'“”"
_USED_SLOT = ("-", "--", "–", "—", "−", ".", "_", "none", "null")
_SETTING = re.compile(r"([^\W\d_]+)\b[\"']?\s*([:=]?)(.*)")
_STREAK_IN_WORDS = re.compile(r"streak\D{0,12}\d", re.IGNORECASE)
_JSON_START = re.compile(r"\s*\{\s*(?:[\"'“}]|\w+\s*:|$)")
_ARRAY_CELL = re.compile(r"[01]\.0*(?:e\+0+)?|true|false")
_COMMENT = re.compile(r"(?:^|(?<=[\s,;]))(?:#+(?=\s)|//)")


class _Line(NamedTuple):
    number: int
    text: str


def write(parts: Parts) -> str:
    """The plainest text form. Rules that are no preset's are written in full, as JSON."""
    form = write_dict(parts)
    game = parts.rules.preset or json.dumps(form["game"])
    tray = " ".join(picture or "-" for picture in form["tray"])
    counts = [f"{key}: {form[key]}" for key in ("streak", "grace") if key in form]
    return "\n".join([f"game: {game}", *counts, f"tray: {tray}", *form["board"]])


def read(path: str | os.PathLike[str], game: RulesSource | None) -> Parts:
    """The position in a file."""
    return parse(read_text(path, limit=LARGEST_POSITION, what="position"), game)


def parse(content: str | bytes, game: RulesSource | None) -> Parts:
    """The position in text or JSON."""
    if not isinstance(content, str | bytes | bytearray):
        raise ValueError(f"expected a position as text, not {shown(content)}; Position.read takes a path")
    text = decode_text(content, limit=LARGEST_POSITION, what="position")
    lines = ["" if line.startswith("```") else line for line in text.split("\n")]
    for skipped, line in enumerate(lines):
        if _JSON_START.match(line):
            return read_dict(parse_json("\n" * skipped + "\n".join(lines[skipped:]), what="position"), game)
    settings, rows = _sort_lines(lines)
    if not rows:
        raise ValueError("the position has no board; write each row on a line, with # filled and . empty")
    with _blaming(settings["game"]) if "game" in settings else _blaming(rows[0], rows[-1]):
        rules = choose_rules(_game(settings["game"].text) if "game" in settings else None, game, len(rows))
    board = _board(rules, rows)
    if "tray" not in settings:
        raise ValueError("the position has no tray; add a line such as 'tray: ##/#. - #####'")
    with _blaming(settings["tray"]):
        tray = read_tray(rules, _slots(settings["tray"].text, board_in_digits=_in_digits(lines, rows)))
    streak, grace = 0, 0
    if line := settings.get("streak"):
        with _blaming(line):
            streak = whole_number("streak", _count(line.text), 0, rules.highest_streak)
    line = settings.get("grace")
    with _blaming(line or rows[0]):
        grace = checked_grace(rules, streak, line and _count(line.text))
    return Parts(rules, board, tray, streak, grace)


def _count(text: str) -> int | str:
    digits = re.fullmatch(r"\+?([0-9]{1,9})(?:[.,]0+)?", value := _without_comment(text))
    return int(digits[1]) if digits else value


@contextlib.contextmanager
def _blaming(first: _Line, last: _Line | None = None) -> Iterator[None]:
    """Add the line numbers to the message of any ValueError."""
    try:
        yield
    except ValueError as error:
        place = f"lines {first.number} to {last.number}" if last and last != first else f"line {first.number}"
        raise ValueError(f"{place}: {error}") from None


def _sort_lines(lines: list[str]) -> tuple[dict[str, _Line], list[_Line]]:
    """The value of each key, and the board's rows in `#` and `.`. Titles and comments are dropped."""
    settings: dict[str, _Line] = {}
    rows: list[_Line] = []
    for number, written in enumerate(lines, 1):
        text = tidy(written).strip().strip(_PADDING)
        if not text:
            continue
        with _blaming(_Line(number, text)):
            key, value = _setting(text)
            if key in settings:
                raise ValueError(f"{key} is given twice, here and on line {settings[key].number}")
            if key is None and _STREAK_IN_WORDS.search(text) and not text.startswith(("#", "//")):
                raise ValueError("is this the streak? Write 'streak: 2', or start a comment with #")
            if key not in (None, "board"):
                settings[str(key)] = _Line(number, value)
            elif marks := _row(value):
                rows.append(_Line(number, marks))
    return settings, _without_titles([row for row in rows if row.text != "#"])


def _without_titles(rows: list[_Line]) -> list[_Line]:
    """Drop what only looks like cells, such as `10x10` or a date, from around a board that is square."""
    board = [row for row in rows if len(row.text) >= _SHORTEST_ROW]
    sound = [row for row in board if not row.text.strip("#.")]
    for width, height in Counter(len(row.text) for row in sound).most_common(1):
        if width == height:
            board = [row for row in sound if len(row.text) == width]
    rows = [row for row in rows if board and board[0].number <= row.number <= board[-1].number]
    for row in rows:
        with _blaming(row):
            if stranger := row.text.strip("#.")[:1]:
                raise ValueError(f"{stranger!r} is no cell; write # for a filled cell and . for an empty one")
    return rows


def _setting(text: str) -> tuple[str | None, str]:
    """The line's key and its value, or None and the whole line."""
    if not (match := _SETTING.match(text)):
        return None, text
    word, sign, value = match[1].lower(), match[2], match[3].strip(_PADDING)
    if sign:
        key = known_key(word)
        return key, value if key else ""
    # With no colon, only the value tells "game fit" from a title such as "Game of the day".
    is_setting = (
        (word == "game" and bool(preset_named(value) or value.lower().endswith(".toml")))
        or (word in ("streak", "grace") and value[:1].isdigit())
        or (word == "tray" and "#" in (marks := plain_marks(value)) and not marks.strip("#./-–—"))
    )
    return (word, value) if is_setting else (None, text)


def _row(text: str) -> str:
    """The cells of a row, or nothing for a title or a comment."""
    words = _words(text.lower())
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


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;|\"'“”\[\]]+", text)


def _board(rules: Rules, rows: list[_Line]) -> int:
    size = rules.size
    for row in rows:
        with _blaming(row):
            if len(row.text) != size:
                raise ValueError(
                    f"this row has {len(row.text)} cells, but {rules.name} is {size}×{size}; "
                    "write # or . for every cell"
                )
    with _blaming(rows[0], rows[-1]):
        return board_bits(rules, [row.text for row in rows])


def _in_digits(lines: list[str], rows: list[_Line]) -> bool:
    return all("0" in lines[row.number - 1] or "1" in lines[row.number - 1] for row in rows)


def _without_comment(value: str) -> str:
    return re.split(r"\s(?:#|//)", value, maxsplit=1)[0].strip(_PADDING)


def _game(value: str) -> Any:
    return parse_json(value, what="game") if value.startswith("{") else _without_comment(value) or None


def _slots(value: str, *, board_in_digits: bool) -> list[str | None]:
    words = _words("/".join(part.strip() for part in value.split("/")))
    if len(words) > 3 and words[3].startswith("#") and plain_marks("".join(words[3:])).strip("#./-"):
        words = words[:3]
    elif len(words) >= 3 and "//" in words[2]:
        words = [*words[:2], words[2].partition("//")[0]]
    if words and len(words) != 3:
        raise ValueError(
            f"a tray has 3 slots, not {len(words)}; write - for a used slot, and no spaces inside a piece"
        )
    for word in words:
        if word.isdigit() and len(word) <= 2 and not (board_in_digits and word in ("1", "11")):
            raise ValueError(f"{word} could be a piece's id or its picture; draw the piece, as in ##/#.")
    return [None if word.lower() in _USED_SLOT else word for word in words]
