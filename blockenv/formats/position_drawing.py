"""A position drawn in characters, with numbered rows and the tray below, and the way back from that."""

import re
from collections.abc import Iterable, Mapping
from itertools import takewhile, zip_longest

from blockenv.formats.board import board_rows
from blockenv.formats.lines import Line, blaming
from blockenv.formats.piece_text import piece_rows
from blockenv.formats.position_json import preset_named
from blockenv.formats.position_parts import Parts
from blockenv.piece import LARGEST
from blockenv.rules import Rules
from blockenv.validation import shown

_SLOT_WIDTH = 11
_SLOT_NAMES = "slot 0     slot 1     slot 2"
_COLUMN_NUMBERS = re.compile(r"\s*0 +1 +2 +3 +4[ \d]*")
_HEADING = re.compile(r"(.*?)(?:   score [\d,]+)?(?:   streak (\S+))?(?:   grace (\S+))?")


def draw(parts: Parts, score: int | None, highlight: Mapping[tuple[int, int], int]) -> str:
    """The drawing. A highlighted cell shows its step, or `*` for step 0."""
    rules = parts.rules
    box_height, box_width = rules.box or (rules.size, rules.size)

    def line(label: object, marks: Iterable[object]) -> str:
        cells = (f"{' |' if col and col % box_width == 0 else ''}{m:>2}" for col, m in enumerate(marks))
        return f"{label:>2} {''.join(cells)}"

    heading = [_title(rules)]
    if score is not None:
        heading.append(f"score {score:,}")
    if rules.highest_streak > 1 or parts.streak:
        heading.append(f"streak {parts.streak}")
    if rules.highest_grace:
        heading.append(f"grace {parts.grace}")
    lines = ["   ".join(heading), line("", (col % 10 for col in range(rules.size))).replace("|", " ")]
    for row, marks in enumerate(board_rows(parts.bits, rules.size)):
        if row and row % box_height == 0:
            lines.append("    " + line("", "-" * rules.size)[4:].replace(" ", "-").replace("|", "+"))
        lines.append(line(row, (highlight.get((row, col), mark) or "*" for col, mark in enumerate(marks))))
    slots = [piece_rows(piece) if piece else ["-"] for piece in parts.tray]
    tray = [
        "".join(part.ljust(_SLOT_WIDTH) for part in row).rstrip() for row in zip_longest(*slots, fillvalue="")
    ]
    return "\n".join([*lines, "", _SLOT_NAMES, *tray])


def _title(rules: Rules) -> str:
    """An edited copy of a preset's file must not pass for that preset."""
    preset = preset_named(rules.title)
    return f"{rules.title} (own rules)" if preset and preset != rules.preset else rules.title


def read_drawing(lines: list[str], game: Rules | None) -> tuple[list[str], dict[str, Line]]:
    """Take a drawing apart, if the lines hold one. Gives lines with plain rows in its place, and its keys."""
    lines = [line.replace("\u00a0", " ") for line in lines]  # Mail and chat programs keep spacing so.
    top = next((at for at, line in enumerate(lines) if _COLUMN_NUMBERS.fullmatch(line)), None)
    slots = next((at for at, line in enumerate(lines) if line.split() == _SLOT_NAMES.split()), None)
    if top is None or slots is None:
        return lines, {}
    with blaming(Line(slots + 1, "")):
        if slots < top:
            raise ValueError("this shows a plan, which hides cells; give the position before it")
        margin = lines[slots].find(_SLOT_NAMES)
        if margin < 0 or lines[top].find("0") != margin + 4:
            raise ValueError(
                "the drawing has lost its spacing, which tells the slots apart; paste it unchanged"
            )
    tray, end = _read_tray(lines, slots + 1, margin)
    has_heading = top > 0 and not re.match(
        r"\s*($|(game|streak|grace)\s*[:=])", lines[top - 1], re.IGNORECASE
    )
    keys = _read_heading(Line(top, lines[top - 1].strip()), game) if has_heading else {}
    rows = _read_rows(lines, range(top + 1, slots))
    before = [*lines[: top - has_heading], *[""] * (1 + has_heading)]
    return [*before, *rows, *[""] * (end - slots), *lines[end:]], keys | {"tray": tray}


def _read_heading(heading: Line, game: Rules | None) -> dict[str, Line]:
    match = _HEADING.fullmatch(heading.text)
    assert match  # Any text is a title.
    title, streak, grace = match.groups()
    is_callers = game is not None and title == _title(game)
    preset = None if is_callers else preset_named(title)
    with blaming(heading):
        if not is_callers and not preset:
            raise ValueError(
                f"{shown(title)} is no preset; give its rules file with --game, or game= in Python"
            )
    found = {"game": preset or "", "streak": streak, "grace": grace}
    return {key: Line(heading.number, value) for key, value in found.items() if value is not None}


def _read_rows(lines: list[str], span: range) -> list[str]:
    rows, number = [], 0
    for at in span:
        label, _, cells = lines[at].strip(" -+").partition(" ")
        with blaming(Line(at + 1, "")):
            if label and label != str(number):
                raise ValueError(f"expected row {number} of the drawing here")
            if re.search(r"[*\d]", cells):
                raise ValueError("a move is marked on this row, which hides its cells; write # or . for them")
        rows.append(cells)
        number += bool(label)
    return rows


def _read_tray(lines: list[str], start: int, margin: int) -> tuple[Line, int]:
    """The tray as its key would give it, and the index of the line after it. A blank is a gap here."""
    drawn = list(takewhile(lambda line: not line.strip(" #.-"), lines[start : start + LARGEST]))
    end = start + len(drawn)
    with blaming(Line(start + 1, ""), Line(end + 1, "")):
        if lines[end - 1].strip() and "".join(lines[end : end + 1]).strip():
            raise ValueError(
                "draw the pieces in # and . under their slots, and leave a blank line after them"
            )
        rows = [line[margin:].ljust(3 * _SLOT_WIDTH) for line in drawn]
        slots = [[row[slot * _SLOT_WIDTH :][: 2 * LARGEST : 2] for row in rows] for slot in range(3)]
        pictures = ["/".join(slot).replace(" ", ".") for slot in slots]
        if "".join(pictures).count("#") != "".join(drawn).count("#"):
            raise ValueError("the pieces are out of line with their slots; paste the drawing unchanged")
    return Line(start + 1, " ".join("-" if each.strip("./") == "-" else each for each in pictures)), end
