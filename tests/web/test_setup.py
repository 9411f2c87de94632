"""Set up: a position from a game elsewhere."""

from playwright.sync_api import expect

from benchmarks.chromium import running
from blockenv import Position
from blockenv.agents import hint
from blockenv.web import SiteServer, build_site
from tests.web.games import random_game

BOARD = ["........"] * 7 + ["######.."]
LINK = "?game=fit&cells=" + "00000000-" * 7 + "11111100&tray=11_0_111-010&streak=0"
REFUSE_ADDRESSES = """() => {
  history.replaceState = () => { throw new DOMException("Too many calls", "SecurityError"); };
}"""


def test_a_position_is_painted_advised_and_shared_while_the_saved_game_is_left_alone(visit):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit(game=game, touch=True, permissions=["clipboard-read", "clipboard-write"])
    before = player.storage
    player.press("Set up")
    player.hold(player.cell(7, 0), player.cell(7, 5))
    player.let_go()
    for cell in ((6, 0), (0, 0), (0, 0)):
        player.tap(*player.cell(*cell))
    player.tap(*player.slot(0))
    player.press("bar of 2 across")
    expect(player["#tray .piece"]).to_have_count(1)
    player.tap(*player.slot(2))
    for cell in ((1, 1), (2, 2), (2, 3)):
        player.tap(*player.cell(*cell, grid="#pad"))
    player.press("Use drawing")
    expect(player["#tray .piece"]).to_have_count(2)
    player["#streak"].select_option("2")
    position = Position("fit", ["........"] * 6 + ["#.......", "######.."], ["##", None, "#../.##"], 2)
    player.press("Hint")
    assert player.marks() == [tuple(hint(position).cells)]
    expect(player["#reason"]).to_contain_text("Approximate")

    player.press("Copy link")
    player.is_told("Link copied")
    friend = visit("?" + player.page.evaluate("navigator.clipboard.readText()").partition("?")[2])
    assert (
        friend.state.items()
        >= {"board": position.to_dict()["board"], "tray": ["##", None, "#../.##"]}.items()
    )
    expect(friend["#streak"]).to_have_value("2")

    player.press("Play it")
    assert player.state["board"] == position.after(hint(position).move)[0].to_dict()["board"]
    assert player.storage == before
    player.press("Back to game")
    expect(player["body"]).to_have_attribute("data-screen", "play")
    player.sees(game)


def test_a_position_is_set_up_by_keyboard_and_one_with_no_move_is_explained(visit):
    checkered = "-".join(["01010101", "10101010"] * 4)
    player = visit(f"?game=fit&cells={checkered}&tray=11_0_0")
    player.keys("h")
    player.is_told("None of these pieces fits")
    player["#board [tabindex='0']"].focus()
    player.keys("ArrowRight", "Space", "2", "Tab", "Enter")
    expect(player["#tray .piece"]).to_have_count(2)
    assert player.state["board"][3] == "#.#...#."
    assert player.state["tray"] == ["##", "#", None]
    player.keys("h")
    assert player.marks()


def test_undo_takes_back_a_stroke_a_piece_and_clear_all(visit):
    player = visit(LINK, touch=True)
    states = [player.state]
    player.hold(player.cell(0, 0), player.cell(0, 5))
    player.let_go()
    states.append(player.state)
    player.tap(*player.slot(1))
    player.press("single block")
    expect(player["#tray .piece"]).to_have_count(3)
    states.append(player.state)
    player.press("Clear all")
    for state in reversed(states):
        assert player.state != state
        player.press("Undo")
        assert player.state == state
    assert player.page.url.endswith(LINK)


def test_the_position_outlasts_leaving_a_reload_and_other_games_tabs(visit):
    with running(SiteServer(build_site(["fit", "puzzle", "blast"]), 0)) as server:
        player = visit(LINK, at=server.url)
        player.press("Back to game")
        player.reload().press("Set up")
        assert player.state["board"] == BOARD
        for tab, board in ((1, ["." * 10] * 10), (0, BOARD), (2, BOARD)):
            player["#games button"].nth(tab).click()
            assert player.state["board"] == board
        assert player.page.url.endswith(LINK.replace("fit", "blast"))


def test_the_address_catches_up_after_the_browser_refused_to_change_it(visit, url):
    player = visit(LINK)
    player.page.evaluate(REFUSE_ADDRESSES)
    player.tap(*player.cell(7, 0))
    assert player.page.url.endswith(LINK)
    player.page.evaluate("delete history.replaceState")
    expect(player.page).to_have_url(url + LINK.replace("11111100", "01111100"))


def test_an_unsteady_finger_changes_only_what_it_aimed_at(visit):
    position = Position("fit", BOARD, ["##", None, "###/.#."])
    player = visit(LINK, touch=True)
    player.press("Hint")
    player.marks()
    player.tap_twice(player.middle("#plan .tap"))
    after = position.after(hint(position).move)[0].to_dict()["board"]
    assert player.state["board"] == after

    player.tap(*player.slot(1))
    assert (
        player.box("#board")["top"] < player.middle("#bag :nth-child(20)")[1] < player.box("#board")["bottom"]
    )
    player.tap_twice(player.middle("#bag :nth-child(20)"))
    expect(player["#tray .piece"]).to_have_count(2)
    assert player.state["board"] == after

    player.press("Clear all")
    (left, y), (right, _) = player.cell(3, 0), player.cell(3, 1)
    player.slip(((left + right) / 2 - 3, y), 9, 2)
    assert player.state["board"][3] == "#......."
