"""Board numbers: in links, typed, new and daily."""

from datetime import datetime

import pytest
from playwright.sync_api import expect

from blockenv import Game
from tests.web.games import last_move, random_game, rewound, save_of
from tests.web.player import Player


def choose(player, name):
    player["#boards"].click()
    player.press(name)


def test_the_address_never_gains_a_board_so_a_bookmark_leads_to_the_game_in_play(visit, url):
    player = visit()
    bookmark, first = player.page.url, player["#board-number"].inner_text()
    choose(player, "New board")
    expect(player["#board-number"]).not_to_have_text(first)
    game = Game("fit", int(player["#board-number"].inner_text()))
    player.tap_move(game, game.legal_moves()[0])
    assert player.page.url == bookmark == f"{url}?game=fit"
    player.open(bookmark).sees(game)
    expect(player["dialog[open]"]).to_have_count(0)


def test_a_number_and_enter_open_that_board_however_the_dialog_was_opened(visit):
    player = visit(game=random_game("fit", 3, lambda game: game.moves == 4))
    player.keys("n", "4", "2", "Enter")
    player.sees(Game("fit", 42))
    player["#boards"].click()
    player.keys("Enter", "7", "Enter")
    player.sees(Game("fit", 7))


def test_a_typed_number_is_read_as_people_type_it(visit):
    player = visit("?game=puzzle")
    for typed, number in {
        "7": 7,
        " #482,137 ": 482137,
        "20 261 225": 20261225,
        str(2**53 - 1): 2**53 - 1,
    }.items():
        player.keys("n")
        player["#typed-number"].press_sequentially(typed)
        player.keys("Enter")
        player.sees(Game("puzzle", number))


def test_a_bad_number_is_explained_and_changes_nothing(visit):
    game = random_game("fit", 3, lambda game: game.moves == 2)
    player = visit(game=game)
    for typed in ("", "0", "-4", "1.5", "1e3", "twelve", str(2**53)):
        player.keys("n")
        player["#typed-number"].fill(typed)
        player.keys("Enter")
        expect(player["#typed-error"]).to_contain_text("a whole number from 1 to")
        player.keys("Escape")
    player.sees(game)


@pytest.mark.parametrize(
    ("zone", "boards"),
    [
        ("Pacific/Kiritimati", {"2026-12-31T09:59:59Z": 20261231, "2026-12-31T10:00:01Z": 20270101}),
        # Clocks go back an hour on 1 November, so that day has 25 hours.
        ("America/Los_Angeles", {"2026-11-02T07:59:00Z": 20261101, "2026-11-02T08:00:01Z": 20261102}),
        # Clocks jump from 24:00 to 01:00, so that day has no midnight.
        ("America/Santiago", {"2026-09-06T03:59:59Z": 20260905, "2026-09-06T04:00:01Z": 20260906}),
    ],
)
def test_the_daily_board_is_the_local_date_at_the_moment_of_the_press(visit, zone, boards):
    player = visit(timezone_id=zone)
    for moment, number in boards.items():
        player["#boards"].click()
        player.page.clock.set_fixed_time(datetime.fromisoformat(moment))
        player.press("Daily board")
        player.sees(Game("fit", number))
        expect(player["#boards"]).to_have_text(f"Daily {number}")


def test_asking_for_the_board_in_play_goes_on_with_it_and_start_over_does_not(visit):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit(game=game)
    player.keys("n")
    player["#typed-number"].fill("3")
    player.keys("Enter")
    player.tap_move(game, game.legal_moves()[0])
    player.sees(game)
    choose(player, "Start over")
    player.sees(Game("fit", 3))


def test_a_link_to_another_board_asks_before_it_leaves_a_game(visit, url):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit("?game=fit&board=99", game=game)
    expect(player["#discard-dialog"]).to_contain_text("Your game on board 3")
    player.reload().sees(game)
    player.open(f"{url}?game=fit&board=99").press("Keep playing")
    player.sees(game)
    assert player.page.url.endswith("?game=fit")
    player.open(f"{url}?game=fit&board=99").press("Open it")
    player.sees(Game("fit", 99))


def test_a_finished_game_outlasts_a_link_the_back_button_and_a_second_tab(visit, url):
    stale = visit("?game=fit&board=99")
    stale.press("Set up")
    game = random_game("fit", 20261225)
    stale.store(save_of(rewound(game, -1)))
    player = Player(stale.page.context.new_page()).open(f"{url}?game=fit&board=20261225")
    player.tap_move(rewound(game, -1), last_move(game))
    player.open(f"{url}?game=fit&board=99")
    expect(player["#discard-dialog"]).to_contain_text("Your finished game on daily board 20261225")
    player.press("Not now")
    player.page.go_back()
    player.wait().sees(game)
    stale.press("Back to game")
    expect(stale["#end-board"]).to_have_text("Block Fit · daily board 20261225")
    stale.sees(game)


def test_a_link_opens_with_the_punctuation_of_its_sentence(visit, url):
    player = visit()
    for number, ending in enumerate([".", ").", ",", "%22", "!", "%20"], start=20261301):
        player.open(f"{url}?game=fit&board={number}{ending}").sees(Game("fit", number))
    expect(player["#boards"]).to_have_text("Board 20261306")
    expect(player.open(f"{url}?game=puzzle.")["h1"]).to_have_text("Block Puzzle")
    empty = "-".join(["00000000"] * 8)
    assert player.open(f"{url}?game=fit&cells={empty}&tray=11_0_0.").state["tray"] == ["##", None, None]


def test_a_link_does_not_ask_when_no_game_would_be_lost(visit, url):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit("?game=puzzle&board=99", game=game)
    player.sees(Game("puzzle", 99))
    player.open(f"{url}?game=puzzle&board=98").sees(Game("puzzle", 98))
    player.open(f"{url}?game=fit&board=3").sees(game)
    expect(player["dialog[open]"]).to_have_count(0)


def test_a_malformed_link_gets_a_message_and_the_saved_game(visit, url):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit(game=game)
    empty = "-".join(["00000000"] * 8)
    for query, cause in {
        "game=fit&board=0": "a board number is a whole number",
        "game=<b>chess</b>": "no game called “<b>chess</b>”",
        "game=fit&cells=0101&tray=1_0_0": "8 rows of 8 cells",
        f"game=fit&cells={empty}&tray=1_1": "its pieces are cut off or mistyped",
        f"game=fit&cells={empty}&tray=111111_0_0": "its pieces",
        f"game=fit&cells={empty}&tray=11-1_%_0": "its pieces",
        f"game=fit&cells={empty}&tray=1_0_0&streak=6": "its streak",
    }.items():
        player.open(f"{url}?{query}").is_told(cause)
        player.sees(game)
    player.tap_move(game, game.legal_moves()[0])
    expect(player["#notices"]).to_be_empty()
