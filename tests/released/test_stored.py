"""What users stored with release 0.1.0 opens, and does what it did."""

import json
import pickle

import pytest
from sb3_contrib import MaskablePPO

from blockenv import Game, Position, load_rules
from blockenv.agents import hint, load
from blockenv.training import load_model
from tests.released.behaviour import SAMPLES, chosen_action, facts, gist

CHECKPOINT = SAMPLES / "fit.safetensors"
PRESETS = json.loads((SAMPLES / "presets.json").read_text())
ANSWERS = list(json.loads((SAMPLES / "answers.json").read_text()).values())
PLAYABLE = [answer for answer in ANSWERS if answer["policy"] is not None]


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_keeps_its_fingerprint_par_deals_and_scoring(name):
    assert facts(load_rules(name)) == PRESETS[name]


def test_pickled_rules_pieces_positions_moves_and_games_go_on_identically():
    things = pickle.loads((SAMPLES / "things.pickle").read_bytes())
    assert {type(thing).__name__ for thing in things} == {"Rules", "Piece", "Position", "Move", "Game"}
    for game in (thing for thing in things if isinstance(thing, Game)):
        replayed = Game(game.rules, game.board_number)
        for action in game.actions:
            replayed.play(action)
        assert (game.position, game.score) == (replayed.position, replayed.score)
    assert [facts(thing) for thing in things] == list(
        json.loads((SAMPLES / "things.json").read_text()).values()
    )


def test_a_checkpoint_gives_the_same_advice():
    advice = [hint(Position.from_dict(answer["position"]), CHECKPOINT) for answer in ANSWERS]
    assert [gist(each and each.to_dict()) for each in advice] == [answer["hint"] for answer in ANSWERS]
    assert {each and each.whole for each in advice} == {True, False, None}


def test_a_checkpoint_saved_again_gives_the_same_advice(tmp_path):
    load(CHECKPOINT).checkpoint.save(tmp_path / "again.safetensors")
    agent = load(tmp_path / "again.safetensors")
    advice = [agent.advise(Position.from_dict(answer["position"])) for answer in PLAYABLE]
    assert [gist(each.to_dict()) for each in advice] == [answer["hint"] for answer in PLAYABLE]


@pytest.mark.parametrize(
    "read",
    [lambda: MaskablePPO.load(SAMPLES / "afterstate-policy.zip"), lambda: load_model(CHECKPOINT)],
    ids=["zip", "checkpoint"],
)
def test_a_stored_afterstate_policy_picks_the_same_actions(read):
    model = read()
    chosen = [chosen_action(model, answer["position"]) for answer in PLAYABLE]
    assert chosen == [answer["policy"] for answer in PLAYABLE]
