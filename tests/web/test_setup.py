"""Set up: a position from a game elsewhere."""

import itertools

from playwright.sync_api import expect

from blockenv import Game, Position
from blockenv.agents import hint
from tests.web.games import APPS, link_to, random_game, setup_games

BOARD = ["........"] * 7 + ["######.."]
LINK = "?game=fit&cells=" + "00000000-" * 7 + "11111100&tray=11_0_111-010&streak=0&goal=safe"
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
    player.press("No piece")
    expect(player["#picker-title"]).to_have_text("Piece 3 of 3")
    player.pause()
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
    expect(player["#picker-title"]).to_have_text("Piece 3 of 3")
    player.keys("Escape")
    assert player.state["board"][3] == "#.#...#."
    assert player.state["tray"] == ["##", "#", None]
    player.keys("h")
    position = Position("fit", player.state["board"], player.state["tray"])
    player["#board .cell"].nth(8 * player.marks()[0][-1][0] + player.marks()[0][-1][1]).press("Enter")
    assert player.state["board"] == position.after(hint(position).move)[0].to_dict()["board"]


def test_undo_takes_back_a_stroke_a_piece_and_clear_all_and_redo_repeats_them(visit):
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
        player.keys("u")
        assert player.state == state
    assert player.page.url.endswith(LINK)
    for state in states[1:]:
        player.press("Redo")
        assert player.state == state


def test_the_position_outlasts_leaving_a_reload_and_a_change_of_game(visit):
    player = visit(LINK)
    player.press("Back to game")
    player.reload().press("Set up")
    assert player.state["board"] == BOARD
    for name, board in (("Like 1010!", ["." * 10] * 10), ("Block Fit", BOARD), ("Like Block Blast", BOARD)):
        player.choose_game(name)
        assert player.state["board"] == board
    assert "?game=combo&cells=" in player.page.url
    player.press("Back to game")
    expect(player["h1"]).to_have_text("Block Fit")


def test_set_up_describes_the_apps_games_and_its_help_explains_set_up(visit, site):
    player = visit(LINK, size=(320, 568))
    expect(player["#games button"]).to_have_text(["Block Fit", "Block Puzzle"])
    player.press("Change game")
    names = [f"Like {APPS[name]}" for name in setup_games(site)]
    expect(player["#game-list b"]).to_have_text([*names, "Block Fit", "Block Puzzle"])
    expect(player.page.get_by_text("not affiliated")).to_be_visible()
    assert player.findings() == []
    player.keys("Escape")
    player.press("Using Set up")
    shown = player["#help-dialog"].inner_text()
    assert "Screenshot" in shown and "Drag a piece" not in shown


def test_a_tray_takes_four_taps_and_then_its_plan_appears(visit):
    position = Position("fit", BOARD, ["##", "#", "##/##"])
    player = visit(LINK.replace("11_0_111-010", "0_0_0"), touch=True)
    player.tap(*player.slot(0))
    for name in ("bar of 2 across", "single block", "2 by 2 square"):
        player.press(name)
    assert player.marks() == [tuple(map(tuple, step["cells"])) for step in hint(position).to_dict()["plan"]]


def test_no_tap_spoils_a_position_whose_plan_is_on_show(visit):
    def ends_on_a_hollow_piece(position):
        piece = position.tray[hint(position).plan[-1].slot]
        return piece.picture.split("/")[(piece.height - 1) // 2][(piece.width - 1) // 2] == "."

    position = next(filter(ends_on_a_hollow_piece, (Game("fit", n).position for n in range(1001, 9000))))
    player = visit(link_to(position), touch=True)
    player.press("Plan")
    plan, before = player.marks(), player.state
    elsewhere = next(cell for cell in itertools.product(range(8), repeat=2) if cell not in sum(plan, ()))
    for cell, steps in ((next(cell for cell in plan[1] if cell not in plan[0]), 3), (elsewhere, 0)):
        player.tap(*player.cell(*cell))
        expect(player["#plan .step"]).to_have_count(steps)
        assert player.state == before
        player.pause()
    player.press("Plan")
    for left in (3, 2, 1):
        advice = hint(position)
        expect(player["#reason"]).to_contain_text(advice.reason.rstrip("."), ignore_case=True)
        dot = tuple(int(float(player["#plan circle"].first.get_attribute(axis))) for axis in ("cy", "cx"))
        assert dot in advice.cells
        player.pause()
        other_block = next((cell for cell in advice.cells if cell != dot), dot)
        player.tap_twice(player.middle("#follow") if left == 3 else player.cell(*other_block))
        position = position.after(advice.move)[0]
        assert player.state["board"] == position.to_dict()["board"]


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

    player.keys("Escape")
    player.press("Clear all")
    (left, y), (right, _) = player.cell(3, 0), player.cell(3, 1)
    player.slip(((left + right) / 2 - 3, y), 9, 2)
    assert player.state["board"][3] == "#......."


def test_an_apps_weights_load_when_set_up_first_shows_its_game_and_then_work_offline(visit):
    stored = """async () => {
      const lists = (await caches.keys()).map(async (name) => (await caches.open(name)).keys());
      return (await Promise.all(lists)).flat().some(({ url }) => url.includes("weights/combo"));
    }"""
    player = visit(LINK, service_workers="allow")
    player.wait_until_cached()
    assert not player.page.evaluate(stored)
    player.choose_game("Like Block Blast")
    player.marks()
    assert player.page.evaluate(stored)
    player.page.context.set_offline(True)
    player.reload().press("Hint")
    assert player.marks() == [hint(Position("combo", BOARD, ["##", None, "###/.#."])).cells]
