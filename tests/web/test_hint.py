"""The JavaScript hint against Python's, and as other people's pages use it."""

import base64
import json
import random
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect

from blockenv import Game, Position, load_rules
from blockenv.agents import hint
from blockenv.agents.checkpoint import Checkpoint, SearchNetworks, shipped_checkpoint
from blockenv.agents.hinting import HintAgent
from blockenv.agents.search.features.views import View, feature_descriptions
from blockenv.agents.search.network import Network
from blockenv.cli.app import main
from tests.web.games import ODD_RULES, random_game
from tests.web.hosting import static_host

ADVISE = """async ([weights, effort, positions]) => {
  const { loadHint } = await import("./hint/index.js");
  try {
    const hint = await loadHint(Uint8Array.from(atob(weights), (byte) => byte.charCodeAt(0)), { effort });
    return JSON.stringify(JSON.parse(positions).map((position) => hint(position)));
  } catch (error) {
    return JSON.stringify(`${error.name}: ${error.message}`);
  }
}"""
STRANGERS = ["#.#/.#./#.#", "#...#", "##/../##", "#####/#####"]


def advise_in_browser(page, content, positions, effort="normal"):
    return json.loads(
        page.evaluate(ADVISE, [base64.b64encode(content).decode(), effort, json.dumps(positions)])
    )


def assert_same_advice(page, agent, positions):
    """Gives the advice."""
    forms = [position.to_dict() for position in positions]
    answers = advise_in_browser(page, agent.checkpoint.to_bytes(), forms, agent.effort)
    for position, answer in zip(positions, answers, strict=True):
        advice = agent.advise(position)
        assert answer == (advice and advice.to_dict()), f"\n{position}"
    return answers


def crowded_positions(rules, amount):
    """The ends of careless games: dead positions, lost trays, and some pieces from outside the bag."""
    positions, chance = [], random.Random(0)
    for number in range(5001, 5001 + amount // 5):
        game = Game(rules, number)
        history = [game.position]
        for action in random_game(rules, number).actions:
            game.play(action)
            history.append(game.position)
        some = chance.choice(history)
        stranger = Position(rules, some.board, [chance.choice(STRANGERS), *some.tray[1:]], some.streak)
        positions += [stranger, *(history * 4)[-4:]]
    return positions


def untrained(rules, searching):
    """Random weights, under which every feature counts."""
    chance = np.random.default_rng(0)

    def network(view, *hidden):
        widths = [len(feature_descriptions(rules, view)), *hidden, 1]
        shapes = [((outputs, inputs), outputs) for inputs, outputs in pairwise(widths)]
        return Network(
            view, tuple(tuple(chance.normal(0, 0.2, s).astype(np.float32) for s in pair) for pair in shapes)
        )

    search = (
        SearchNetworks(network(View.GLANCE, 8), network(View.BOARD, 16, 8), (0.0, 0.5)) if searching else None
    )
    return Checkpoint(rules, network(View.MOVE, 8), network(View.MOVE), search)


@pytest.mark.parametrize("name", ["fit", "puzzle"])
def test_advice_is_identical_on_1000_positions_of_each_game(blank_page, name):
    agent, positions = HintAgent(shipped_checkpoint(name)), crowded_positions(name, 600)
    for number in range(6001, 6021):
        game = Game(name, number)
        while game.moves < 20:
            positions.append(game.position)
            game.play(agent.act(game.position))
    assert len(positions) == 1000
    answers = assert_same_advice(blank_page, agent, positions)
    kinds = {answer and (answer["whole"], answer["approximate"]) for answer in answers}
    assert kinds == {None, (True, True), (True, False), (False, True), (False, False)}


@pytest.mark.parametrize(
    ("name", "effort"), [("blast", "normal"), ("boxes", "normal"), ("tenten", "quick"), ("fit", "deep")]
)
def test_advice_is_identical_for_the_other_presets_and_efforts(blank_page, name, effort):
    assert_same_advice(blank_page, HintAgent(shipped_checkpoint(name), effort), crowded_positions(name, 60))


@pytest.mark.parametrize("searching", [True, False], ids=["with risk", "actor alone"])
@pytest.mark.parametrize("name", ODD_RULES)
def test_advice_is_identical_for_odd_rules_and_any_weights(blank_page, name, searching):
    rules = load_rules(ODD_RULES[name])
    assert_same_advice(
        blank_page, HintAgent(untrained(rules, searching), "quick"), crowded_positions(rules, 60)
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"board": ["........"] * 7}, "8 rows of 8 cells"),
        ({"board": ["########"] + ["........"] * 7}, "full line"),
        ({"tray": ["#", "#"]}, "three slots"),
        ({"board": [[0] * 7 + [2]] * 8}, "8 rows of 8 cells"),
        ({"tray": ["#", 37, None]}, "a piece is"),
        ({"streak": 1.5}, "whole number from 0 to 5"),
        ({"game": "blast"}, "for fit, not blast"),
    ],
)
def test_a_malformed_position_throws_an_error_that_names_the_cause(blank_page, change, cause):
    position = Game("fit", 1).position.to_dict() | change
    answer = advise_in_browser(blank_page, shipped_checkpoint("fit").to_bytes(), [position])
    assert answer.startswith("RangeError") and cause in answer


def test_rows_of_numbers_and_pieces_by_id_are_read_as_python_reads_them(blank_page):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    tray = [piece and piece.id for piece in game.tray]
    forms = [{"board": game.board.astype(kind).tolist(), "tray": tray} for kind in (int, bool)]
    answers = advise_in_browser(blank_page, shipped_checkpoint("fit").to_bytes(), forms)
    assert answers == [hint(Position.from_dict(form)).to_dict() for form in forms]


def test_damaged_weights_are_refused(blank_page):
    content = shipped_checkpoint("fit").to_bytes()
    for damaged in (b"", b"<!doctype html>", content[:200], content[:-4], content + bytes(4)):
        assert "the weights are damaged" in advise_in_browser(blank_page, damaged, [])


def test_the_example_page_works_with_the_hint_the_engine_and_the_weights_alone(browser, site, tmp_path):
    for path, content in site.items():
        if path.startswith(("hint/", "engine/", "weights/fit", "example")):
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_bytes(content)
    with static_host(tmp_path) as host, browser.new_page() as page:
        page.goto(host + "example.html")
        advice = hint(Position.parse(page.locator("#position").input_value()))
        page.get_by_role("button").click()
        slot, row, col = advice.move
        expect(page.get_by_role("status")).to_have_text(
            f"Slot {slot} at row {row}, column {col}: {advice.reason}"
        )


def test_a_checkpoint_alone_exports_a_page_that_plays_its_rules(visit, tmp_path):
    rules = load_rules(ODD_RULES["bricks"] | {"name": "my-bricks", "title": "<b>Bricks</b> & mortar"})
    agent = HintAgent(untrained(rules, searching=True))
    agent.checkpoint.save(tmp_path / "agent.safetensors")
    assert main(["export-web", str(tmp_path / "site"), "--agent", str(tmp_path / "agent.safetensors")]) == 0
    game = Game(rules, 5)
    with static_host(tmp_path / "site") as host:
        player = visit("?board=5", at=host, touch=True)
        expect(player["h1"]).to_have_text(rules.title)
        assert len(player.cells("shaded")) == 18
        while game.moves < 6 and not game.over:
            player.press("Hint")
            assert player.marks() == [agent.advise(game.position).cells]
            player.tap_move(game, agent.act(game.position))
        player.sees(game)
        player["#boards"].click()
        with player.page.expect_download() as download:
            player.press("Download record")
        assert json.loads(download.value.path().read_text()) == game.record()


def test_a_rules_file_with_no_agent_plays_and_the_hint_button_says_what_it_needs(visit, tmp_path, capsys):
    (tmp_path / "Wide Game.toml").write_text('size = 11\npieces = [{ weight = 1, pictures = ["#####"] }]\n')
    assert main(["export-web", str(tmp_path / "site"), "--game", str(tmp_path / "Wide Game.toml")]) == 0
    assert "has no hint" in capsys.readouterr().err
    game = Game(tmp_path / "Wide Game.toml", 5)
    with static_host(tmp_path / "site") as host:
        player = visit("?board=5", at=host, touch=True, size=(320, 568))
        player.tap_move(game, game.legal_moves()[-1])
        player.reload().sees(game)
        expect(player["#par"]).to_be_hidden()
        player.press("Hint")
        player.is_told("blockenv train")
