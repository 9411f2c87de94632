"""A finger does what the player meant, on phones of every size."""

import pytest
from playwright.sync_api import expect

from blockenv import Game, Move
from blockenv.agents import hint

PHONES = [(320, 454), (320, 568), (390, 664), (568, 320), (750, 342), (844, 390)]
INSIDE = 32
# Carries the piece that a finger holds along a line, and gives its top-left cell at each point.
SWEEP = """(points) => points.map(([clientX, clientY]) => {
  const details = { pointerId: finger, pointerType: "touch", clientX, clientY };
  document.querySelector(".lifted").dispatchEvent(new PointerEvent("pointermove", details));
  const cell = document.querySelector(".ghost");
  return cell && [cell.parentNode, cell].map((part) => [...part.parentNode.children].indexOf(part));
})"""
NOTE_FINGER = "addEventListener('pointerdown', (event) => (window.finger = event.pointerId))"


def test_a_slip_chooses_a_piece_and_a_drag_back_to_the_tray_returns_it(visit):
    game = Game("fit", 482137)
    player = visit(game=game, touch=True)
    for width, height in [(320, 454), (390, 664), (844, 390)]:
        player.page.set_viewport_size({"width": width, "height": height})
        (x, y), slot = player.slot(1), player.box("#tray button:nth-child(2)")
        for start, slip in [((x, y), (0, -8)), ((x, y), (20, 9)), ((x, slot["top"] + 2), (3, -12))]:
            player.slip(start, *slip)
            expect(player["#tray button"].nth(1)).to_have_attribute("aria-pressed", "true")
            player.keys("Escape")
        for end in ((x, y), (x, slot["top"] + 1), player.slot(0)):
            player.hold((x, y), player.cell(5, 4))
            assert player.cells("ghost")
            player.move_to(end)
            assert not player.cells("ghost")
            player.let_go()
            expect(player[".held, #tray [aria-pressed=true]"]).to_have_count(0)
        player.sees(game)


@pytest.mark.parametrize("name", ["fit", "puzzle"])
def test_a_drag_reaches_every_row_and_column_with_the_finger_well_inside_the_screen(visit, name):
    games = (Game(name, number) for number in range(1001, 9000))
    game = next(game for game in games if game.tray[1].picture == "#")
    player, size = visit(game=game, touch=True, script=NOTE_FINGER), game.rules.size
    for width, height in PHONES:
        player.page.set_viewport_size({"width": width, "height": height})
        x, y = player.cell(4, 4)
        player.hold(player.slot(1), (x, y))
        down = [(x, y) for y in range(INSIDE, height - INSIDE)]
        rows = [cell and cell[0] for cell in player.page.evaluate(SWEEP, down)]
        across = [(x, y) for x in range(12, width - 12)]
        columns = [cell and cell[1] for cell in player.page.evaluate(SWEEP, across)]
        for line in range(size):
            assert min(rows.count(line), columns.count(line)) >= 12, (width, height, line)
        player.move_to(down[rows.index(size - 1) + 6])
        player.let_go()
        played = Game(name, game.board_number)
        played.play(Move(1, size - 1, 4))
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
    player.tap(*player.middle("#plan .first circle"))
    game.play(move)
    player.sees(game)


def test_help_on_a_phone_tells_of_dragging_and_lists_no_keys(visit):
    for touch in (True, False):
        player = visit(touch=touch)
        player.press("How to play")
        expect(player["#help-rules"]).to_contain_text("Drag a piece")
        expect(player["#help-keys"]).to_be_visible(visible=not touch)
