"""Placing pieces by drag, by tap and by key."""

import pytest
from playwright.sync_api import expect

from blockenv import Game, Move
from tests.web.games import clearing_moves, game_where

BOARD_1 = "?game=fit&board=1"  # Its first tray: ##/##, #./##/.# and #.
RECORD_ANIMATIONS = """
  window.animated = [];
  const animate = Element.prototype.animate;
  Element.prototype.animate = function (frames, options) {
    animated.push(options.id ?? this.className);
    return animate.call(this, frames, options);
  };"""


@pytest.fixture
def game():
    return Game("fit", 1)


def test_a_dragged_piece_snaps_to_the_grid_and_its_slot_stays_empty(visit, game):
    player = visit(BOARD_1)
    x, y = player.centre_of(game.tray[0], 2, 5)
    player.hold(player.slot(0), (x + 14, y - 11))
    assert player.cells("ghost") == {(2, 5), (2, 6), (3, 5), (3, 6)}
    player.sees(game)
    player.let_go()
    game.play(Move(0, 2, 5))
    player.sees(game)
    assert player.state["tray"][0] is None
    assert not player.cells("ghost")


def test_the_lines_that_a_drop_would_finish_glow(visit):
    game = game_where(clearing_moves)
    move = clearing_moves(game)[0]
    player = visit(game=game)
    player.hold(player.slot(move.slot), player.centre_of(game.tray[move.slot], move.row, move.col))
    outcome = game.play(move)
    cells = {
        (row, col) for row in range(8) for col in range(8) if row in outcome.rows or col in outcome.columns
    }
    assert player.cells("glow") == cells
    player.let_go()
    player.sees(game)


def test_a_drop_on_blocks_or_off_the_board_puts_the_piece_back(visit, game):
    game.play(Move(0, 3, 3))
    player = visit(game=game, reduced_motion="no-preference")
    for end in (player.cell(3, 3), (5, 5)):
        player.hold(player.slot(2), end)
        expect(player[".held"]).to_be_visible()
        assert not player.cells("ghost")
        player.let_go()
        expect(player[".held, .lifted, #tray [aria-pressed=true]"]).to_have_count(0)
        player.sees(game)


def test_under_a_finger_the_piece_rides_above_the_touch_and_the_page_stays_still(visit, game):
    player = visit(BOARD_1, touch=True, size=(320, 420))
    assert player.page.evaluate("document.documentElement.scrollHeight > innerHeight")
    finger = player.cell(3, 4)
    player.hold(player.slot(0), finger)
    assert player.box(".held")["bottom"] < finger[1] - 20
    assert player.page.evaluate("scrollY") == 0
    corner = min(player.cells("ghost"))
    assert corner[0] + 1 < 3
    player.let_go()
    game.play(Move(0, *corner))
    player.sees(game)


def test_an_interrupted_touch_places_nothing_and_taps_still_work(visit, game):
    player = visit(BOARD_1, touch=True)
    player.hold(player.slot(0), player.cell(5, 4))
    assert player.cells("ghost")
    player.interrupt_touch()
    expect(player[".held"]).to_have_count(0)
    player.sees(game)
    player.tap_move(game, Move(0, 0, 0))
    player.sees(game)


@pytest.mark.parametrize("touch", [False, True], ids=["mouse", "touch"])
def test_a_tap_places_the_middle_of_the_piece_and_moves_it_inward_at_an_edge(visit, touch):
    game = Game("puzzle", 200)
    assert [piece.picture for piece in game.tray] == ["#/#/#/#", "###/###/###", "####"]
    player = visit("?game=puzzle&board=200", touch=touch)
    for slot, cell, corner in [(0, (4, 4), (3, 4)), (1, (9, 0), (7, 0)), (2, (0, 9), (0, 6))]:
        player.tap(*player.slot(slot))
        player.tap(*player.cell(*cell))
        game.play(Move(slot, *corner))
        player.sees(game)


def test_a_mouse_previews_the_cells_until_the_piece_is_put_back(visit, game):
    player = visit(BOARD_1)
    player.tap(*player.slot(1))
    player.page.mouse.move(*player.cell(4, 4))
    assert player.cells("ghost") == set(game.position.cells(Move(1, 3, 4)))
    player.tap(*player.slot(1))
    player.tap(*player.cell(4, 4))
    assert not player.cells("ghost")
    player.sees(game)


def test_a_click_never_plays_a_piece_away_from_the_preview_that_keys_gave_it(visit, game):
    player = visit(BOARD_1)
    player.page.mouse.move(*player.cell(6, 1))
    player.keys("3")
    assert player.cells("ghost") == {(6, 1)}
    player.keys("ArrowUp")
    assert player.cells("ghost") == {(5, 1)}
    for moves in ([], [Move(2, 6, 1)]):
        player.page.mouse.down()
        assert player.cells("ghost") == {(6, 1)}
        player.page.mouse.up()
        for move in moves:
            game.play(move)
        player.sees(game)


def test_a_tap_onto_blocks_shakes_the_piece_and_places_nothing(visit, game):
    game.play(Move(2, 4, 4))
    player = visit(game=game, touch=True, script=RECORD_ANIMATIONS, reduced_motion="no-preference")
    player.tap(*player.slot(0))
    player.tap(*player.cell(3, 3))
    assert "shake" in player.page.evaluate("animated")
    player.sees(game)
    player.tap(*player.cell(0, 0))
    game.play(Move(0, 0, 0))
    player.sees(game)


def test_a_piece_with_no_room_fades_and_comes_back_after_a_clear(visit):
    def rescues(game):
        stuck = {slot for slot in range(3) if game.tray[slot]} - {move.slot for move in game.legal_moves()}
        freed = ((move, game.position.after(move)[0].legal_moves()) for move in game.legal_moves() if stuck)
        return [(move, after.slot) for move, moves in freed for after in moves if after.slot in stuck]

    game = game_where(rescues)
    move, slot = rescues(game)[0]
    player = visit(game=game)
    button = player["#tray button"].nth(slot)
    expect(button.locator(".piece")).to_have_css("opacity", "0.28")
    assert button.get_attribute("aria-label").endswith("no room")
    player.tap_move(game, move)
    expect(button.locator(".piece")).to_have_css("opacity", "1")


@pytest.mark.parametrize(("motion", "animated"), [("no-preference", True), ("reduce", False)])
def test_a_clear_is_animated_unless_motion_is_reduced(visit, motion, animated):
    game = game_where(clearing_moves)
    player = visit(game=game, script=RECORD_ANIMATIONS, reduced_motion=motion)
    player.tap_move(game, clearing_moves(game)[0])
    animations = player.page.evaluate("animated")
    assert {"burst", "points"} <= set(animations) if animated else not animations
    expect(player["#effects > *"]).to_have_count(0)
    assert player.page.evaluate("document.getAnimations().length") == 0


def test_arrows_move_a_chosen_piece_and_a_screen_reader_hears_what_happens(visit, game):
    player = visit(BOARD_1)
    player.keys("1")
    expect(player["#spoken"]).to_have_text("Holding 2 by 2 square. Fits: 4 points.")
    player.keys("ArrowUp", "ArrowRight", "ArrowRight")
    expect(player.page.get_by_role("gridcell", name="Empty, row 3, column 6")).to_be_focused()
    player.keys("Enter")
    game.play(Move(0, 2, 5))
    player.sees(game)
    expect(player["#spoken"]).to_have_text("4 points. Score 4.")
    player.keys("3", "Space")
    expect(player["#spoken"]).to_have_text("Does not fit.")
    player.keys("Escape", "Home", "Enter")
    player.sees(game)


def test_tab_and_enter_alone_reach_a_piece_and_place_it(visit, game):
    player = visit(BOARD_1)
    for _ in range(12):
        if not player["#tray button:focus"].count():
            player.keys("Tab")
    player.keys("Enter", "Enter")
    game.play(Move(0, 3, 3))
    player.sees(game)


def test_a_whole_game_is_played_and_restarted_by_keyboard(visit, game):
    player = visit(BOARD_1)
    while not game.over:
        slot = game.legal_moves()[0].slot
        player.keys(str(slot + 1), "f")
        ghost = player.cells("ghost")
        player.keys("Enter")
        game.play(Move(slot, min(row for row, _ in ghost), min(col for _, col in ghost)))
    player.sees(game)
    expect(player["#end-dialog"]).to_be_visible()
    player.keys("Tab", "Tab", "Enter")
    player.sees(Game("fit", 1))


def test_keys_work_on_cyrillic_and_french_keyboards(visit, game):
    player = visit(BOARD_1)
    devtools = player.page.context.new_cdp_session(player.page)

    def press(key, code):
        devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})

    press("\N{CYRILLIC SMALL LETTER SOFT SIGN}", "KeyM")
    expect(player["#mute"]).to_have_attribute("aria-pressed", "true")
    press("é", "Digit2")
    expect(player["#tray button"].nth(1)).to_have_attribute("aria-pressed", "true")
    # A French keyboard has its comma where an American one has its M.
    press(",", "KeyM")
    expect(player["#mute"]).to_have_attribute("aria-pressed", "true")
    press("m", "Semicolon")
    expect(player["#mute"]).to_have_attribute("aria-pressed", "false")
