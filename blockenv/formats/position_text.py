"""A position as text: `key: value` lines and the board's rows, among titles and comments."""

import json
import os
import re
from typing import Any

from blockenv.files import decode_text, parse_json, read_text
from blockenv.formats.board_text import read_board, read_row, with_blanks_filled_in, without_titles, words_of
from blockenv.formats.lines import Line, blaming
from blockenv.formats.marks import plain_marks, tidy
from blockenv.formats.piece_text import read_picture
from blockenv.formats.position_drawing import read_drawing
from blockenv.formats.position_json import choose_rules, known_key, preset_named, read_dict, write_dict
from blockenv.formats.position_parts import Parts, checked_grace
from blockenv.formats.tray import read_tray
from blockenv.formats.unread import missed_key
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import shown, whole_number

LARGEST_POSITION = 64 * 1024

_PADDING = " \t,;|\"'“”"
_USED_SLOT = ("-", "--", "–", "—", "−", ".", "_", "none", "null")
_SETTING = re.compile(r"([^\W\d_]+)\b[\"']?\s*([:=]?)(.*)")
_JSON_START = re.compile(r"\s*\{\s*(?:[\"'“}]|\w+\s*:|$)")
_MATRIX = re.compile(r"\[\s*((?:\[[01,\s]+\][,\s]*)+)\]")
_EXAMPLES = {"game": "game: blast", "streak": "streak: 2", "grace": "grace: 2"}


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
    settings: dict[str, Line] = {}
    if not any(re.match(r"\W*tray\b", line, re.IGNORECASE) for line in lines):
        lines, settings = read_drawing(lines, None if game is None else load_rules(game))
    for skipped, line in enumerate(lines):
        if _JSON_START.match(line):
            data = parse_json("\n" * skipped + "\n".join(lines[skipped:]), what="position")
            parts = read_dict(data, game)
            _refuse_missed_keys(lines[:skipped], set(), {key.strip().lower() for key in data}, parts.rules)
            return parts
    return _read_lines(with_blanks_filled_in(lines), settings, game)


def _read_lines(lines: list[str], settings: dict[str, Line], game: RulesSource | None) -> Parts:
    rows = _sort_lines(lines, settings)
    if not rows:
        raise ValueError("the position has no board; write each row on a line, with # filled and . empty")
    with blaming(settings["game"]) if "game" in settings else blaming(rows[0], rows[-1]):
        rules = choose_rules(_game(settings["game"].text) if "game" in settings else None, game, len(rows))
    _refuse_missed_keys(lines, {line.number for line in (*rows, *settings.values())}, set(settings), rules)
    board = read_board(rules, rows)
    if "tray" not in settings:
        raise ValueError("the position has no tray; add a line such as 'tray: ##/#. - #####'")
    with blaming(line := settings["tray"]):
        for quoted in re.findall(r"[\"']( *[^\s\"',/]+/[^\"',]*)[\"']", lines[line.number - 1]):
            if len(words_of(quoted)) == 1:  # Spaces inside quotes do not part slots, so they may be gaps.
                read_picture(quoted)
        in_digits = all(re.search("[01]", lines[row.number - 1]) for row in rows)
        tray = read_tray(rules, _slots(line.text), board_in_digits=in_digits)
    streak, grace = settings.get("streak", Line(0, "0")), settings.get("grace")
    with blaming(streak):
        count = whole_number("streak", _count(streak.text), 0, rules.highest_streak)
    with blaming(grace or streak):
        return Parts(rules, board, tray, count, checked_grace(rules, count, grace and _count(grace.text)))


def _sort_lines(lines: list[str], settings: dict[str, Line]) -> list[Line]:
    """Add each key's value to `settings`, and give the board's rows in `#` and `.`."""
    rows: list[Line] = []
    for number, written in enumerate(lines, 1):
        if not (text := _trimmed(written)):
            continue
        with blaming(Line(number, text)):
            key, value = _setting(text)
            if key in settings:
                raise ValueError(f"{key} is given twice, here and on line {settings[key].number}")
            if key not in (None, "board"):
                settings[str(key)] = Line(number, value)
            elif marks := read_row(value):
                rows.append(Line(number, marks))
    return without_titles([row for row in rows if row.text != "#"])


def _refuse_missed_keys(lines: list[str], read: set[int], given: set[str], rules: Rules) -> None:
    for number, text in enumerate(map(_trimmed, lines), 1):
        is_unread = text and number not in read and not text.startswith(("#", "//"))
        if is_unread and (key := missed_key(text, given, rules)):
            raise ValueError(
                f"line {number}: is this the {key}? Give it as a key, such as {_EXAMPLES[key]!r}, "
                "or start a comment with #"
            )


def _trimmed(line: str) -> str:
    return tidy(line).strip().strip(_PADDING)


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


def _count(text: str) -> int | str:
    digits = re.fullmatch(r"\+?([0-9]{1,9})(?:[.,]0+)?", value := _without_comment(text))
    return int(digits[1]) if digits else value


def _without_comment(value: str) -> str:
    return re.split(r"\s(?:#|//)", value, maxsplit=1)[0].strip(_PADDING)


def _game(value: str) -> Any:
    return parse_json(value, what="game") if value.startswith("{") else _without_comment(value) or None


def _slots(value: str) -> list[str | None]:
    value = _MATRIX.sub(lambda rows: _matrix_picture(rows[1]), value)
    # Spaces around a slash stay inside their piece, where they may be gaps.
    kept = re.sub(r"\s*/\s*", lambda slash: re.sub(r"\s", "\0", slash[0]), value)
    words = [word.replace("\0", " ") for word in words_of(kept)]
    if len(words) > 3 and words[3].startswith("#") and plain_marks("".join(words[3:])).strip("#./-"):
        words = words[:3]
    elif len(words) >= 3 and "//" in words[2]:
        words = [*words[:2], words[2].partition("//")[0].strip()]
    if words and len(words) != 3:
        raise ValueError(
            f"a tray has 3 slots, not {len(words)}; write - for a used slot, and no spaces inside a piece"
        )
    return [None if word.lower() in _USED_SLOT else word for word in words]


def _matrix_picture(rows: str) -> str:
    picture = "/".join(map(plain_marks, re.findall(r"\[(.*?)\]", rows)))
    return f" {picture if '#' in picture else '-'} "
