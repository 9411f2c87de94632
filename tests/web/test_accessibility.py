"""axe-core's findings, the themes, and the fit on screens of every size."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.web.games import random_game, save_of

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
# A lost tray with a piece from outside the bag.
LONGEST_REASON = "?game=fit&cells=" + "-".join(["01010101", "10101010"] * 4) + "&tray=10-01_111-111-111_0"
FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
  .map((finding) => `${finding.impact} ${finding.id}: ${finding.nodes.map((node) => node.target)}`)"""
REWORD_REASONS = """
  const listen = Worker.prototype.addEventListener;
  Worker.prototype.addEventListener = function (type, listener) {
    listen.call(this, type, ({ data }) =>
      listener({ data: { ...data, advice: { ...data.advice, reason: reworded } } }));
  };"""
MISFITS = """() => {
  const parts = [...document.querySelectorAll("main > *, main button, #heading h1, #worth, #reason")]
    .filter((part) => part.checkVisibility() && !part.matches("#spoken, #notices"));
  const outside = ({ left, top, right, bottom }) =>
    left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
  const cut = (part) => part.scrollWidth > part.clientWidth + 1 ||
    (part.id === "reason" && part.offsetHeight > part.parentElement.clientHeight);
  return parts.filter((part) => outside(part.getBoundingClientRect()) || cut(part)).map((part) => part.id);
}"""


def findings(player):
    assert AXE.exists(), "axe-core is missing: run `npm install` in the project's folder"
    if not player.page.evaluate("'axe' in window"):
        player.page.evaluate(AXE.read_text(encoding="utf-8"))
    return player.page.evaluate(FINDINGS)


@pytest.mark.parametrize(("theme", "size"), [("light", (320, 568)), ("dark", (1280, 800))])
def test_axe_finds_nothing_on_any_screen(visit, url, theme, size):
    saves = save_of(random_game("fit", 3, lambda game: game.moves == 6)) | save_of(random_game("puzzle", 3))
    player = visit("?game=fit&board=4", storage=saves, color_scheme=theme, size=size)
    steps = [
        ([], "#discard-dialog"),
        (["Keep playing", "Plan"], "#plan .first"),
        (["How to play"], "#help-dialog"),
        (["Close", "Board 3", "Play"], "#typed-error"),
        (["Close", "Set up", "Hint"], ".notice"),
        (["OK", "Piece 1: none"], "#picker-dialog"),
        (["Close", "Back to game", "Block Puzzle"], "#end-dialog"),
    ]
    for buttons, shown in steps:
        for name in buttons:
            player.press(name)
        expect(player[shown]).to_be_visible()
        assert findings(player) == [], shown


def test_axe_would_notice_a_button_with_no_name(visit):
    player = visit()
    player["#mute"].evaluate("(button) => { button.ariaLabel = null; button.title = ''; }")
    assert findings(player) == ["critical button-name: #mute"]


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    player = visit(color_scheme="dark")
    dark, light = "rgb(20, 21, 47)", "rgb(244, 241, 252)"
    expect(player["html"]).to_have_css("background-color", dark)
    player.page.emulate_media(color_scheme="light")
    expect(player["html"]).to_have_css("background-color", light)
    player.press("Switch to the dark theme")
    expect(player.reload()["html"]).to_have_css("background-color", dark)


@pytest.mark.parametrize("query", ["?game=puzzle&board=20261225", LONGEST_REASON], ids=["play", "set up"])
def test_everything_fits_without_scrolling_from_a_small_phone_to_a_desktop(visit, query):
    player = visit(query)
    player.press("Plan")
    player.marks()
    for width, height in [
        (320, 568),
        (360, 640),
        (390, 844),
        (568, 320),
        (844, 390),
        (768, 1024),
        (1024, 600),
        (1920, 1080),
    ]:
        player.page.set_viewport_size({"width": width, "height": height})
        assert player.page.evaluate(MISFITS) == [], (width, height)
        board = player.box("#board")
        assert board["width"] == pytest.approx(board["height"], abs=1)
        assert board["width"] >= 200


def test_a_long_reason_is_read_whole_and_a_longer_one_scrolls_with_the_board_still(visit):
    player = visit("?game=fit&board=1", size=(320, 568), script=REWORD_REASONS)
    board, words = (
        player.box("#board"),
        "sets up the bar of 5 to clear two lines and keeps the streak going, ",
    )
    for letters, scrolls in ((110, False), (600, True)):
        player.page.evaluate("(text) => (window.reworded = text)", (words * 9)[:letters])
        player.press("Hint")
        expect(player["#reason"]).to_contain_text(words[1:])
        assert player["#reason"].evaluate("(text) => text.scrollHeight > text.clientHeight + 1") == scrolls
        assert player.page.evaluate(MISFITS) == findings(player) == []
        assert player.box("#board") == board
        player.press("Play it")
