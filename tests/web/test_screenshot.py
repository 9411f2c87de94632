"""The screenshot reader, in a real browser, on pictures drawn here and on the page's own."""

import io
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks.reading import reader
from benchmarks.reading.scenes import random_scene, saved
from benchmarks.reading.themes import STYLES
from tests.web.games import game_where

BOARD = ["##....##", "#......#", "..###...", "........", ".#....#.", ".#....##", "....#...", "###.####"]
TRAY = ["#../.#./..#", None, "##/##"]

IN_A_WORKER = """async (module) => {
  const source = `import { readPixels } from "${module}";
    try { readPixels({ width: 80, height: 80, data: new Uint8Array(25600) }); }
    catch (error) { postMessage(String(error)); }`;
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  return new Promise((done, fail) => Object.assign(new Worker(url, { type: "module" }),
    { onmessage: ({ data }) => done(data), onerror: fail }));
}"""


@pytest.fixture
def read(blank_page):
    return partial(reader.read, blank_page)


def position(reading):
    assert "error" not in reading
    return reading["board"], reading["tray"]


def plain(board=BOARD, tray=TRAY, *, tile=20, away=90, inset=0, page="#35508c", empty="#202848"):
    """Orange tiles on a page. A cell is 40 pixels wide, and the board's corner is at (40, 120).

    The tray's tiles are `tile` pixels wide, and its middle is `away` pixels below the board.
    """
    span = 40 * len(board)
    picture = Image.new("RGBA", (80 + span, 330 + span + away), page)
    draw = ImageDraw.Draw(picture)

    def paint(rows, left, top, side, is_board):
        for row, col in np.ndindex(len(rows), len(rows[0])):
            x, y, margin = left + col * side, top + row * side, round(inset * side)
            if is_board:
                draw.rectangle((x, y, x + side - 1, y + side - 1), empty, "#10142c")
            if rows[row][col] == "#":
                box = (x + margin, y + margin, x + side - 1 - margin, y + side - 1 - margin)
                draw.rectangle(box, "#f09030", None if inset else "#10142c")

    paint(board, 40, 120, 40, is_board=True)
    for slot, piece in enumerate(tray):
        if piece:
            rows, middle = piece.split("/"), 40 + span * (slot + 0.5) // len(tray)
            left, top = middle - tile * len(rows[0]) // 2, 120 + span + away - tile * len(rows) // 2
            paint(rows, left, top, tile, is_board=False)
    return picture if picture.getextrema()[3][0] < 255 else picture.convert("RGB")


@pytest.mark.parametrize(("seed", "style"), list(enumerate(STYLES)))
def test_each_style_of_tile_is_read_from_a_small_jpeg(read, seed, style):
    scene = random_scene(seed, style)
    assert position(read(saved(scene.picture, 0.7, quality=60))) == (scene.board, scene.tray)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(ImageOps.invert, id="inverted"),
        pytest.param(ImageOps.grayscale, id="grey"),
        pytest.param(lambda picture: picture.crop((40, 120, 360, 600)), id="cropped to the rim"),
        pytest.param(lambda picture: ImageOps.pad(picture, (1400, 800), color="black"), id="letterboxed"),
        pytest.param(lambda picture: picture.resize((1600, 3000)), id="enlarged"),
    ],
)
def test_a_changed_picture_reads_the_same_and_without_doubt(read, change):
    reading = read(saved(change(plain()), quality=85))
    assert position(reading) == (BOARD, TRAY)
    assert (reading["size"], reading["doubtful"], reading["doubtfulSlots"]) == (8, [], [])


@pytest.mark.parametrize(
    "board", [["." * 5] * 5, ["#" * row + "." + "#" * (10 - row) for row in range(11)]], ids=["empty", "full"]
)
def test_the_empty_colour_is_found_whether_it_is_common_or_rare(read, board):
    assert position(read(saved(plain(board, ["#", "##", None])))) == (board, ["#", "##", None])


def test_a_cell_that_is_neither_empty_nor_filled_is_doubtful(read):
    picture = plain()
    ImageDraw.Draw(picture).rectangle((121, 241, 158, 278), "#484048")
    assert read(saved(picture))["doubtful"] == [[3, 2]]


@pytest.mark.parametrize(
    "look",
    [
        pytest.param({"tile": 9}, id="small pieces"),
        pytest.param({"inset": 0.12, "page": "white", "empty": "white"}, id="inset flat tiles"),
        pytest.param({"away": 330}, id="a tablet's far tray"),
        pytest.param({"page": "#00000000", "empty": "#f0903018"}, id="a transparent canvas"),
    ],
)
def test_an_unusual_look_is_read(read, look):
    tray = ["#./##", "##", "##/##"]
    assert position(read(saved(plain(tray=tray, **look)))) == (BOARD, tray)


@pytest.mark.parametrize("tray", [["##/#."], [None, "###"], ["###", None, "#/#/#/#", "##/##"]], ids=len)
def test_a_tray_of_another_size_is_read(read, tray):
    reading = read(saved(plain(tray=tray, tile=16)), traySize=len(tray))
    assert (*position(reading), reading["doubtfulSlots"]) == (BOARD, tray, [])


def test_a_piece_too_many_is_counted_and_every_slot_is_doubtful(read):
    reading = read(saved(plain(tray=["###", "##/#.", "#/#/#/#", "##/##"], tile=16)))
    assert (reading["extraPieces"], reading["doubtfulSlots"]) == (1, [0, 1, 2])


def test_a_slot_that_holds_something_unreadable_is_doubtful(read):
    picture = plain()
    ImageDraw.Draw(picture).line((180, 515, 220, 545), "white", 5)
    reading = read(saved(picture))
    assert (*position(reading), reading["doubtfulSlots"]) == (BOARD, TRAY, [1])


@pytest.mark.parametrize("seed", [10_049, 10_161])
def test_a_piece_with_an_icon_on_a_tile_is_read_or_doubtful(read, seed):
    scene = random_scene(seed, "gem")
    reading = read(saved(scene.picture))
    misread = {slot for slot in range(3) if reading["tray"][slot] != scene.tray[slot]}
    assert misread <= set(reading["doubtfulSlots"])


@pytest.mark.parametrize("bottom", [460, 510, 540, 547])
def test_a_picture_cut_off_above_or_through_the_tray_says_so(read, bottom):
    reading = read(saved(plain().crop((0, 0, 400, bottom))))
    assert (reading["board"], reading["trayCutOff"], reading["doubtfulSlots"]) == (BOARD, True, [0, 1, 2])


@pytest.mark.parametrize("box", [(0, 0, 400, 360), (0, 0, 400, 420), (0, 175, 400, 740), (0, 0, 290, 740)])
def test_a_picture_cut_off_through_the_board_is_refused_as_such(read, box):
    assert read(saved(plain().crop(box)))["error"].startswith("RangeError: The board is cut off")


def test_the_bounds_enclose_the_board_and_the_pieces(read):
    bounds = {"left": 40 / 400, "top": 120 / 740, "width": 320 / 400, "height": 440 / 740}
    assert read(saved(plain()))["bounds"] == pytest.approx(bounds, abs=0.01)


def test_a_content_policy_that_forbids_blob_images_does_not_stop_the_reader(browser, url):
    with browser.new_page() as page:
        page.goto(url + "example.html")
        page.set_content("""<meta http-equiv="Content-Security-Policy" content="img-src 'self'">""")
        assert position(reader.read(page, saved(plain()))) == (BOARD, TRAY)


@pytest.mark.parametrize(
    ("rules", "size", "theme"), [("fit", (390, 760), "dark"), ("puzzle", (844, 390), "light")]
)
def test_the_pages_own_screenshots_are_read_with_or_without_a_plan(visit, read, rules, size, theme):
    game = game_where(lambda game: len(game.actions) == 7, rules)
    player = visit(game=game, size=size, color_scheme=theme, device_scale_factor=2)
    shown = player.state["board"], player.state["tray"]
    assert position(read(player.page.screenshot())) == shown
    player.press("Plan")
    player.marks()
    assert position(read(player.page.screenshot())) == shown


def writing():
    picture = Image.new("RGB", (600, 900), "white")
    lines = ["Fill a row or a column to clear it.", "Pieces never turn, and nothing falls."] * 12
    ImageDraw.Draw(picture).text((20, 20), "\n".join(lines), "black", ImageFont.load_default(32))
    return picture


@pytest.mark.parametrize(
    "draw",
    [
        writing,
        lambda: Image.new("RGB", (1, 1)),
        lambda: Image.new("RGB", (20_000, 60), "teal"),
        lambda: Image.fromarray(np.random.default_rng(0).integers(0, 256, (500, 400, 3), np.uint8)),
    ],
    ids=["writing", "dot", "strip", "noise"],
)
def test_a_picture_without_a_board_is_refused(read, draw):
    assert read(saved(draw()))["error"].startswith("RangeError: No board was found")


def test_a_board_of_another_size_is_refused_and_not_read_in_part(read):
    error = read(saved(plain()), sizes=[10, 6])["error"]
    assert error == "RangeError: The board in this picture looks 8×8, not 6×6 or 10×10."
    assert "looks 12×12, not 5×5 to 11×11." in read(saved(plain(["#" + "." * 11, "." * 12] * 6)))["error"]


@pytest.mark.parametrize("file", [b"", b"tray: ## - -", b"\x89PNG\r\n\x1a\n"])
def test_a_file_that_is_no_picture_is_refused(read, file):
    assert read(file)["error"].startswith("RangeError: This file is not a picture")


def test_over_40_megapixels_is_refused(read):
    file = io.BytesIO()
    Image.new("1", (8000, 5001)).save(file, "PNG")
    assert "RangeError: This picture is 8000×5001, which is over 40" in read(file.getvalue())["error"]


def test_sizes_that_no_game_has_are_the_callers_mistake(read):
    assert read(saved(plain()), traySize=5)["error"].startswith("TypeError: traySize must be")
    assert read(saved(plain()), sizes=[4])["error"].startswith("TypeError: sizes must list")


def test_pixels_can_be_read_in_a_worker(blank_page, url):
    assert "No board was found" in blank_page.evaluate(IN_A_WORKER, url + "screenshot/index.js")
