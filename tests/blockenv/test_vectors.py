"""Expected values that any program written from docs/rules.md must give."""

import json
from pathlib import Path

import numpy as np
import pytest

from blockenv import Game, Position, load_rules
from blockenv.engine.dealing import draw, pick
from tests import reference_engine

VECTORS = json.loads((Path(__file__).parents[1] / "vectors.json").read_text())


def ids(tray):
    return [piece and piece.id for piece in tray]


@pytest.fixture(autouse=True)
def wrapping_arithmetic():
    """`draw` runs uncompiled here, where numpy warns of the wrap-around that it relies on."""
    with np.errstate(over="ignore"):
        yield


@pytest.mark.parametrize("case", VECTORS["draws"])
def test_draws_are_the_published_ones(case):
    arguments = case["board_number"], case["tray"], case["attempt"], case["slot"]
    assert draw(*arguments) == reference_engine.draw(*arguments) == case["u"]


@pytest.mark.parametrize("case", VECTORS["first_trays"])
def test_a_board_number_decides_the_first_trays(case):
    rules, number = load_rules(case["game"]), case["board_number"]
    record = rules.table.view(np.recarray)[0]
    trays = [[pick(record, draw(number, tray, 0, slot)) for slot in range(3)] for tray in range(4)]
    assert trays == case["trays"]
    assert ids(Game(rules, number).tray) == case["trays"][0]


@pytest.mark.parametrize("case", VECTORS["crowded_deals"])
def test_a_crowded_board_is_dealt_again_and_then_gets_a_swap(case):
    rules = load_rules(case["game"])
    between_trays = Position._trusted(rules, rules.board_bits(case["board"]), (None,) * 3, 0)
    assert ids(Game.from_position(between_trays, case["board_number"]).tray) == case["tray"]
    reference = reference_engine.ReferenceGame(rules.to_dict(), case["board_number"], case["board"])
    assert reference.last_attempt == case["last_attempt"]


@pytest.mark.parametrize("case", VECTORS["moves"])
def test_single_moves_score_and_clear_as_published(case):
    position = Position(case["game"], case["board"], case["tray"], case["streak"])
    game = Game.from_position(position, 1)
    played = game.play(case["move"])
    for after, outcome in position.after(case["move"]), (game.position, played):
        assert outcome.points == case["points"]
        assert after.streak == case["streak_after"]
        assert after.to_dict()["board"] == case["board_after"]


@pytest.mark.parametrize("case", VECTORS["games"])
def test_whole_games_replay_exactly(case):
    game = Game(case["game"], case["board_number"])
    assert [game.play(action).points for action in case["actions"]] == case["points"]
    assert game.over
    assert game.score == case["score"]
    assert game.position.to_dict()["board"] == case["final_board"]
    assert ids(game.tray) == case["final_tray"]
