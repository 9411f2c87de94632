"""`blockenv replay`, `watch` and `review`."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from blockenv.agents import load
from blockenv.evaluation import read_record, review
from blockenv.pictures import draw_rgb, draw_text
from tests.command_line import SAMPLES, output, refusal, run
from tests.evaluation.sample_agents import counting_checkpoint, played_out

RECORD = SAMPLES / "record-1.json"
AGENTS = "tests.evaluation.sample_agents"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def moves_shown(text):
    return [int(number) for number in re.findall(r"^move (\d+):", text, re.MULTILINE)]


def test_replay_prints_every_move_with_its_points_and_then_the_end():
    text, game = output("replay -", stdin=RECORD.read_bytes()), read_record(RECORD)
    assert moves_shown(text) == list(range(1, 24))
    assert sum(map(int, re.findall(r"(\d+) points?$", text, re.MULTILINE))) == game.score
    assert text.endswith(f"game over after 23 moves\n{draw_text(game.position, score=game.score)}\n\n")


@pytest.mark.parametrize(
    ("flags", "moves"), [("--from-move -2", [22, 23]), ("--from-move 4 --to-move 5", [4, 5])]
)
def test_part_of_a_game_can_be_shown(flags, moves):
    assert moves_shown(output("replay", RECORD, flags)) == moves


def test_a_terminal_gets_the_moves_drawn_over_one_another(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    text = output("replay", RECORD, "--delay 0 --from-move -2")
    assert "\x1b[1A" in text and "move 22" in text and "game over after 23 moves" in text


def test_a_gif_has_a_frame_for_each_move_and_clear_and_ends_on_the_last_position():
    output("replay", RECORD, "--gif game.gif --delay 0.2")
    game, clears = read_record(RECORD), output("replay", RECORD).count("clears")
    with Image.open("game.gif") as gif:
        frames = [
            (np.array(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(gif)
        ]
    assert len(frames) == 23 + clears + 1 and clears and frames[0][1] == 200
    last = draw_rgb(game.position, score=game.score, caption="game over after 23 moves")
    assert np.abs(frames[-1][0].astype(int) - last).mean() < 4


def test_watch_shows_what_replay_shows_of_the_record_that_it_saves():
    watched = output("watch --game puzzle --agent classic --board 7 --max-moves 12 --record game.json")
    assert watched == output("replay game.json") and "stopped after 12 moves" in watched
    assert (
        read_record("game.json").actions == played_out(load("classic", "puzzle").act, "puzzle", 7, 12).actions
    )


def test_by_default_the_hint_is_watched_playing_fit():
    output("watch --max-moves 4 --effort quick --record game.json --gif game.gif")
    expected = played_out(load("hint", "fit", effort="quick").act, "fit", 1, max_moves=4)
    assert read_record("game.json").record() == expected.record() and Path("game.gif").stat().st_size


def test_watch_says_what_ended_a_game_and_keeps_the_record_of_an_agent_that_raised():
    assert "is illegal: slot 0 is empty" in output(f"watch --agent {AGENTS}:always_zero")
    done = run(f"watch --agent {AGENTS}:raises_on_board_5 --board 5 --record game.json")
    assert done.status == 2 and "board 5, move 4" in done.err and read_record("game.json").moves == 3


def test_review_sets_each_mistake_beside_the_better_move():
    counting_checkpoint().save("judge.safetensors")
    found = review(read_record(RECORD), "judge.safetensors", top=2)
    text = output("review", RECORD, "--agent judge.safetensors --top 2")
    assert re.findall(r"^Move (\d+)", text, re.MULTILINE) == [str(each.number) for each in found.mistakes]
    for label, moves in (
        ("played", [each.played for each in found.mistakes]),
        (
            "better",
            [each.better.move for each in found.mistakes],
        ),
    ):
        printed = re.findall(rf"^{label}: slot (\d) \S+ at row (\d), column (\d)", text, re.MULTILINE)
        assert [tuple(map(int, each)) for each in printed] == moves
    assert "lost the tray" in text and "this death was avoidable" in text and "step 3" in text
    as_json = json.loads(output("review", RECORD, "--agent judge.safetensors --top 2 --json"))
    assert as_json["avoidable"] and as_json["mistakes"][0]["better"] == found.mistakes[0].better.to_dict()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["replay absent.json"], "absent.json: No such file"),
        (["replay", SAMPLES / "position.json"], "missing required field `format`"),
        (["replay", RECORD, "--from-move 24"], "moves 1 to 23"),
        (["replay", RECORD, "--gif game.png"], "must end in .gif"),
        (["replay", RECORD, "--delay nan"], "--delay"),
        (["review", SAMPLES / "position.txt"], "not valid JSON"),
        (["review", RECORD, "--agent classic"], "gives no advice"),
        (["watch --board 0"], "board number must be"),
        (["watch --record absent/game.json"], "folder that exists"),
        (["watch --game tenten --agent tips --board 1 --max-moves 5000 --gif a.gif"], "at most 1,000 moves"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_cause(words, cause):
    assert cause in refusal(*words)
