import json

import pytest
from hypothesis import given, settings

from blockenv import Game
from blockenv.evaluation import read_record, save_record
from blockenv.evaluation.records import LARGEST_RECORD
from tests.command_line import SAMPLES
from tests.evaluation.hostile_json import damaged
from tests.evaluation.sample_agents import first_legal, played_out
from tests.odd_rules import ODD_RULES

SAMPLE = json.loads((SAMPLES / "record-1.json").read_text())
OWN_RULES = played_out(first_legal, ODD_RULES["six-wide-boxes"], 4).record()


def test_a_record_of_format_1_still_replays():
    game = read_record(SAMPLES / "record-1.json")
    assert (game.board_number, game.moves, game.score, game.over) == (11, 23, 132, True)


@pytest.mark.parametrize("rules", ["puzzle", ODD_RULES["six-wide-boxes"]], ids=["preset", "own rules"])
@pytest.mark.parametrize("moves", [0, 2, 1000])
def test_a_saved_game_reads_back(tmp_path, rules, moves):
    game = played_out(first_legal, rules, 2**53 - 1, moves)
    save_record(game, tmp_path / "game.json")
    again = read_record(tmp_path / "game.json")
    assert (again.position, again.score, again.record()) == (game.position, game.score, game.record())


def test_a_record_reads_the_same_as_other_programs_save_it(tmp_path):
    record = SAMPLE | {"game": "Fit", "actions": list(map(float, SAMPLE["actions"])), "board_number": "11"}
    (tmp_path / "game.json").write_text(
        f"```json\n{json.dumps(record, indent=1)}\n```", "utf-16", newline="\r\n"
    )
    assert read_record(tmp_path / "game.json").record() == SAMPLE


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2.*upgrade blockenv"),
        ({"board_number": None}, "got `null` - at `..board_number`"),
        ({"board_number": 0}, "board number must be"),
        ({"game": str(SAMPLES / "rules-1.toml")}, "must be one of fit, puzzle"),
        ({"actions": "1 2"}, "Expected `array`, got `str` - at `..actions`"),
        ({"actions": [0, 0]}, "at move 2, .* slot 0 is empty"),
        ({"actions": [*SAMPLE["actions"], 0]}, "at move 24, .* the game is over"),
        ({"actions": [192]}, "at move 1, there is no action 192"),
    ],
)
def test_a_bad_record_names_the_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        read_record(SAMPLE | change)


def test_a_record_over_the_limit_is_refused(tmp_path):
    (tmp_path / "huge.json").write_text(json.dumps(SAMPLE).ljust(LARGEST_RECORD + 1))
    with pytest.raises(ValueError, match="over the limit of 8 MB"):
        read_record(tmp_path / "huge.json")


@settings(max_examples=300)
@given(record=damaged(SAMPLE) | damaged(OWN_RULES))
def test_a_damaged_record_is_refused_or_is_a_game(tmp_path_factory, record):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(record))
    try:
        game = read_record(path)
    except ValueError as error:
        assert "\n" not in str(error) and len(str(error)) < 400
    else:
        assert isinstance(game, Game) and game.moves == len(record["actions"])
