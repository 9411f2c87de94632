"""Whatever we print reads back, and what has two readings is refused."""

import itertools
import json
import pickle
import re
import textwrap
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blockenv import Piece, Position, Rules, load_rules
from blockenv.formats.cells import read_picture
from blockenv.pictures import draw_text
from blockenv.position import read_position
from blockenv.rules import PRESETS
from tests.odd_rules import ODD_RULES, OTHER_TRAYS

ROWS = ["........", "........", "..#.....", "........", "........", "#.......", "##....##", "###..###"]
POSITION = Position("fit", ROWS, ["##/#.", None, "#####"], streak=2)
TRAY_AND_ROWS = "\n".join(["tray: ##/#. - #####", *ROWS])
BARE_JSON = json.dumps({"board": ROWS, "tray": ["##/#.", None, "#####"]})

PIECES = st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1).map(
    lambda cells: Piece("/".join("".join(".#"[(row, col) in cells] for col in range(5)) for row in range(5)))
)


@st.composite
def positions(draw):
    rules = draw(st.sampled_from([*map(load_rules, PRESETS), *ODD_RULES.values(), *OTHER_TRAYS.values()]))
    bits = draw(st.integers(0, 2**rules.size**2 - 1))
    for region in rules.regions:
        if bits & region.bits == region.bits:
            bits ^= region.bits
    board = np.array([bits >> cell & 1 for cell in range(rules.size**2)]).reshape(rules.size, -1)
    preview = draw(st.lists(PIECES, max_size=rules.preview))
    slot = PIECES | st.sampled_from([0, 1] if preview else [None, None, 0, 1])
    tray = draw(st.permutations([draw(PIECES), *(draw(slot) for _ in range(rules.tray_size - 1))]))
    streak = draw(st.integers(0, rules.highest_streak))
    grace = draw(st.integers(0, rules.highest_grace * bool(streak)))
    return Position(rules, board, tray, streak, grace, preview)


def matrix(piece):
    return [[int(mark == "#") for mark in row] for row in piece.picture.split("/")]


@settings(max_examples=150)
@given(positions())
def test_every_printed_form_of_a_position_reads_back(position):
    drawing = draw_text(position, score=1234)
    assert Position.parse(str(position)) == Position.parse(json.dumps(position.to_dict())) == position
    assert Position.parse(drawing.replace(" ", "\u00a0"), position.rules) == position
    assert Position.parse(f"move 3\n{textwrap.indent(drawing, '  ')}\n\nThe end.", position.rules) == position
    if position.rules.preset:
        assert Position.parse(drawing, "blast") == eval(repr(position)) == position
    arrays = position.observation
    rest = position.streak, position.grace, arrays.get("preview", ())
    assert Position(position.rules, arrays["board"], arrays["tray"], *rest) == position
    assert (
        Position.from_observation(position.rules, arrays) == pickle.loads(pickle.dumps(position)) == position
    )


@settings(max_examples=200)
@given(PIECES)
def test_every_printed_form_of_a_piece_reads_back(piece):
    rows = str(piece).split("/")
    could_be_cells = piece.width == 2 and len({*rows}) == len(rows) > 2
    for form in str(piece), "\n".join(map(" ".join, rows)), rows, matrix(piece):
        try:
            assert Rules.from_dict({"size": 5, "pieces": [form]}).pieces == (piece,)
        except ValueError as error:
            assert form == matrix(piece) and could_be_cells and "[row, col]" in str(error)
    if not could_be_cells:
        assert Position.parse("\n".join([f"tray: - {matrix(piece)} -", *ROWS])).tray == (None, piece, None)


@settings(max_examples=300)
@given(PIECES, st.sampled_from(["/", "\n"]), st.sampled_from(["", " ", ","]), st.booleans())
def test_a_piece_with_blanks_for_gaps_is_never_another_piece(piece, between_rows, between_cells, trimmed):
    blank = "" if between_cells == "," else " "
    rows = [between_cells.join(mark.replace(".", blank) for mark in row) for row in piece.picture.split("/")]
    try:
        read = Piece(read_picture(between_rows.join(row.rstrip() if trimmed else row for row in rows)))
    except ValueError:
        assert "." in piece.picture
    else:  # Only a single space after every cell reads as no gap.
        assert read == piece or (not between_cells and piece.picture.replace("#.#", "##") != piece.picture)


@pytest.mark.parametrize(
    "picture", [" ##/## ", "## / ##", "  # #\n# #", "#/ #/  #", "# / #", "#   #", ",x,x/x,x,", "🟦🟦/🟦⬛"]
)
def test_a_picture_with_two_readings_is_refused(picture):
    with pytest.raises(ValueError, match="for each gap"):
        Rules.from_dict({"size": 8, "pieces": [picture]})


@pytest.mark.parametrize(
    ("picture", "read"),
    [
        ("# #/# #", "##/##"),
        ("# # / # #", "##/##"),
        ("# / # / #", "#/#/#"),
        ("\n   # # #\n   # # #\n   ", "###/###"),
        ("x, x/x, x", "##/##"),
        (" ## ", "##"),
        (" .## / ##. ", ".##/##."),
        ("#  #  #", "###"),
        ("⬛⬛", "##"),
    ],
)
def test_spaces_between_cells_stay_valid(picture, read):
    assert read_picture(picture) == read


@pytest.mark.parametrize("tray", ["## / ## - #", '[" ##/## ", null, "#"]'])
def test_the_tray_line_refuses_blanks_that_may_be_gaps(tray):
    with pytest.raises(ValueError, match=r"line 1: .*may be gaps"):
        Position.parse("\n".join([f"tray: {tray}", *ROWS]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *[(line, "give it as 'streak'") for line in ("Combo x2", "chain: 3", "Current streak 2, best 5")],
        *[(line, "give it as 'game'") for line in ("mode: combo", "Rules = mine.toml", "variant blast")],
        *[(line, "streak is inside") for line in ("Score 120, streak 2", "score: 120  streak: 2")],
        ("Level 3 (game: blast)", "game is inside"),
        ("**Game:** tetris", "unknown game 'tetris'"),
        ("streak 2 (best 5)", "streak must be"),
        *[(line, "these rules have no hold slot") for line in ("hold: ####", "Hold ##/##", "hold: # #")],
        *[(line, "these rules have no preview") for line in ("preview: ## #", "Next ##/##", "Next piece: #")],
        ("Rotation: on", "these rules have no turning"),
        ("Moves left: 12", "these rules have no move limit"),
    ],
)
@pytest.mark.parametrize("rest", [TRAY_AND_ROWS, BARE_JSON], ids=["text", "json"])
def test_a_line_that_would_change_the_position_is_never_skipped(line, message, rest):
    with pytest.raises(ValueError, match=f"line 1: .*{message}"):
        Position.parse(f"{line}\n{rest}")
    assert read_position(f"# {line}\n{rest}") == (Position.parse(TRAY_AND_ROWS), {}, ())


@pytest.mark.parametrize("rest", [TRAY_AND_ROWS, BARE_JSON], ids=["text", "json"])
def test_keys_are_read_in_a_list_in_bold_and_above_json(rest):
    text = f"**Game:** combo\n- streak: 9\n* **grace**: 0\nGoal: points\n{rest}"
    position, extras, _ = read_position(text, extra_keys=["goal"])
    assert (position.rules.name, position.streak, position.grace) == ("combo", 9, 0)
    assert extras == {"goal": "points"}


@pytest.mark.parametrize(
    "line",
    [
        *("Block Blast, 3 May", "What a nice combo", "Best combo 7", "8 x 8", "Game over", "Tray 12 of mine"),
        *("Hold on", "Goal 1000", "Board: 482137", "____________", "best streak: 7", "hold: -"),
        *("Next time", "preview: none", "turning: off"),
    ],
)
def test_a_title_is_skipped_and_named(line):
    position, _, (skipped,) = read_position(f"{line}\n{TRAY_AND_ROWS}", extra_keys=["goal"])
    assert position == Position.parse(TRAY_AND_ROWS)
    assert skipped in (f"line 1 ({line!r})", f"line 1 ({line.partition(':')[0]!r})")


@pytest.mark.parametrize(
    ("line", "tray"),
    [
        ("tray: ## #", ["##", "#", None]),
        ("tray: ##, ##, ##", ["##"] * 3),
        ("tray: ##/#.,-,#", ["##/#.", None, "#"]),
        ('tray: "# # #"', ["#"] * 3),
        ('tray: "##","##",""', ["##", "##", None]),
        ("tray: [[1, 1], [1, 0]]", ["##/#.", None, None]),
        ("tray = [[[1,1]],null,[[1]]]", ["##", None, "#"]),
        ("tray,##,,##,,,", ["##", None, "##"]),
        ('"tray:";"";"##";"##"', [None, "##", "##"]),
        ("tray\t##\t\t##", ["##", None, "##"]),
        ("tray: ## // one left", ["##", None, None]),
    ],
)
def test_a_tray_may_be_short_or_have_other_separators(line, tray):
    assert Position.parse("\n".join([line, *ROWS])).to_dict()["tray"] == tray


@pytest.mark.parametrize(
    ("tray", "message"),
    [
        *[(tray, "is ambiguous") for tray in ("##,## ###", "##,##", "#,#/#,#", "##,,#", '[["##", "#."]]')],
        *[(tray, "is no picture") for tray in ("1x1 ##", "3x3 ##", "## # L")],
        ("[[0,0],[0,1]] - -", "[row, col]"),
    ],
)
def test_a_tray_with_two_readings_is_refused(tray, message):
    with pytest.raises(ValueError, match=f"line 1: .*{re.escape(message)}"):
        Position.parse("\n".join([f"tray: {tray}", *ROWS]))


@pytest.mark.parametrize("separator", ",;\t")
def test_a_spreadsheets_blanks_are_empty_cells(separator):
    sheet = [["streak", "2", *[""] * 6], ["tray", "##/#.", "-", "#####", *[""] * 4]]
    sheet += [["x" * (mark == "#") for mark in row] for row in ROWS]
    assert Position.parse("\r\n".join(map(separator.join, sheet))) == POSITION
    with pytest.raises(ValueError, match="the board has 9 rows"):
        Position.parse("\n".join(map(separator.join, [*sheet, [""] * 8])))


COMING = Position(OTHER_TRAYS["one-and-four-to-come"], ["......"] * 6, ["##/#."], preview=["###", "#"])


@pytest.mark.parametrize(
    "line", ["preview: ### #", "Preview ### # - -", "preview,###,#,,,", 'preview = ["###", "#"] // two more']
)
def test_a_preview_is_written_as_a_tray_is(line):
    assert Position.parse(f"tray: ##/#.\n{line}" + "\n......" * 6, COMING.rules) == COMING


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("next: ### #", "give it as 'preview'"),
        ("preview: ##\n##", "preview goes on below"),
        ("preview: ##,##", "the preview '##,##' is ambiguous"),
        ("preview: # # # # #", "a preview has 4 slots, not 5"),
        ("score: 5, preview: ##", "preview is inside"),
    ],
)
def test_no_part_of_a_preview_is_dropped(lines, cause):
    with pytest.raises(ValueError, match=f"line 1: .*{cause}"):
        Position.parse(f"{lines}\ntray: #" + "\n......" * 6, COMING.rules)


def test_a_drawing_with_blanks_for_gaps_reads_by_its_columns():
    position = Position("fit", ROWS, [".##/##.", "#/./#", "#../.#./..#"])
    top, tray = draw_text(position).split("\n\n")
    assert Position.parse(f"{top}\n\n{tray.replace('.', ' ')}") == position


DRAWING = draw_text(POSITION)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TRAY_AND_ROWS.replace("#", "🟦").replace(".", "⬛"), "⬛ counts as filled"),
        ("\n".join(["tray: # - -", *["." * 9] * 9]), "if it is boxes"),
        (draw_text(POSITION, highlight={(0, 0): 1}), "line 3: a move is marked on this row"),
        (re.sub(" +", " ", DRAWING), "has lost its spacing"),
        (DRAWING.replace("\n# .", "\n # ."), "out of line with their slots"),
        (DRAWING.replace("\n# .", "\n# x"), "draw the pieces in # and ."),
        (DRAWING.replace(" 3  .", " 4  ."), "line 6: expected row 3"),
        (DRAWING + "\n\nstreak: 1", "streak is given twice"),
        (
            draw_text(Position(replace(POSITION.rules, redeals=0), ROWS, [0, 1, 2])),
            "line 1: unknown game 'Block Fit (own rules)'",
        ),
    ],
    ids=itertools.count(),
)
def test_what_cannot_be_read_for_certain_is_refused_with_its_true_cause(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        Position.parse(text)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("tray: ##\n##", "line 1: tray goes on below"),
        ("tray: ##  #  ###\n      #.  #", "line 1: tray goes on below"),
        ("tray:\n## # #", "line 1: tray goes on below"),
        ("tray: #\nstreak:\n3", "line 2: streak goes on below"),
        ("tray: #\nhold:\n####", "line 2: hold goes on below"),
        ("tray: ##, ##", "is ambiguous"),
        ("player: bob streak: 3 level: 2\ntray: #", "line 1: streak is inside"),
    ],
)
def test_no_part_of_a_tray_or_a_streak_is_dropped_as_a_comment_or_a_title(lines, cause):
    with pytest.raises(ValueError, match=cause):
        Position.parse(lines + "\n........" * 8)
