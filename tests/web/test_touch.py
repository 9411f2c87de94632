"""A finger does what the player meant, on phones of every size."""

import cmath
import math

import pytest
from playwright.sync_api import expect

from blockenv import Game, Move
from blockenv.agents import hint
from tests.web.games import storage_key

PHONES = [(320, 454), (320, 568), (390, 664), (533, 320), (568, 320), (750, 342), (844, 390)]
INSIDE = 32
# Carries the piece that a finger holds along a line, and gives its top-left cell at each point.
SWEEP = """(points) => points.map(([clientX, clientY]) => {
  const details = { pointerId: finger, pointerType: "touch", clientX, clientY };
  document.querySelector(".lifted").dispatchEvent(new PointerEvent("pointermove", details));
  const cell = document.querySelector(".ghost");
  return cell && [cell.parentNode, cell].map((part) => [...part.parentNode.children].indexOf(part));
})"""
BLOCKS = """() => [...document.querySelectorAll("#tray .block")].map((block) => block.getBoundingClientRect())
  .map(({ x, y, width, height }) => [x + width / 2, y + height / 2])"""
NOTE_FINGER = "addEventListener('pointerdown', (event) => (window.finger = event.pointerId))"


def test_a_slip_chooses_a_piece_and_a_drag_back_to_the_tray_returns_it(visit):
    game = Game("fit", 482137)
    player = visit(game=game, touch=True)
    for width, height in [(320, 454), (390, 664), (844, 390)]:
        player.page.set_viewport_size({"width": width, "height": height})
        (x, y), slot = player.slot(1), player.box("#tray button:nth-child(2)")
        for start, slip in [((x, y), (0, -8)), ((x, y), (20, 9)), ((x, slot["top"] + 2), (3, -21))]:
            player.slip(start, *slip)
            expect(player["#tray button"].nth(1)).to_have_attribute("aria-pressed", "true")
            player.keys("Escape")
        top = x, slot["top"] + 4
        for end in ((x, top[1] - 14), (x, y)) if height > width else (top, (x - 40, y)):
            player.hold(top, player.cell(5, 4))
            assert player.cells("ghost")
            player.move_to(end)
            assert not player.cells("ghost")
            player.let_go()
            expect(player[".held, #tray [aria-pressed=true]"]).to_have_count(0)
        player.sees(game)


def test_no_slip_of_up_to_50_pixels_from_any_block_plays_a_piece(visit):
    games = (Game("puzzle", number) for number in range(1001, 90_000))
    game = next(
        game for game in games if [piece.picture for piece in game.tray[:2]] == ["#####", "#/#/#/#/#"]
    )
    player = visit(game=game, touch=True, script=NOTE_FINGER)
    slips = [cmath.rect(length, turn * math.tau / 16) for length in (10, 21, 35, 50) for turn in range(16)]
    for width, height in [(320, 454), (390, 664), (533, 320), (750, 342)]:
        player.page.set_viewport_size({"width": width, "height": height})
        for x, y in player.page.evaluate(BLOCKS):
            player.touch((x, y))
            player.move_to((x, y - 50) if height > width else (x - 50, y))
            assert not any(player.page.evaluate(SWEEP, [(x + slip.real, y + slip.imag) for slip in slips]))
            player.let_go()
        player.sees(game)


def test_turning_the_phone_in_mid_drag_or_mid_press_plays_nothing(visit):
    game = Game("fit", 1)
    player = visit(game=game, touch=True, size=(390, 664))
    player.hold(player.slot(2), player.cell(2, 2))
    assert player.cells("ghost")
    player.page.set_viewport_size({"width": 664, "height": 390})
    player.let_go()
    player.sees(game)
    player.tap(*player.slot(2))
    player.touch(player.cell(4, 4))
    assert player.cells("ghost")
    player.page.set_viewport_size({"width": 390, "height": 664})
    expect(player[".ghost, .held"]).to_have_count(0)
    player.let_go()
    player.sees(game)


def test_a_press_on_the_board_previews_the_chosen_piece_follows_the_finger_and_plays_on_lifting(visit):
    game = Game("fit", 1)
    player = visit(game=game, touch=True, size=(320, 420))
    player.tap(*player.slot(2))
    player.hold(player.cell(2, 2), player.middle("#title"))
    player.let_go()
    player.sees(game)
    player.touch(player.cell(6, 1))
    assert player.cells("ghost") == {(6, 1)}
    player.move_to(player.cell(1, 5))
    assert player.cells("ghost") == {(1, 5)}
    player.sees(game)
    player.let_go()
    game.play(Move(2, 1, 5))
    player.sees(game)


@pytest.mark.parametrize("name", ["fit", "puzzle"])
def test_a_drag_reaches_every_row_and_column_with_the_finger_well_inside_the_screen(visit, name):
    games = (Game(name, number) for number in range(1001, 9000))
    game = next(game for game in games if game.tray[0].picture == "#")
    best = {storage_key("best", game.rules): '{"version": 1, "best": 999}'}
    player, size = visit(game=game, storage=best, touch=True, script=NOTE_FINGER), game.rules.size
    for width, height in PHONES:
        player.page.set_viewport_size({"width": width, "height": height})
        x, y = map(round, player.cell(4, 4))
        # The slot's corner that is nearest to the board leaves the least room for the last row or column.
        slot = player.box("#tray button:nth-child(1)")
        player.hold((slot["left"] + 8, slot["top"] + 8), (x, y))
        down = [(x, y) for y in range(INSIDE, height - INSIDE)]
        rows = [cell and cell[0] for cell in player.page.evaluate(SWEEP, down)]
        across = [(x, y) for x in range(12, width - 12)]
        columns = [cell and cell[1] for cell in player.page.evaluate(SWEEP, across)]
        for line in range(size):
            assert min(rows.count(line), columns.count(line)) >= 12, (width, height, line)
        player.move_to(down[rows.index(size - 1) + 6])
        player.let_go()
        played = Game(name, game.board_number)
        played.play(Move(0, size - 1, columns[x - 12]))
        player.sees(played)
        player.keys("u")


def test_a_tap_on_a_plans_number_puts_the_piece_where_the_plan_shows_it(visit):
    def has_hollow_middle(game):
        piece = game.tray[hint(game).move.slot]
        return piece.picture.split("/")[(piece.height - 1) // 2][(piece.width - 1) // 2] == "."

    game = next(filter(has_hollow_middle, (Game("fit", number) for number in range(3, 9000))))
    move, player = hint(game).move, visit(game=game, touch=True)
    player.press("Plan")
    player.marks()
    player.tap(*player.slot(move.slot))
    player.tap(*player.middle("#plan circle"))
    game.play(move)
    player.sees(game)


def test_help_on_a_phone_tells_of_dragging_and_lists_no_keys(visit):
    for touch in (True, False):
        player = visit(touch=touch)
        player.press("How to play")
        expect(player["#help-rules"]).to_contain_text("Drag a piece")
        expect(player["#help-keys"]).to_be_visible(visible=not touch)
