"""A position as text, in its plain form and as a drawing with numbered rows.

Each line of the plain form is one of these, tried in this order:

    a key      `name: value`, with `=` or a spreadsheet's separator in place of the colon
    cells      nothing but cells and what may stand between them. The board is the n lines of n cells.
    a comment  from `#` or `//`, which may also end a line of the kinds above
    a title    anything else
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import takewhile, zip_longest
from typing import Any

from blockenv.files import parse_json
from blockenv.formats import LARGEST
from blockenv.formats.cells import PADDING, marks, normalised
from blockenv.formats.keys import (
    KEYS,
    MISSING_RULES,
    OTHER_NAMES,
    TURNING_NAMES,
    Entry,
    json_entries,
    key_name,
)
from blockenv.validation import error_prefix, shown

_SHORTEST_ROW = 5
_JSON_START = re.compile(r"\s*\{\s*(?:[\"'“}]|\w+\s*:|$)")
_COMMENT = re.compile(r"(?<![^\s,;])(?:#+(?=\s)|//)")
_NUMPY_CELL = re.compile(r"[01]\.0*(?:e\+0+)?|true|false")
_NAME = r"[-*•>\s\"']*({})[*\"']*"  # A key's name may be quoted, in bold, or an item of a list.
_KEY = re.compile(_NAME.format(r"[^\W\d_][\w -]{0,40}?") + r" *[:=](?:\*\*|\"(?=[,;\t]))?([,;|]?)(.*)")
_PIECE_KEYS = ("tray", "preview")
_NAMES = "|".join(
    ["game", *_PIECE_KEYS, "streak", "grace", "goal", *OTHER_NAMES, *MISSING_RULES, *TURNING_NAMES]
)
_KEY_WITHOUT_COLON = re.compile(_NAME.format(_NAMES.replace("_", "[_ ]")) + r"([ ,;|\t])(.*)", re.IGNORECASE)
_FIELD_BREAK = re.compile(r"[,;|(]|\s\s|\s-\s|(?<=\d)\s")
_BEFORE_NEXT_KEY = re.compile(r"([:=] *\w+) (?=\w+ *[:=])")
_MATRIX, _QUOTED = r"\[\s*(?:\[[\d,\s]*\][,\s]*)+\]", r"[\"'“][^\"'”]*[\"'”]"
_SLOT = re.compile(rf"{_MATRIX}|{_QUOTED}|(?: ?/ ?|[^\s,;|\[\]\"'“”])+")

_SLOT_WIDTH = 2 * LARGEST + 1
_SLOT_NAMES = re.compile(r"\s*(slot \d\s*)+(next \d\s*)*")
_COLUMN_NUMBERS = re.compile(r"\s*0 +1 +2 +3 +4[ \d]*")
_HEADING = re.compile(r"(.*?)(?:   score [\d,]+)?(?:   streak (\S+))?(?:   grace (\S+))?")


def write_text(position: Mapping[str, Any]) -> str:
    """Return the plain form of a position that is given in its JSON form."""
    game = position["game"] if isinstance(position["game"], str) else json.dumps(position["game"])
    counts = [f"{key}: {position[key]}" for key in ("streak", "grace") if key in position]
    pieces = [
        f"{key}: {' '.join(picture or '-' for picture in position[key]) or '-'}"
        for key in _PIECE_KEYS
        if key in position
    ]
    return "\n".join([f"game: {game}", *counts, *pieces, *position["board"]])


def text_entries(text: str, is_preset: Callable[[str], bool]) -> list[Entry]:
    """Return the keys and titles of either text form, or of JSON that may follow such lines.

    A `tray` or `preview` line's value is left as text for `split_slots`. `is_preset` tells the key
    `game fit` from the title `Game over`.
    """
    lines = ["" if line.startswith("```") else line for line in text.split("\n")]
    entries: list[Entry] = []
    if (start := next((at for at, line in enumerate(lines) if _JSON_START.match(line)), None)) is not None:
        entries += json_entries(parse_json("\n" * start + "\n".join(lines[start:]), what="position"))
        del lines[start:]
    drawn, rest = _read_drawing([*map(normalised, lines)])
    return [*drawn, *_read_lines(rest, is_preset), *entries]


def _read_lines(lines: list[str], is_preset: Callable[[str], bool]) -> Iterator[Entry]:
    numbered = {number: _unquoted(line) for number, line in enumerate(lines, 1)}
    cells = {number: row for number, line in numbered.items() if (row := _read_cells(line))}
    if sum("." in marks(row) for row in cells.values()) < _SHORTEST_ROW:  # No mark is used for an empty cell.
        cells |= {number: row for number, line in enumerate(lines, 1) if (row := _spreadsheet_row(line))}
    if board := _find_board(cells):
        _check_board(board, numbered)
        yield Entry("board", [*board.values()], f"lines {min(board)} to {max(board)}")
    for number, line in numbered.items():
        if number in board or not line.strip(PADDING) or line.startswith(("#", "//")):
            continue
        with error_prefix(place := f"line {number}"):
            name, value = _read_key(line, is_preset) or (None, line)
            if name and number + 1 not in board:
                _check_value_ends(name, value, numbered.get(number + 1, ""))
            fields = _FIELD_BREAK.split(_BEFORE_NEXT_KEY.sub(r"\1,", line))
            inner = [] if key_name(name) in KEYS else fields[1:]
            inner_keys = [_read_key(field.strip(" )"), is_preset) for field in inner]
        yield Entry(name, value, place)
        yield from (Entry(*key, place, nested=True) for key in inner_keys if key)


def _check_value_ends(written: str, value: object, below: str) -> None:
    """Raise if the next line, which would pass for a comment or a title, may be part of a key's value."""
    name, words = key_name(written), [*map(marks, re.split(r"[\s/]+", below))]
    is_pieces = "#" in "".join(words) and all(
        len(word) <= LARGEST and not word.strip("#.-") for word in words
    )
    is_left_open = value is None and name != "board" and re.fullmatch(_NAMES, name)
    if (name in _PIECE_KEYS and is_pieces) or (
        is_left_open and (is_pieces or re.fullmatch(r"[\w.]+", below))
    ):
        raise ValueError(
            f"{name} goes on below this line; write it on one line, with / between a piece's rows"
        )


def _unquoted(text: str) -> str:
    """Return the text without the separators or the pair of quotes around it."""
    text = text.strip(" \t,;|")
    return text[1:-1].strip() if re.fullmatch(_QUOTED, text) else text


def _read_key(line: str, is_preset: Callable[[str], bool]) -> tuple[str, Any] | None:
    """Return a line's key and value, or None for a title. With no colon, the value must suit the key."""
    if not (match := (with_colon := _KEY.fullmatch(line)) or _KEY_WITHOUT_COLON.fullmatch(line)):
        return None
    written, separator, text = match.groups()
    name, value = key_name(written), _COMMENT.split(text.strip(PADDING) + " ", maxsplit=1)[0].strip(PADDING)
    is_pictures = "#" in marks(text) and not marks(text).strip("#./-–—")
    if name in _PIECE_KEYS:
        is_key, value = is_pictures, text.strip()
        if separator.strip(" "):  # In a spreadsheet, a blank field is a used slot.
            value = " ".join(_unquoted(field) or "-" for field in text.split(separator))
    elif name == "board":
        return (written, value or None) if "/" in value or not value else None  # Else it is a board number.
    elif name == "game" and text.strip().startswith("{"):
        return written, parse_json(text, what="game")
    elif OTHER_NAMES.get(name, name) == "game":
        is_key = is_preset(value) or value.lower().endswith(".toml")
    elif name == "goal":
        is_key = value.lower() in ("safe", "points")
    else:
        is_key, value = is_pictures or bool(re.match(r"[x×]?\d", value)), value or text.strip(PADDING)
    return (written, value or None) if with_colon or is_key else None


def _read_cells(line: str) -> str | None:
    """Return the part of a line that is a row of cells, or None if it is no row."""
    line = re.sub(r"(?i)^board *[:=]", "", line)
    words = re.findall(r"[^\s,;|\"'\[\]]+", line.lower())
    if len(words) >= _SHORTEST_ROW and all(map(_NUMPY_CELL.fullmatch, words)):
        return "".join("1" if word[0] in "1t" else "0" for word in words)
    comments = [comment.start() for comment in _COMMENT.finditer(line[:200])]
    for end in len(line), *reversed(comments):
        row = line[:end].strip(PADDING + "[]")
        if len(cells := marks(row)) >= _SHORTEST_ROW and not cells.strip("#."):
            return row
    return None


def _spreadsheet_row(line: str) -> str | None:
    """Return a row whose empty cells are blank fields, with a dot in each of those."""
    for separator in ",;\t":
        fields = [field.strip(PADDING) for field in line.split(separator)]
        if len(fields) >= _SHORTEST_ROW and all(marks(field) in ("#", "") for field in fields):
            return "".join(field or "." for field in fields)
    return None


def _find_board(cells: dict[int, str]) -> dict[int, str]:
    """Return the rows by line number, without lines such as `________` above or below a square of them."""
    widths = {number: len(marks(row)) for number, row in cells.items()}
    sides = [width for width, height in Counter(widths.values()).items() if width == height]
    span = [number for number in sorted(cells) if len(sides) != 1 or widths[number] == sides[0]]
    return {number: cells[number] for number in sorted(cells) if span[0] <= number <= span[-1]}


def _check_board(board: dict[int, str], lines: dict[int, str]) -> None:
    """Raise for the line that keeps the board from being square, if one is to blame."""
    ((width, _),) = Counter(len(marks(row)) for row in board.values()).most_common(1)
    for number in range(min(board) - 1, max(board) + 2):
        cells = marks(board.get(number) or lines.get(number, ""))
        strange = re.sub("[#.]", "", cells)
        is_row = number in board or (min(board) < number < max(board) and len(cells) > 1 and not strange)
        if is_row and len(cells) != width:
            problem = f"this row has {len(cells)} cells, and others have {width}; write # or . for every cell"
            raise ValueError(f"line {number}: {problem}")
        if len(board) < width and strange and width - 2 <= len(cells) - len(strange) <= width:
            problem = f"{strange[0]!r} is no cell; write # for a filled cell and . for an empty one"
            raise ValueError(f"line {number}: {problem}")


def split_slots(text: str, what: str, size: int) -> list[Any]:
    """Return the slots on the line of a tray or a preview of this size. One separator serves throughout."""
    text = _unquoted(text.partition("//")[0])
    after_tray = [slot.start() for slot in _SLOT.finditer(text)][size:]
    if after_tray and (rest := text[after_tray[0] :]).startswith("#") and marks(rest).strip("#./-"):
        text = text.removesuffix(rest)  # It is a comment. In a tray with room, its `#` would be a piece.
    slots, (opening, *gaps) = _SLOT.findall(text), _SLOT.split(text)
    separators = {
        re.sub(r"\s+", " ", gap) if len(slots) == size else re.sub(" +", " ", gap) for gap in gaps[:-1]
    }
    widths = {len(marks(row)) for slot in slots for row in slot.split("/")}
    between = separators if len(slots) == size else {each.strip() for each in separators}
    could_be_one_piece = (
        between in ({","}, {";"}, {"|"}) and len(widths) == 1 and not opening and "-" not in slots
    )
    is_regular = len(separators) <= 1 and all(re.fullmatch(r" ?[,;|\t]? ?", each) for each in separators)
    if could_be_one_piece or not is_regular or opening.strip() not in ("", "["):
        raise ValueError(
            f"the {what} {shown(text)} is ambiguous; "
            "put spaces between its slots, and / between a piece's rows"
        )
    return [_read_matrix(slot) if slot[0] == "[" else slot.strip("\"'“”") for slot in slots]


def _read_matrix(text: str) -> list[list[int]]:
    return [[*map(int, re.findall(r"\d{1,9}", row))] for row in re.findall(r"\[([^][]*)\]", text)]


def write_drawing(heading: Iterable[str], position: Mapping[str, Any], box: tuple[int, int] | None) -> str:
    """Return the heading, the board with numbered rows and columns, and the pieces side by side.

    The position is in its JSON form, with any marks in its rows.
    """
    rows = position["board"]
    size = len(rows)
    box_height, box_width = box or (size, size)

    def line(label: object, cells: Iterable[object]) -> str:
        spaced = (f"{' |' if col and col % box_width == 0 else ''}{m:>2}" for col, m in enumerate(cells))
        return f"{label:>2} {''.join(spaced)}"

    lines = ["   ".join(heading), line("", (col % 10 for col in range(size))).replace("|", " ")]
    for number, row in enumerate(rows):
        if number and number % box_height == 0:
            lines.append("    " + line("", "-" * size)[4:].replace(" ", "-").replace("|", "+"))
        lines.append(line(number, row))
    named = {f"slot {slot}": picture or "-" for slot, picture in enumerate(position["tray"])}
    named |= {f"next {place}": picture for place, picture in enumerate(position.get("preview", ()), 1)}
    slots = [[name, *map(" ".join, picture.split("/"))] for name, picture in named.items()]
    side_by_side = zip_longest(*slots, fillvalue="")
    below = ("".join(part.ljust(_SLOT_WIDTH) for part in row).rstrip() for row in side_by_side)
    return "\n".join([*lines, "", *below])


def _read_drawing(lines: list[str]) -> tuple[list[Entry], list[str]]:
    """Return a drawing's keys, if the lines hold one, and the lines with only its rows left of it."""
    top = next((at for at, line in enumerate(lines) if _COLUMN_NUMBERS.fullmatch(line)), None)
    names = next((at for at, line in enumerate(lines) if _SLOT_NAMES.fullmatch(line)), None)
    if top is None or names is None:
        return [], lines
    with error_prefix(place := f"line {names + 1}"):
        if names < top:
            raise ValueError("this shows a plan, which hides cells; give the position before it")
        columns = [name.start() for name in re.finditer("slot|next", lines[names])]
        if lines[top].find("0") != columns[0] + 4:
            raise ValueError(
                "the drawing has lost its spacing, which tells the slots apart; paste it unchanged"
            )
        below = lines[names + 1 :]
        pieces = [*takewhile(lambda line: not line.strip(" #.-"), below[:LARGEST])]
        pictures, slots = _read_drawn_tray(pieces, below[len(pieces) :], columns), lines[names].count("slot")
        entries = [Entry("tray", pictures[:slots], place), Entry("preview", pictures[slots:] or None, place)]
    rest = [
        *lines[:top],
        "",
        *_unnumbered(lines, top + 1, names),
        *[""] * (1 + len(pieces)),
        *below[len(pieces) :],
    ]
    if top and not re.match(r"(?i)\s*($|(game|streak|grace)\s*[:=])", rest[top - 1]):
        heading = _HEADING.fullmatch(rest[top - 1].strip())
        values = heading.groups() if heading else ()
        entries += (
            Entry(*each, f"line {top}") for each in zip(("game", "streak", "grace"), values, strict=True)
        )
        rest[top - 1] = ""
    return entries, rest


def _unnumbered(lines: list[str], start: int, end: int) -> Iterator[str]:
    """Yield a drawing's rows without their numbers, and a blank line for each line between boxes."""
    row = 0
    for number, line in enumerate(lines[start:end], start + 1):
        label, _, cells = line.strip(" -+").partition(" ")
        if label and label != str(row):
            raise ValueError(f"line {number}: expected row {row} of the drawing here")
        if re.search(r"[*\d]", cells):
            raise ValueError(
                f"line {number}: a move is marked on this row, and hides cells; write # or . there"
            )
        row += bool(label)
        yield cells


def _read_drawn_tray(pieces: list[str], after: list[str], columns: list[int]) -> list[str | None]:
    """Return the picture under each slot's name. Here a blank is a gap, since its column shows where."""
    if not pieces or (pieces[-1].strip() and after and after[0].strip()):
        raise ValueError("draw the pieces in # and . under their slots, and leave a blank line after them")
    pictures = [
        "/".join(line[left : left + 2 * LARGEST : 2].ljust(LARGEST) for line in pieces).replace(" ", ".")
        for left in columns
    ]
    if "".join(pictures).count("#") != "".join(pieces).count("#"):
        raise ValueError("the pieces are out of line with their slots; paste the drawing unchanged")
    return [None if picture.strip("./") == "-" else picture for picture in pictures]
