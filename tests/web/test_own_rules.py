"""Long streaks, grace and levels on an exported page."""

import dataclasses

import pytest
from playwright.sync_api import expect

from blockenv import Game, load_rules
from blockenv.web import build_site, export_site
from tests.web.games import clearing_moves, game_where
from tests.web.hosting import static_host

COMBO = dataclasses.replace(load_rules("combo"), name="long", all_clear_bonus=301)
LEVEL = dataclasses.replace(load_rules("blast"), name="level", start=["#.#.#.#.", ".#.#.#.#"] * 4)


@pytest.fixture(scope="module")
def at(tmp_path_factory):
    export_site(build_site([COMBO, LEVEL]), folder := tmp_path_factory.mktemp("site"))
    with static_host(folder) as address:
        yield address


def test_the_grace_shows_with_the_streak_and_survives_a_reload(visit, at):
    game = game_where(lambda game: game.streak == 1 and clearing_moves(game), COMBO)
    player = visit(game=game, at=at, size=(320, 568))
    player.tap_move(game, clearing_moves(game)[0])
    player.reload().sees(game)
    expect(player["#worth"]).to_have_text(f"+30 (×3), grace {game.grace}")
    player.keys("?")
    expect(player["#help-rules"]).to_contain_text("pay 10, 20, 60")
    expect(player["#help-rules"]).to_contain_text("sets it to 2 moves, plus 1 for each piece")


def test_set_up_takes_a_long_streak_and_a_grace_and_keeps_them_in_its_address(visit, at):
    link = "?game=long&cells=" + "00000000-" * 7 + "11111100&tray=11_0_1&streak=70000&grace=1"
    player = visit(link, at=at, size=(320, 568))
    expect(player["#long-streak"]).to_have_value("70000")
    expect(player["#grace"]).to_have_value("1")
    assert player.box("#undo")["right"] <= 320 and not player.findings()
    player.page.set_viewport_size({"width": 1000, "height": 700})
    assert player.box("#undo")["right"] <= player.box("#leave")["right"]
    player["#grace"].select_option("4")
    for typed, ending in (
        ("2000000", "streak=1000000&grace=4"),
        ("0", "streak=0&grace=0"),
        ("3", "streak=3&grace=2"),
    ):
        player["#long-streak"].fill(typed)
        player.keys("Enter")
        assert player.page.url.endswith(f"{ending}&goal=safe")


@pytest.mark.parametrize("dead", [False, True])
def test_a_level_starts_on_its_board_even_if_its_first_tray_is_dead(visit, at, dead):
    game = next(game for number in range(1001, 1099) if (game := Game(LEVEL, number)).over == dead)
    player = visit(f"?game=level&board={game.board_number}", at=at, size=(320, 568))
    player.sees(game)
