import json
import re

import pytest
from hypothesis import given, settings

from blockenv import Position
from blockenv.agents import hint
from tests.command_line import SAMPLES, output, refusal, run, started
from tests.evaluation.hostile_json import ANY_JSON, damaged
from tests.evaluation.sample_agents import counting_checkpoint

FILE = SAMPLES / "position.txt"
POSITION = Position.read(FILE)
REQUEST = {"id": "a", **POSITION.to_dict()}
CHEQUERED = ["#.#.#.#.", ".#.#.#.#"] * 4


def typed(tray, rows):
    return "\n".join([f"tray: {tray}", *rows]).encode()


def answers(*lines, encoding="utf-8", flags=""):
    text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    written = output("hint --stream", flags, stdin=text.encode(encoding))
    return [json.loads(line, parse_constant=pytest.fail) for line in written.splitlines()]


def test_the_plan_is_drawn_on_the_board_with_no_colour_and_explained(tmp_path):
    counting_checkpoint().save(tmp_path / "mine.safetensors")
    advice = hint(POSITION, tmp_path / "mine.safetensors")
    text = output("hint", FILE, "--agent", tmp_path / "mine.safetensors")
    rows = [line.split() for line in text.splitlines() if len(line.split()) == 18]
    position = POSITION
    for step, move in enumerate(advice.plan):
        drawn = [row[9 * step + 1 : 9 * step + 9] for row in rows]
        marked = {(r, c) for r in range(8) for c in range(8) if drawn[r][c] == str(step + 1)}
        assert marked == set(position.cells(move))
        assert [[mark == "#" for mark in row] for row in drawn] == position.board.tolist()
        position = position.after(move)[0]
    assert "\x1b" not in text and advice.reason in text and f"whole tray, for {advice.points} points" in text
    assert float(text.split("Risk afterwards: ")[1].split()[0]) == pytest.approx(advice.risk, rel=0.06)


def test_the_goal_comes_from_the_request_then_the_flag_then_the_agents_name(tmp_path):
    counting_checkpoint().save(path := tmp_path / "mine.safetensors")
    safe, points = (hint(POSITION, path, goal=goal).to_dict() for goal in ("safe", "points"))
    requests = REQUEST, REQUEST | {"goal": "safe"}, {"position": REQUEST, "goal": "points"}
    for flags, default in (f"{path}", safe), (f"{path} --goal points", points), (f"points:{path}", points):
        assert [each["advice"] for each in answers(*requests, flags=f"--agent {flags}")] == [
            default,
            safe,
            points,
        ]
        assert json.loads(output("hint", FILE, "--json --agent", flags)) == default


@pytest.mark.parametrize(
    "text",
    [json.dumps(POSITION.to_dict() | {"goal": "points"}), f"Goal: Points\n{POSITION}"],
    ids=["json", "text"],
)
def test_a_goal_in_the_position_is_played_for_unless_the_flag_contradicts_it(text):
    assert json.loads(output("hint - --json", stdin=text.encode())) == hint(POSITION, goal="points").to_dict()
    assert "goal is points, but --goal is safe" in refusal("hint - --goal safe", stdin=text.encode())


def test_keys_beside_the_position_count_as_its_own():
    inner = {"board": REQUEST["board"], "tray": REQUEST["tray"]}
    request = {"game": "combo", "streak": 40, "goal": "points", "position": inner}
    expected = hint(Position("combo", **inner, streak=40), goal="points").to_dict()
    assert answers(request) == [{"id": None, "advice": expected}]
    assert json.loads(output("hint - --json", stdin=json.dumps(request).encode())) == expected


def test_the_command_and_the_stream_name_what_they_skipped():
    done = run("hint - --json", stdin=f"Tuesday's puzzle\n{POSITION}".encode())
    assert json.loads(done.out) == hint(POSITION).to_dict() and "Skipped line 1" in done.err
    (answer,) = answers(REQUEST | {"player": "Ann"})
    assert answer["advice"] == hint(POSITION).to_dict() and answer["skipped"] == ["the key 'player'"]


def test_each_alternative_is_printed_with_its_points():
    position = typed("##/## ### #", ["###..###", *["........"] * 7])
    printed = re.findall(r"^  slot .*: (\d+) points?, risk", output("hint -", stdin=position), re.M)
    assert printed and printed == [str(each.points) for each in hint(Position.parse(position)).alternatives]


def test_advice_for_rules_of_ones_own_says_that_it_is_untrained_and_gives_no_risk(tmp_path):
    (tmp_path / "mine.toml").write_text('size = 6\npieces = ["##/##", "###"]')
    printed = output("hint - --game", tmp_path / "mine.toml", stdin=typed("##/## ### ###", ["......"] * 6))
    assert "untrained for these rules" in printed and not re.search(r"isk( afterwards:)? \d", printed)


def test_a_checkpoint_of_the_first_release_says_what_it_lacks_when_asked_for_points():
    old = SAMPLES / "release-0.1.0" / "fit.safetensors"
    assert "no networks for the goal points" in refusal("hint", FILE, "--goal points --agent", old)


@pytest.mark.parametrize("effort", ["quick", "deep"])
def test_json_is_the_advice_of_the_hint_function_at_that_effort(effort):
    printed = output(f"hint - --json --effort {effort}", stdin=(SAMPLES / "position.json").read_bytes())
    assert json.loads(printed) == hint(POSITION, effort=effort).to_dict()


@pytest.mark.parametrize(
    ("tray", "words"),
    [
        ("# ###/###/### -", "The tray is lost"),
        ("##/## - -", "the game is over"),
        ("#./.# - -", "the advice is approximate"),
    ],
)
def test_a_lost_tray_a_finished_game_and_a_strange_piece_are_each_said(tray, words):
    assert words in output("hint -", stdin=typed(tray, CHEQUERED))


def test_with_no_legal_move_the_advice_is_null():
    assert output("hint - --json", stdin=typed("## - -", CHEQUERED)) == "null\n"
    assert answers({"id": 1, "board": CHEQUERED, "tray": ["##", None, None]}) == [{"id": 1, "advice": None}]


@pytest.mark.parametrize(
    ("flags", "stdin", "cause"),
    [
        ("", b"", "give a position's file"),
        ("absent.txt", b"", "absent.txt: No such file"),
        ("-", typed("# - -", ["........"] * 7 + ["...?...."]), "line 9"),
        ("-", b"." * 70_000, "limit of 64 KB"),
        ("- --agent classic", FILE.read_bytes(), "gives no advice"),
        ("--stream --game tetris", b"", "unknown game"),
        ("--stream positions.jsonl", b"", "reads standard input"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_the_cause(flags, stdin, cause):
    assert cause in refusal("hint", flags, stdin=stdin)


@pytest.mark.parametrize(("name", "size"), [("shot.png", 100), ("IMG_0001.HEIC", 2_000_000)])
def test_a_screenshot_is_sent_to_the_page(name, size, tmp_path):
    (tmp_path / name).write_bytes(b"\x89PNG".ljust(size, b"\0"))
    assert "run `blockenv play`, press Set up" in refusal("hint", tmp_path / name)


def test_the_stream_answers_each_line_before_the_next_is_sent():
    with started("hint --stream") as process:
        for number in range(2):
            print(json.dumps(REQUEST | {"id": number}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline()) == {"id": number, "advice": hint(POSITION).to_dict()}
        assert process.communicate(timeout=60)[0] == "" and process.returncode == 0


@pytest.mark.parametrize(
    ("line", "echo", "cause"),
    [
        ("{oops", None, "not valid JSON"),
        ("[1]", None, "a position is an object"),
        ("[" * 50_000, None, "nested too deeply"),
        ("x" * 200_000, None, "limit of 64 KB"),
        ('{"id": NaN}', None, "cannot be echoed"),
        (REQUEST | {"id": [1, {"b": None}], "streak": 9}, [1, {"b": None}], "streak must be"),
        (REQUEST | {"goal": ["points"]}, "a", "unknown goal"),
        (REQUEST | {"game": "-"}, "a", "unknown game"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_gets_an_error_and_the_stream_goes_on(line, echo, cause):
    bad, good = answers(line, "", REQUEST)
    assert bad.keys() == {"id", "error"} and bad["id"] == echo and cause in bad["error"]
    assert good == {"id": "a", "advice": hint(POSITION).to_dict()}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_stream_reads_what_windows_pipes_into_it_and_any_mix_of_games(encoding):
    puzzle = {"board": ["." * 10] * 10, "tray": ["#", None, None]}
    lines = (json.dumps(each, ensure_ascii=False) + "\r" for each in (REQUEST | {"id": "é"}, puzzle))
    assert answers(*lines, encoding=encoding) == [
        {"id": "é", "advice": hint(POSITION).to_dict()},
        {"id": None, "advice": hint(Position.from_dict(puzzle)).to_dict()},
    ]


def test_game_is_for_the_positions_that_name_none():
    unnamed = {"board": REQUEST["board"], "tray": REQUEST["tray"]}
    advice = [answer["advice"] for answer in answers(unnamed, REQUEST, flags="--game blast")]
    assert advice == [hint(Position.from_dict(unnamed, "blast")).to_dict(), hint(POSITION).to_dict()]


@settings(max_examples=150)
@given(request=damaged(REQUEST) | ANY_JSON)
def test_any_request_gets_one_answer(request):
    (answer,) = answers(json.dumps(request))
    assert answer.keys() - {"skipped"} in ({"id", "advice"}, {"id", "error"})
