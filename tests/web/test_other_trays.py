"""Other tray sizes, refills, previews and turning on an exported page."""

import dataclasses
import io

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from blockenv import Game, Position, load_rules
from blockenv.agents import hint
from blockenv.agents.checkpoint import general_checkpoint
from blockenv.agents.transfer import transfer
from blockenv.web import build_site, export_site
from tests.web.games import random_game
from tests.web.hosting import static_host
from tests.web.test_screens import assert_fits_every_screen
from tests.web.test_setup_pictures import board_of, choose

FIT = dataclasses.replace(load_rules("fit"), redeals=0)
FOUR = dataclasses.replace(
    FIT, name="four", tray_size=4, refill="move", preview=4, turning=True, cell_points=3
)
ONE = dataclasses.replace(
    FIT, name="one", tray_size=1, refill="move", preview=2, cell_points=0, cleared_cell_points=2
)
READ_PREVIEW = "() => [...document.querySelector('#preview').children].map((place) => place.dataset.picture)"


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    """Networks for FOUR. The untrained hint would first play trial games, which is slow with these rules."""
    transfer(general_checkpoint(), FOUR).save(path := tmp_path_factory.mktemp("agent") / "four.safetensors")
    return path


@pytest.fixture(scope="module")
def at(tmp_path_factory, agent):
    export_site(build_site([ONE, FOUR], [agent]), folder := tmp_path_factory.mktemp("site"))
    with static_host(folder) as address:
        yield address


def assert_sees(player, game):
    player.sees(game)
    assert player.page.evaluate(READ_PREVIEW) == game.position.to_dict()["preview"]


def test_a_piece_turns_by_tap_button_and_key_and_plays_its_lowest_turn(visit, at):
    games = (Game(FOUR, number) for number in range(1001, 9000))
    game = next(game for game in games if [piece.picture for piece in game.tray[:2]] == ["###", "##/#."])
    player = visit(game=game, at=at, touch=True)

    def played(slot, row, col, turn):
        game.play(FOUR.actions.moves[((turn * 4 + slot) * 8 + row) * 8 + col])
        assert player.saved("game", FOUR)["actions"] == list(game.actions)

    player.tap(*player.slot(0))
    player.tap(*player.slot(0))
    assert player.state["tray"][0] == "#/#/#"
    player.press("Turn")
    player.keys("t")
    player.keys("2", "t", "t", "1")
    player.tap(*player.cell(1, 0))
    played(0, 0, 0, 1)
    assert player.state["tray"][1] == ".#/##"
    player.hold(player.slot(1), player.cell(5, 5))
    player.keys("t")
    row, col = min(ghost := player.cells("ghost"))
    assert ghost == {(row, col), (row + 1, col), (row + 1, col + 1)}
    player.let_go()
    played(1, row, col, 3)
    assert_sees(player.reload(), game)


def test_a_hint_turns_its_piece_and_a_refill_is_planned_afresh_after_each_move(visit, at, agent):
    game = random_game(FOUR, 1001, lambda game: hint(game.position, agent).move.turn)
    player = visit(game=game, at=at)
    player.press("Plan")
    expect(player["#reason"]).to_contain_text("Turned clockwise")
    assert player.state["tray"] != game.position.to_dict()["tray"]
    assert_fits_every_screen(player)
    assert player.findings() == []
    for _ in range(3):
        advice = hint(game.position, agent)
        assert player.marks() == [tuple(map(tuple, step["cells"])) for step in advice.to_dict()["plan"]]
        player.keys(str(advice.move.slot + 1), "Enter")
        game.play(advice.move)
    assert player.saved("game", FOUR)["actions"] == list(game.actions)


def test_set_up_picks_a_preview_keeps_it_in_its_address_and_asks_for_the_new_piece(visit, at):
    player = visit("?game=one&cells=" + "00000000-" * 7 + "11111100&tray=0", at=at)
    player.press("Piece 1: none")
    for name in ("bar of 2 across", "bar of 3 down", "single block"):
        player.pause()
        player.press(name)
    position = Position(ONE, ["." * 8] * 7 + ["######.."], ["##"], preview=["#/#/#", "#"])
    assert player.marks() == [tuple(map(tuple, hint(position).to_dict()["cells"]))]
    assert "&tray=11&preview=1-1-1_1&" in player.page.url
    player.press("Play it")
    expect(player["#reason"]).to_contain_text("enter the new piece")
    assert player.reload().state["tray"] == ["#/#/#"]
    assert player.page.evaluate(READ_PREVIEW) == ["#", ""]
    player.keys("?")
    expect(player["#help-rules"]).to_contain_text("Each block cleared pays 2")
    expect(player["#help-rules"]).not_to_contain_text("block placed")


def test_a_screenshot_is_read_with_the_tray_that_holds_its_pieces(visit, at):
    image = Image.new("RGB", (400, 800), "#3a5098")
    blocks = [
        (20 + 45 * col, 150 + 45 * row, 45, board_of(8)[row][col]) for row in range(8) for col in range(8)
    ]
    blocks += [(35 + 95 * slot + 20 * col, 590, 20, "#") for slot in range(4) for col in range(2)]
    for x, y, side, mark in blocks:
        colour = "#f0a030" if mark == "#" else "#242c54"
        ImageDraw.Draw(image).rectangle((x, y, x + side - 1, y + side - 1), colour, "#141830", 1)
    image.save(file := io.BytesIO(), "PNG")
    player = visit(at=at)
    player["#set-up"].press("Enter")
    choose(player, file.getvalue())
    player.marks()
    assert player.state["tray"] == ["##"] * 4
    assert_fits_every_screen(player)


def test_review_of_a_game_with_a_refill_speaks_of_pieces_and_goes_back_five_moves(visit, at):
    game = random_game(ONE, 1001)
    player = visit(game=game, at=at)
    player.press("Review")
    expect(player["#verdict"]).to_have_text("The last piece had no room.")
    expect(player[".mistake"].first).to_be_visible()
    player.press("Play on from 5 moves before")
    player.marks()
    assert player.saved("game", ONE)["actions"] == list(game.actions[:-5])
