"""axe-core's findings and the themes."""

import pytest
from playwright.sync_api import expect

from tests.web.games import random_game, save_of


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
        (["Piece 1: none"], "#picker-dialog"),
        (["Close", "Back to game", "Block Puzzle"], "#end-dialog"),
        (["Close", "Board 3", "Past games"], "#past-list button"),
    ]
    for buttons, shown in steps:
        for name in buttons:
            player.press(name)
        expect(player[shown]).to_be_visible()
        assert player.findings() == [], shown


def test_axe_would_notice_a_button_with_no_name(visit):
    player = visit()
    player["#mute"].evaluate("(button) => { button.ariaLabel = null; button.title = ''; }")
    assert player.findings() == ["critical button-name: #mute"]


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    player = visit(color_scheme="dark")
    dark, light = "rgb(20, 21, 47)", "rgb(244, 241, 252)"
    expect(player["html"]).to_have_css("background-color", dark)
    player.page.emulate_media(color_scheme="light")
    expect(player["html"]).to_have_css("background-color", light)
    player.press("Switch to the dark theme")
    expect(player.reload()["html"]).to_have_css("background-color", dark)
