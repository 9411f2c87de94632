"""A position's JSON form. `tests/web/test_reading.py` runs the same cases in JavaScript."""

import json
import re
from pathlib import Path

import pytest

from blockenv import Position, load_rules
from blockenv.formats.keys import MISSING_RULES, OTHER_NAMES, TURNING_NAMES
from blockenv.formats.rules_file import UNSUPPORTED
from blockenv.position import read_position

_FILE = json.loads((Path(__file__).parents[1] / "reading_cases.json").read_text(encoding="utf-8"))
PLAIN = _FILE["position"]
CASES = {case["name"]: case for case in _FILE["cases"]}
CASES |= {
    key: {"given": {key: 2}, "error": "these rules have no"} for key in (*MISSING_RULES, *TURNING_NAMES)
}
CASES |= {
    key: {"given": {key: 2, ours: None}, "error": "no preview" if ours == "preview" else "give it as"}
    for key, ours in OTHER_NAMES.items()
}


def rules_of(case):
    return load_rules(PLAIN["game"]).to_dict() | case.get("rules", {})


def given_by(case):
    return PLAIN | ({"game": None} if "rules" in case else {}) | case["given"]


def expected(case):
    return PLAIN | {"streak": 0, "grace": 0, "goal": None, "skipped": []} | case.get("read", {})


@pytest.mark.parametrize("name", CASES)
def test_a_position_is_read_one_way_or_refused_with_the_cause(name):
    case = CASES[name]
    if "error" in case:
        with pytest.raises(ValueError, match=re.escape(case["error"])):
            read_position(given_by(case), rules_of(case), extra_keys=["goal"])
    else:
        position, extras, phrases = read_position(given_by(case), rules_of(case), extra_keys=["goal"])
        skipped = [phrase.removeprefix("the key ").strip("'") for phrase in phrases]
        more = {"game": position.rules.name, "goal": extras.get("goal"), "skipped": skipped}
        assert position.to_dict() | more == expected(case)


def test_a_game_beside_the_position_is_its_game_and_the_outer_id_is_the_requests():
    inner = {"id": "inner", "board": PLAIN["board"], "tray": PLAIN["tray"]}
    reading = read_position({"id": "outer", "game": "combo", "position": inner}, "fit", extra_keys=["id"])
    assert reading == (Position.from_dict(PLAIN), {"id": "outer"}, ())


@pytest.mark.parametrize(
    "more",
    [{"gems": 3}, {"mode": "daily"}, {"before": {"streak": 4}}, {"preview": ["#"]}, {"next": ["#"]}],
    ids=str,
)
def test_a_game_log_may_hold_keys_that_a_lone_position_may_not(more):
    line = PLAIN | {"game": None} | more
    assert read_position(line, "combo", in_log=True).position == Position.from_dict(PLAIN)
    with pytest.raises(ValueError, match=r"is not|these rules have no"):
        read_position(line, "combo")


@pytest.mark.parametrize("more", [{"combo": 3}, {"variant": "blast"}], ids=str)
def test_a_game_log_may_not_give_its_streak_or_its_game_under_another_name(more):
    with pytest.raises(ValueError, match="is not read; give it as"):
        read_position(PLAIN | {"game": None} | more, in_log=True)


def test_the_manual_lists_exactly_the_refused_names():
    def names_under(heading, page):
        section = (
            (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8").split(f"## {heading}")[1]
        )
        rows = re.findall(r"^\| (`.*?) \|", section.partition("\n## ")[0], re.MULTILINE)
        return set(re.findall(r"`(\w+)`", " ".join(rows)))

    assert names_under("Skipped and refused keys", "positions.md") == {
        *OTHER_NAMES,
        *TURNING_NAMES,
        "preview",
    }
    assert names_under("What rules cannot express", "rules-files.md") == {*UNSUPPORTED}
