"""Screenshots in Set up: chosen, pasted and dropped. The pictures are of the page itself."""

import base64
import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from blockenv.agents import hint
from tests.web.games import random_game, save_of, state_of
from tests.web.player import Player

SET_UP = "?game=fit&cells=" + "00000000-" * 7 + "11111100&tray=11_0_0&streak=2"
BRING = """([type, content]) => {
  const data = new DataTransfer();
  const bytes = Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0));
  data.items.add(new File([bytes], "shot.png", { type: "image/png" }));
  const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  return !document.body.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, init));
}"""
UNSURE_READER = """export const readScreenshot = async () => ({
  size: 8, board: [...Array(7).fill("#......."), "........"], tray: ["##", "#", null],
  doubtful: [[0, 0], [5, 6]], doubtfulSlots: [1],
});"""


@pytest.fixture(scope="module")
def shots(browser, url):
    """For each game, a position and a phone's screenshot of it."""
    taken = {}
    viewport = {"width": 390, "height": 760}
    with browser.new_page(viewport=viewport, device_scale_factor=2, reduced_motion="reduce") as page:
        player = Player(page).open(url)
        for name in ("fit", "puzzle"):
            game = random_game(name, 3, lambda game: game.moves == 4)
            player.store(save_of(game))
            taken[name] = game, player.open(f"{url}?game={name}").page.screenshot()
    return taken


def choose(player, content):
    with player.page.expect_file_chooser() as chooser:
        player.tap(*player.middle("#picture"))
    chooser.value.set_files({"name": "shot.png", "mimeType": "image/png", "buffer": content})


def assert_shows(player, game):
    expect(player["#notices"]).to_be_empty()
    expect(player["h1"]).to_have_text(game.rules.title)
    assert player.state | {"score": game.score} == state_of(game)


def test_a_chosen_screenshot_is_read_with_no_network_and_hinted(visit, shots):
    game, content = shots["fit"]
    player = visit(service_workers="allow", touch=True)
    player.wait_until_cached()
    player.page.context.set_offline(True)
    player.reload()["#set-up"].press("Enter")
    loaded = player.page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    assert not [address for address in loaded if "/screenshot/" in address]
    choose(player, content)
    expect(player["#spoken"]).to_contain_text("The screenshot is read")
    assert_shows(player, game)
    player.reload().press("Hint")
    assert player.marks() == [tuple(hint(game).cells)]


def test_a_pasted_or_dropped_screenshot_opens_the_game_of_its_size_and_undo_goes_back(visit, shots):
    player = visit(SET_UP)
    before = player.state
    for way, name in (("paste", "fit"), ("drop", "puzzle")):
        game, content = shots[name]
        assert player.page.evaluate(BRING, [way, base64.b64encode(content).decode()])
        assert_shows(player, game)
        assert f"?game={name}&cells=" in player.page.url
        player.press("Undo")
        assert player.state == before
        assert player.page.url.endswith(SET_UP)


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


def test_doubts_are_marked_until_the_player_settles_them(visit):
    player = visit(SET_UP, size=(320, 568))
    player.page.route(
        "**/screenshot/index.js",
        lambda route: route.fulfill(body=UNSURE_READER, content_type="text/javascript"),
    )
    choose(player, b"any picture")
    expect(player["#reason"]).to_contain_text("Check what is marked")
    assert player.cells("doubtful") == {(0, 0), (5, 6)}
    assert player.findings() == []
    player.tap(*player.cell(5, 6))
    assert player.cells("doubtful") == {(0, 0)}
    player.press("Piece 2: single block, unsure")
    player.press("No piece")
    expect(player["#tray .doubtful"]).to_have_count(0)
