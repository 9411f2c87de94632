"""The fit on screens of every size, in a wide font."""

import pytest
from playwright.sync_api import expect

from tests.web.games import random_game

UPRIGHT = [(320, 454), (320, 568), (360, 640), (390, 664), (390, 844), (768, 1024)]
SCREENS = [*UPRIGHT, (533, 320), (568, 320), (750, 342), (844, 390), (1024, 600), (1920, 1080)]
# A lost tray with a piece from outside the bag.
LONGEST_REASON = "?game=combo&cells=" + "-".join(["01010101", "10101010"] * 4) + "&tray=101-010_111-111-111_0"
REWORD_REASONS = """
  const listen = Worker.prototype.addEventListener;
  Worker.prototype.addEventListener = function (type, listener) {
    listen.call(this, type, ({ data }) =>
      listener({ data: { ...data, advice: { ...data.advice, reason: reworded } } }));
  };"""
# The parts that leave the window, are cut off, or lie over one another.
MISFITS = """() => {
  const dialog = document.querySelector("dialog[open]");
  const wanted = dialog ? "h2, p, button, dd" : "main > *, button, .button, h1, p, dd, #par-text";
  const parts = [...(dialog ?? document.querySelector("main")).querySelectorAll(wanted)].filter(
    (part) => part.checkVisibility({ opacityProperty: true }) && !part.closest("#spoken, #games"));
  const box = (part) => part.getBoundingClientRect();
  const outside = ({ left, top, right, bottom }) =>
    left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
  const cut = (part) => part.id !== "title" && part.scrollWidth > part.clientWidth + 1;
  const shared = (a, b) => Math.min(
    Math.min(a.right, b.right) - Math.max(a.left, b.left),
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
  const covers = (part) => !dialog && parts.some(
    (other) => !other.contains(part) && !part.contains(other) && shared(box(part), box(other)) > 1);
  const misfits = parts.filter((part) => outside(box(part)) || cut(part) || covers(part));
  if (dialog?.scrollHeight > dialog?.clientHeight + 1) misfits.push(dialog);
  return misfits.map((part) => part.id || part.className || part.textContent);
}"""
SHOW_SCORES = """async ([score, streak]) => {
  const parts = ["page/play-screen", "page/catalog", "engine/position"].map((name) => import(`./${name}.js`));
  const [{ showScores }, { loadCatalog }, { Position }] = await Promise.all(parts);
  const { rules } = (await loadCatalog()).find(({ id }) => id === "combo");
  const position = new Position(rules).with({ streak });
  showScores({ best: score, game: { rules, score, boardNumber: 2 ** 53 - 1, position } });
}"""
# How far the words "No room", which are 0.9 rem high, are from running out of each slot or into its piece.
ROOM_FOR_WORDS = """() => [...document.querySelectorAll(".stuck")].map((slot) =>
  slot.getBoundingClientRect().bottom - slot.firstChild.getBoundingClientRect().bottom - 14.4)"""


def assert_fits_every_screen(player):
    for width, height in SCREENS:
        player.page.set_viewport_size({"width": width, "height": height})
        assert player.page.evaluate(MISFITS) == [], (width, height)
        board = player.box("#board")
        assert board["width"] == pytest.approx(board["height"], abs=1)
        assert board["width"] >= (200 if height > 454 else 190)


@pytest.mark.parametrize("query", ["?game=puzzle&board=20261225", LONGEST_REASON], ids=["play", "set up"])
def test_everything_fits_without_scrolling_from_a_small_phone_to_a_desktop(visit, query):
    player = visit(query)
    player.press("Plan")
    player.marks()
    assert_fits_every_screen(player)


def test_everything_fits_a_phone_on_its_side_with_a_large_font(visit):
    player = visit("?game=puzzle&board=20261225", touch=True)
    player.page.context.new_cdp_session(player.page).send(
        "Page.setFontSizes", {"fontSizes": {"standard": 20}}
    )
    expect(player.reload()["html"]).to_have_css("font-size", "20px")
    for width, height in [(533, 320), (568, 320), (667, 375), (844, 390)]:
        player.page.set_viewport_size({"width": width, "height": height})
        assert player.page.evaluate(MISFITS) == [], (width, height)


def test_a_notice_covers_nothing_and_long_scores_and_streaks_fit(visit):
    player = visit("?game=fit&board=0")
    player.is_told("cannot be opened")
    for score, streak in [(9_999, 44), (9_876_543_210, 1_000_000)]:
        player.page.evaluate(SHOW_SCORES, [score, streak])
        assert_fits_every_screen(player)


def test_the_end_screen_and_the_choice_of_board_fit_without_scrolling(visit):
    game = random_game("puzzle", 20261225)
    player = visit(game=game)
    expect(player["#end-dialog"]).to_be_visible()
    player["#end-aids"].evaluate(
        "(line) => (line.textContent = 'Used Undo and Auto, so it sets no best score.')"
    )
    assert_fits_every_screen(player)
    player.keys("Escape", "u", "n")
    expect(player["#boards-dialog"]).to_be_visible()
    assert_fits_every_screen(player)


def test_no_room_is_written_under_the_piece_not_over_it(visit):
    cells = "-".join(["01010101", "10101010"] * 4)
    player = visit(f"?game=fit&cells={cells}&tray=1-1-1-1-1_111-111-111_11")
    for width, height in SCREENS:
        player.page.set_viewport_size({"width": width, "height": height})
        gaps = player.page.evaluate(ROOM_FOR_WORDS)
        assert len(gaps) == 3
        assert min(gaps) >= 0, (width, height)


def test_a_long_reason_is_read_whole_and_a_longer_one_scrolls_with_the_board_still(visit):
    player = visit("?game=fit&board=1", size=(320, 568), script=REWORD_REASONS)
    board, words = (
        player.box("#board"),
        "sets up the bar of 5 to clear two lines and keeps the streak going, ",
    )
    for letters, scrolls in ((110, False), (600, True)):
        player.page.evaluate("(text) => (window.reworded = text)", (words * 9)[:letters])
        player.press("Hint")
        expect(player["#reason"]).to_contain_text(words[1:])
        player.page.evaluate("new Promise(requestAnimationFrame)")
        assert player["#reason"].evaluate("(text) => text.scrollHeight > text.clientHeight + 1") == scrolls
        assert player.page.evaluate(MISFITS) == player.findings() == []
        assert player.box("#board") == board
        player.press("Play it")
