"""Positions read the same however people type them."""

import contextlib
import io
import itertools
import json
import re
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blockenv import Game, Position
from blockenv.rules import PRESETS
from tests.odd_rules import ODD_RULES

SAMPLES = Path(__file__).parents[1] / "samples"
TEXT, JSON = ((SAMPLES / name).read_text().strip() for name in ("position.txt", "position.json"))
KEYS, ROWS = TEXT.split("\n")[:3], TEXT.split("\n")[3:]
POSITION = Position("fit", ROWS, ["##/#.", None, "#####"], streak=1)


def lines(*parts):
    return "\n".join(parts)


def test_the_samples_are_what_is_written_and_read():
    assert str(POSITION) == TEXT
    assert POSITION.to_dict() == json.loads(JSON)
    assert Position.read(SAMPLES / "position.txt") == Position.read(SAMPLES / "position.json") == POSITION


@pytest.mark.parametrize("rules", [*PRESETS, *ODD_RULES.values()], ids=str)
def test_every_position_of_a_game_survives_both_forms(rules):
    game = Game(rules, 2)
    while not game.over and game.moves < 6:
        game.play(game.legal_moves()[-1])
        position = game.position
        assert Position.parse(str(position)) == Position.parse(json.dumps(position.to_dict())) == position


@pytest.mark.parametrize("between", ["", " ", ",", ", ", ";", "\t", "|", "\u00a0"])
@pytest.mark.parametrize(
    ("filled", "empty"), ["#.", "X_", "x.", "10", "⬛⬜", "🟦⬜", "■□", ("◼\ufe0f", "◻\ufe0f")]
)
def test_cells_may_be_any_marks_and_apart(filled, empty, between):
    marks = str.maketrans({"#": filled, ".": empty})
    rows = [between.join(row).translate(marks) for row in ROWS]
    assert Position.parse(lines(*[key.translate(marks) for key in KEYS], *rows)) == POSITION


@pytest.mark.parametrize(
    "text",
    [
        TEXT.upper(),
        lines(*ROWS, *reversed(KEYS)),
        lines(*KEYS[1:], *ROWS),
        lines("Game 12, where I got stuck", "1010", "==========", "Note: by Sam", "score: 120", "", TEXT),
        lines("{draft}", "Try: the corner first", TEXT),
        lines("10x10", "01.10.2011", "____________", *ROWS, "#" * 20, *KEYS),
        lines("# a comment", "#", "// another", "#no space", "# streak: 4", TEXT, "", "# the end"),
        lines(*KEYS, "board:", *ROWS[:4], "", "# the crowded half", "#", *ROWS[4:]),
        lines(*KEYS, *ROWS[:7], ROWS[7] + "  # 2 to go"),
        lines(*KEYS, *ROWS[:7], " ".join(ROWS[7]) + " # ok"),
        lines(*KEYS, *ROWS[:7], ROWS[7] + " // ok"),
        lines("game: Block Fit # mine", "streak: 1 # just", "tray: ##/#. - ##### # two left", *ROWS),
        lines("game: fit // mine", "streak: 1 // just", "tray: ##/#. - ##### // two left", *ROWS),
        lines('game = "fit"', "Streak=1", 'tray = ["##/#.", null, "#####"]', *ROWS),
        lines("game fit", "streak\t1", "tray ## / #.  –  #####", *ROWS),
        lines("game,fit,,", "streak,1,,", "tray,##/#.,-,#####", ",,,", *[",".join(row) for row in ROWS]),
        lines("```", *[f"    {line}  " for line in TEXT.split("\n")], "```"),
        TEXT.replace("...", "…"),
        lines(*KEYS, str(POSITION.board)),
        lines(*KEYS, str(POSITION.board * 1)),
        lines(*KEYS, str(POSITION.board * 1.0)),
        lines(*KEYS, *[" ".join(f"{cell:.18e}" for cell in row) for row in POSITION.board * 1.0]),
        json.dumps(POSITION.to_dict() | {"game": "\uff26it", "streak": "1"}),
        JSON.upper().replace("NULL", "null"),
        lines("# saved on Tuesday", JSON),
        lines("```json", JSON, "```"),
        json.dumps({"id": 7, "board": POSITION.board.tolist(), "tray": [13, None, 7], "streak": 1.0}),
    ],
    ids=itertools.count(),
)
def test_titles_comments_case_and_order_change_nothing(text):
    assert Position.parse(text) == POSITION


@pytest.mark.parametrize("text", [TEXT, JSON], ids=["text", "json"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_from_windows_read_the_same(tmp_path, text, newline, encoding):
    path = tmp_path / "position.txt"
    path.write_bytes(f"Café\n{text}\n".replace("\n", newline).encode(encoding))
    assert Position.read(path) == Position.parse(path.read_bytes()) == POSITION


def test_a_dash_reads_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert Position.read("-") == POSITION


def test_with_no_game_named_the_callers_game_or_else_the_size_decides():
    assert Position.parse(lines("tray: # - -", *["." * 10] * 10)).rules.name == "puzzle"
    assert Position.parse(lines(*KEYS[1:], *ROWS), game="blast").rules.name == "blast"
    assert Position.parse(TEXT, game="blast").rules.name == "fit"


def test_the_game_may_be_a_rules_file_or_the_name_of_the_callers():
    path, rest = SAMPLES / "rules-1.toml", ["tray: # - -", *["......"] * 6]
    assert Position.parse(lines(f"game: {path}", *rest)) == Position.parse(lines("game: Sixes", *rest), path)


def test_a_position_cannot_have_a_file_quoted_that_is_no_rules_file(tmp_path):
    (tmp_path / "notes").write_text("private words")
    with pytest.raises(ValueError, match="unknown game") as refusal:
        Position.from_dict(POSITION.to_dict() | {"game": str(tmp_path / "notes")})
    assert "private words" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no board"),
        (lines(*ROWS), "has no tray"),
        (TEXT.replace("##....##", "##..o.##"), "line 10: 'o' is no cell"),
        (TEXT.replace("##....##", "1,1,0,NaN,0,0,1,1"), "line 10: 'N' is no cell"),
        (TEXT.replace("##....##", "##...##"), "line 10: this row has 7 cells"),
        (TEXT.replace("##....##", "#,#,,,,,#,#"), "line 10: this row has 4 cells"),
        (lines(*KEYS, *ROWS[1:]), "lines 4 to 10: the board has 7 rows"),
        (lines("########", TEXT), "lines 1 to 12: the board has 9 rows"),
        (lines(*KEYS[1:], *ROWS[1:]), "lines 3 to 9: the board has 7 rows and no game is named"),
        (TEXT.replace("###..###", "########"), "lines 4 to 11: row 7 of the board"),
        (TEXT.replace("fit", "tetris"), "line 1: unknown game 'tetris'"),
        (TEXT.replace("streak", "combo"), "line 2: 'combo' is not read; give it as 'streak'"),
        (TEXT.replace("streak: 1", "streak: 1,000"), "line 2: streak must be"),
        (TEXT.replace("streak: 1", "streak: 9"), "line 2: streak must be a whole number from 0 to 5"),
        (TEXT.replace("streak: 1", "streak: 1.5"), "line 2: streak must be"),
        (lines(TEXT, "streak: 2"), "line 12: streak is given twice, here and on line 2"),
        (TEXT.replace(" - ", " - # "), "line 3: a tray has 3 slots, not 4"),
        (TEXT.replace("#####", "11"), "line 3: 11 could be a piece's id or its picture"),
        (TEXT.replace("#####", "######"), "line 3: slot 2 of the tray: piece '######' is 1×6"),
        (TEXT.replace("##/#. - #####", "- - -"), "line 3: the tray is empty"),
        (JSON.replace("null", "None"), "not valid JSON: line 4"),
        (JSON.replace('"game"', '"Streak"'), "streak is given twice"),
        (JSON.replace('"game"', '"streak"'), "'streak' is given twice"),
        (TEXT.encode("utf-16-le"), "save it as plain text in UTF-8"),
        ('{"board": ' + "[" * 30_000, "nested too deeply"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0", "is not text"),
        (TEXT + " " * 65_536, "over the limit of 64 KB"),
    ],
    ids=itertools.count(),
)
def test_what_is_wrong_or_ambiguous_names_its_line_and_cause(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        Position.parse(text)


FRAGMENTS = st.sampled_from([*'#./-:,;"{}[]01 \n\0', "tray", "game:", "null", "⬜", "\ud800", "²", "1e999"])
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("#./x", max_size=8),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.sampled_from(["size", "pieces"]), inner),
)


@settings(max_examples=300)
@given(st.sampled_from([TEXT, JSON]), st.lists(st.tuples(st.integers(0, 200), st.integers(0, 3), FRAGMENTS)))
def test_damaged_text_is_refused_or_is_a_sound_position(text, edits):
    for at, length, fragment in edits:
        text = text[:at] + fragment + text[at + length :]
    try:
        position = Position.parse(text)
    except ValueError as error:
        assert "\n" not in str(error) and len(str(error)) < 300
    else:
        assert Position.from_dict(position.to_dict()) == position


@settings(max_examples=200)
@given(st.sampled_from(["game", "board", "tray", "streak"]), JSON_VALUES)
def test_any_json_value_is_refused_or_is_a_sound_position(key, value):
    position = POSITION
    with contextlib.suppress(ValueError):
        position = Position.from_dict(POSITION.to_dict() | {key: value})
    assert Position.parse(str(position)) == position
