"""Games played elsewhere, as JSON lines of positions and moves."""

import json

import pytest
from hypothesis import given, settings

from blockenv import Game
from blockenv.agents import load
from blockenv.evaluation import read_log, read_record, review
from tests.command_line import SAMPLES, output, refusal, run
from tests.evaluation.hostile_json import damaged
from tests.evaluation.sample_agents import played_out
from tests.odd_rules import ODD_RULES

SAMPLE = SAMPLES / "log-1.jsonl"
LINES = [json.loads(line) for line in SAMPLE.read_text().splitlines()]


def lines_of(game):
    again, lines = Game(game.rules, game.board_number), []
    for action in game.actions:
        lines.append(again.position.to_dict() | {"move": [*game.rules.actions.moves[action]]})
        again.play(action)
    return [*lines, again.position.to_dict()]


def text_of(lines, end="\n"):
    return "".join(json.dumps(line) + end for line in lines)


def reviewed(text, flags="", encoding="utf-8"):
    return json.loads(output("review - --json --effort quick", flags, stdin=text.encode(encoding)))


def test_a_log_is_reviewed_as_the_record_of_the_same_game_is():
    record = SAMPLES / "record-1.json"
    assert lines_of(read_record(record)) == LINES
    assert reviewed(SAMPLE.read_text()) == reviewed(record.read_text()) | {"board_number": None}
    assert output("review", SAMPLE) == output("review", record).replace(", board 11", "")


@pytest.mark.parametrize("rules", ["combo", "boxes", ODD_RULES["five"]], ids=["combo", "boxes", "own rules"])
def test_a_log_of_any_rules_gives_back_its_positions_even_if_only_its_first_line_has_more_than_pieces(
    rules, tmp_path
):
    game = played_out(load("classic", rules).act, rules, 1001, max_moves=60)
    first, *later = lines = lines_of(game)
    bare = [{key: line.get(key) for key in ("board", "tray", "move")} for line in later]
    for written in lines, [first, *bare]:
        (tmp_path / "game.jsonl").write_text(text_of(written))
        log = read_log(tmp_path / "game.jsonl")
        assert lines_of(game) == [
            each.position.to_dict() | ({"move": [*each.move]} if each.move else {}) for each in log.steps
        ]
        assert (log.score, log.moves, log.over) == (game.score, game.moves, game.over)


def test_a_log_reads_the_same_however_it_was_saved():
    wrapped = [{"position": line, "Move": line.pop("move", None), "score": 7} for line in map(dict, LINES)]
    for text, encoding in (
        (text_of(LINES, "\r\n\r\n"), "utf-16"),
        (f"```\n{text_of(wrapped)}```", "utf-8-sig"),
    ):
        assert reviewed(text, encoding=encoding) == reviewed(text_of(LINES))


@pytest.mark.parametrize(("start", "stop", "dealt"), [(0, 23, 21), (4, 9, 6), (4, 5, 4), (0, 7, 6)])
def test_a_log_may_begin_and_end_anywhere(start, stop, dealt):
    found = reviewed(text_of(LINES[start:stop]))
    assert (found["moves"], found["over"]) == (stop - start, stop == 23)
    assert found["last_tray"]["position"] | {"move": LINES[dealt]["move"]} == LINES[dealt]


def test_the_command_names_each_key_that_it_skipped_once():
    done = run("review - --effort quick", stdin=text_of([line | {"score": 7} for line in LINES[:3]]).encode())
    assert done.status == 0 and done.err.count("Skipped") == done.err.count("'score'") == 1


def test_game_is_for_lines_that_name_none():
    unnamed = [{key: line[key] for key in ("board", "tray", "move")} for line in LINES[:3]]
    assert reviewed(text_of(unnamed), "--game blast")["game"] == "blast"
    assert "the record is a game of fit" in refusal("review --game blast", SAMPLES / "record-1.json")


@pytest.mark.parametrize(
    ("number", "change", "cause"),
    [
        (2, {"board": ["........"] * 8}, "does not follow from the line before: that move leaves the cell"),
        (2, {"tray": ["#", "#", "#"]}, "that move leaves the tray "),
        (4, {"tray": ["#", None, "#"]}, "3 new pieces"),
        (3, {"streak": 2}, "leaves a streak of 0, not 2"),
        (5, {"game": "blast"}, "its game is blast"),
        (1, {"move": [0, 7, 9]}, "outside the board"),
        (6, {"move": LINES[4]["move"]}, "is empty"),
        (7, {"move": 12}, "must be [slot, row, col]"),
        (7, {"move": [0, True, 1]}, "must be [slot, row, col]"),
        (9, {"board": "."}, "board"),
    ],
)
def test_a_wrong_line_is_reported_with_its_number(number, change, cause):
    lines = [line | change if place == number else line for place, line in enumerate(LINES, 1)]
    message = refusal("review -", stdin=text_of(lines).encode())
    assert message.startswith(f"error: line {number}: ") and cause in message


def test_a_second_game_and_a_line_cut_short_are_reported_with_their_numbers():
    assert "line 25: the line before has no move" in refusal("review -", stdin=SAMPLE.read_bytes() * 2)
    assert "line 24: the line is not valid JSON" in refusal("review -", stdin=SAMPLE.read_bytes()[:-9])


@settings(max_examples=60)
@given(line=damaged(LINES[1]))
def test_a_damaged_line_is_refused_or_reviewed(line):
    done = run("review - --effort quick", stdin=text_of([LINES[0], line]).encode())
    assert done.status == 0 or done.err.startswith("error: line 2: ")


def test_a_game_that_went_on_from_a_position_is_refused_and_not_replayed_from_an_empty_board():
    with pytest.raises(ValueError, match="went on from a position"):
        review(Game.from_position(read_log(SAMPLE).steps[5].position, 1))
