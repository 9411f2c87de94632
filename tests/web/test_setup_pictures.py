"""Screenshots in Set up: chosen, pasted and dropped."""

import base64
import io
import json

from PIL import Image, ImageDraw
from playwright.sync_api import expect

from blockenv import Position, load_rules
from blockenv.agents import hint
from tests.web.games import APPS, random_game, setup_games

SET_UP = "?game=fit&cells=" + "00000000-" * 7 + "11111100&tray=11_0_0&streak=2&goal=safe"
BRING = """([type, content]) => {
  const data = new DataTransfer();
  const bytes = Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0));
  data.items.add(new File([bytes], "shot.png", { type: "image/png" }));
  const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  return !document.body.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, init));
}"""
CORNER_COLOUR = "(canvas) => [...canvas.getContext('2d').getImageData(9, 9, 1, 1).data]"
UNSURE_READER = """export const readScreenshot = async () => ({
  size: 8, board: [...Array(7).fill("#......."), "........"], tray: ["##", "#", null],
  doubtful: [[0, 0], [5, 6]], doubtfulSlots: [1], trayCutOff: true, extraPieces: 0,
  bounds: { left: 0, top: 0, width: 1, height: 1 },
});"""


def board_of(size):
    return ["." * size] * (size - 3) + [row.ljust(size, ".") for row in ("#", "###..#", "#####.#")]


def picture_of(position):
    """A plain screenshot of a position, as a PNG file's bytes."""
    image, side = Image.new("RGB", (400, 800), "#3a5098"), 360 // position.rules.size
    draw, data = ImageDraw.Draw(image), position.to_dict()

    def blocks(rows, left, top, side, empty):
        for row, marks in enumerate(rows):
            for col, mark in enumerate(marks):
                x, y = left + col * side, top + row * side
                if colour := "#f0a030" if mark == "#" else empty:
                    draw.rectangle((x, y, x + side - 1, y + side - 1), colour, "#141830", 1)

    blocks(data["board"], 20, 150, side, "#242c54")
    for slot, piece in enumerate(data["tray"]):
        rows = piece.split("/")
        blocks(rows, 75 + 125 * slot - 10 * len(rows[0]), 610 - 10 * len(rows), 20, None)
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def bring(player, position, way="paste"):
    assert player.page.evaluate(BRING, [way, base64.b64encode(picture_of(position)).decode()])


def choose(player, content):
    with player.page.expect_file_chooser() as chooser:
        player.tap(*player.middle("#picture"))
    chooser.value.set_files({"name": "shot.png", "mimeType": "image/png", "buffer": content})


def assert_shows(player, position):
    """The position is on show, in its game, with its plan."""
    expect(player["#notices"]).to_be_empty()
    expect(player["h1"]).to_have_text(position.rules.title)
    state, data = player.state, position.to_dict()
    assert (state["board"], state["tray"]) == (data["board"], data["tray"])
    assert player.marks() == [tuple(map(tuple, step["cells"])) for step in hint(position).to_dict()["plan"]]


def test_a_chosen_screenshot_of_the_page_is_read_and_planned_with_no_network(visit):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit(game=game, service_workers="allow", touch=True, device_scale_factor=2)
    content = player.page.screenshot()
    player.wait_until_cached()
    player.page.context.set_offline(True)
    player.reload()["#set-up"].press("Enter")
    loaded = player.page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    assert not [address for address in loaded if "/screenshot/" in address]
    choose(player, content)
    expect(player["#spoken"]).to_contain_text("Read as Block Fit")
    assert_shows(player, Position.from_dict(game.position.to_dict() | {"streak": 0}))
    assert json.loads(player.storage["blockenv:settings"])["setup_game"] is None


def test_a_picture_picks_the_likeliest_game_by_size_and_pieces_and_undo_goes_back(visit, site):
    player = visit(SET_UP)
    before = player.state
    cases = [(name, "###", f"like {APPS[name]}") for name in setup_games(site)]
    for name, piece, said in [*cases, ("puzzle", "###/.#./.#.", "Read as Block Puzzle.")]:
        size = load_rules(name).size
        bring(player, position := Position(name, board_of(size), ["##/#.", piece, "##/##"]))
        expect(player["#reason"]).to_contain_text(said)
        assert_shows(player, position)
        player.keys("u")
        assert player.state == before
        assert player.page.url.endswith(SET_UP)


def test_a_picture_on_the_play_screen_opens_set_up_in_the_game_that_the_player_chose_last(visit):
    game = random_game("puzzle", 3, lambda game: game.moves == 4)
    position = Position("fit", board_of(8), ["##/#.", "###", "##/##"])
    player = visit(game=game)
    bring(player, position, "drop")
    expect(player["h1"]).to_have_text("Combo")
    player.choose_game("Block Fit")
    assert_shows(player, position)
    player.press("Back to game")
    expect(player["h1"]).to_have_text("Block Puzzle")
    player.reload().sees(game)
    bring(player, position := Position("fit", board_of(8)[::-1], ["##", "###", "##/##"]))
    expect(player["#reason"]).to_contain_text("Read as Block Fit.")
    assert_shows(player, position)


def test_the_next_screenshot_carries_the_streak_that_the_plan_leaves_and_any_other_asks(visit):
    player, tray = visit(), ["#/#", "###", "##/##"]
    bring(player, Position("combo", board_of(8), tray))
    expect(player["#reason"]).to_contain_text("What is your streak?")
    player["#long-streak"].fill("7")
    player.keys("Enter")
    assert_shows(player, position := Position("combo", board_of(8), tray, 7))
    expect(player["#reason"]).not_to_contain_text("What is your streak?")
    for move in hint(position).plan:
        position = position.after(move)[0]
    assert position.streak > 7
    position = Position.from_dict(position.to_dict() | {"tray": tray})
    bring(player, position)
    expect(player["#long-streak"]).to_have_value(str(position.streak))
    expect(player["#grace"]).to_have_value(str(position.grace))
    assert_shows(player, position)

    bring(player, position := Position("combo", board_of(8)[::-1], tray))
    expect(player["#reason"]).to_contain_text("What is your streak?")
    expect(player["#long-streak"]).to_have_value("")
    assert_shows(player, position)


def test_a_streak_that_the_player_never_gave_is_not_carried_on(visit):
    player, tray = visit(), ["#/#", "###", "##/##"]
    bring(player, position := Position("combo", board_of(8), tray))
    player.press("Play it")
    expect(player["#long-streak"]).to_have_value("")
    expect(player.reload()["#reason"]).to_contain_text("What is your streak?")
    position = position.after(hint(position).move)[0]
    bring(player, Position.from_dict(position.to_dict() | {"tray": tray}))
    player.marks()
    expect(player["#reason"]).to_contain_text("What is your streak?")


def test_a_picture_that_cannot_be_read_gets_a_message_and_changes_nothing(visit):
    def png(width, height):
        Image.new("1", (width, height)).save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    player = visit(SET_UP)
    before = player.state
    for content, cause in (
        (png(400, 800), "No board"),
        (png(7000, 6000), "megapixels"),
        (b"text", "not a picture"),
    ):
        choose(player, content)
        player.is_told(cause)
        expect(player[".notice"]).to_have_count(1)
        assert player.state == before
    expect(player["#undo"]).to_be_disabled()


def test_doubts_are_marked_beside_the_picture_until_the_player_corrects_or_confirms_them(visit):
    player = visit(SET_UP, size=(320, 568))
    player.page.route(
        "**/screenshot/index.js",
        lambda route: route.fulfill(body=UNSURE_READER, content_type="text/javascript"),
    )
    choose(player, picture_of(Position("fit", board_of(8), ["#"] * 3)))
    expect(player["#reason"]).to_contain_text("cut off through the tray")
    expect(player["#reason"]).to_contain_text("Check what is marked")
    assert player.cells("doubtful") == {(0, 0), (5, 6)}
    assert player.findings() == []
    player.tap(*player.cell(5, 6))
    assert player.cells("doubtful") == {(0, 0)}
    player.press("Piece 2: single block, unsure")
    player.press("No piece")
    expect(player["#tray .doubtful"]).to_have_count(0)
    player.press("Close")
    player.press("Compare with the screenshot")
    expect(player["#as-read .doubt"]).to_have_count(1)
    assert player["#compare-dialog canvas"].evaluate(CORNER_COLOUR) == [0x3A, 0x50, 0x98, 255]
    assert player.findings() == []
    player.press("Correct it")
    read = player.state
    expect(player["#plan .step"]).to_have_count(0)
    player.press("Looks right")
    assert player.marks() and not player.cells("doubtful") and player.state == read
