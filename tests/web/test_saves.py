"""Nothing is lost: reloads, two tabs, damaged saves, and storage that fails."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from blockenv import Game, Move, load_rules
from blockenv.agents import hint
from tests.web.games import game_where, random_game, save_of, storage_key
from tests.web.player import Player

GAME_KEY, BEST_KEY, PAST_KEY = (storage_key(kind, load_rules("fit")) for kind in ("game", "best", "past"))
SAMPLES = Path(__file__).parents[1] / "samples"
BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("Access is denied", "SecurityError"); } })"""
FILL_STORAGE = """() => {
  for (let size = 1 << 22, key = 0; size >= 1; ) {
    try { localStorage.setItem(`filler ${key++}`, "x".repeat(size)); } catch { size >>= 1; }
  }
}"""
MISS_STORAGE_EVENTS = "window.addEventListener('storage', (event) => event.stopImmediatePropagation(), true)"
HOLD_AUTO = (
    "{ const later = setTimeout; window.setTimeout = (run, ms) => (ms === 450 ? 0 : later(run, ms)); }"
)
COUNT_REQUESTS = "window.asked = 0; StorageManager.prototype.persist = async () => ++asked < 0"


def second_tab(player):
    return Player(player.page.context.new_page()).open(player.page.url)


def test_a_reload_restores_both_games_with_their_streak_and_best_score(visit, url):
    fit, puzzle = game_where(lambda game: game.streak == 2), Game("puzzle", 8)
    player = visit("?game=puzzle&board=8", game=fit)
    player.tap_move(puzzle, puzzle.legal_moves()[0])
    player.open(url).sees(puzzle)
    expect(player["#best"]).to_have_text(str(puzzle.score))
    player.press("Block Fit")
    player.sees(fit)
    expect(player["#worth"]).to_have_text("Next clear: +30 (×3)")
    player.tap_move(fit, fit.legal_moves()[0])
    player.reload().sees(fit)
    expect(player["#best"]).to_have_text(str(fit.score))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_storage_of_every_version_still_opens(visit, version):
    player = visit(storage=json.loads((SAMPLES / f"browser-storage-{version}.json").read_text()))
    game = Game("puzzle", 1)
    for action in (0, 202, 104, 205):
        game.play(action)
    player.sees(game)
    expect(player["#best"]).to_have_text("495")
    expect(player["#mute"]).to_have_attribute("aria-pressed", "true")
    expect(player["html"]).to_have_attribute("data-theme", "dark")
    player.keys("n")
    player.press("Past games")
    expect(player["#past-list button"]).to_have_count(int(version > 1))
    player.keys("Escape")
    player.press("Set up")
    expect(player["h1"]).to_have_text("Combo" if version == 3 else "Block Puzzle")


def test_two_tabs_take_turns_in_one_game(visit):
    game = Game("fit", 1)
    first = visit("?game=fit&board=1")
    second = second_tab(first)
    for mover, watcher in ((second, first), (first, second)):
        mover.tap_move(game, game.legal_moves()[0])
        watcher.is_told("went on in another tab")
        watcher.sees(game)


def test_a_tab_on_auto_stops_and_catches_up_when_another_tab_plays_its_piece(visit):
    game = Game("fit", 1)
    first = visit("?game=fit&board=1", script=HOLD_AUTO)
    first.press("Auto")
    first.marks()
    second_tab(first).tap_move(game, hint(game).move)
    first.is_told("went on in another tab")
    first.sees(game)
    expect(first["#auto"]).to_have_text("Auto")
    first.tap_move(game, game.legal_moves()[0])
    first.sees(game)


def test_a_tab_that_missed_moves_neither_undoes_them_nor_lowers_the_best_score(visit):
    game = Game("fit", 1)
    stale = visit("?game=fit&board=1", script=MISS_STORAGE_EVENTS)
    other = second_tab(stale)
    for _ in range(4):
        other.tap_move(game, game.legal_moves()[0])
    expect(stale["#score"]).to_have_text("0")
    stale.tap_move(Game("fit", 1), Move(2, 7, 7))
    stale.is_told("went on in another tab")
    stale.sees(game)
    other.reload().sees(game)
    assert json.loads(stale.storage[BEST_KEY])["best"] == game.score


def damaged_saves():
    text = save_of(random_game("fit", 3, lambda game: game.moves == 4))[GAME_KEY]
    changes = [{"version": 3}, {"version": 2}, {"score": 9999}, {"actions": [0, 0]}]
    return [text[:40], *(json.dumps(json.loads(text) | change) for change in changes)]


def test_a_damaged_save_is_set_aside_with_a_message_and_the_best_score_survives(visit, url):
    player = visit(storage={BEST_KEY: '{"version": 1, "best": 777}'})
    for text in damaged_saves():
        player.page.goto(f"{url}manifest.json")
        player.page.evaluate("([key, text]) => localStorage.setItem(key, text)", [GAME_KEY, text])
        player.open(f"{url}?game=fit&board=5").is_told("has been set aside")
        player.sees(Game("fit", 5))
        assert text in [kept for key, kept in player.storage.items() if key.startswith("blockenv:set-aside:")]
    expect(player.reload()["#best"]).to_have_text("777")
    expect(player["#notices"]).to_be_empty()


def test_a_damaged_best_score_list_or_setting_leaves_the_game_alone(visit):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit(game=game, storage={BEST_KEY: "{", PAST_KEY: '{"games": [7]}', "blockenv:settings": "]"})
    player.is_told("best score is damaged")
    player.keys("n")
    player.press("Past games")
    player.is_told("list of past games is damaged")
    player.sees(game)


@pytest.mark.parametrize("trouble", ["blocked", "full"])
def test_the_game_plays_on_and_says_so_when_it_cannot_save(visit, trouble):
    game = Game("fit", 1)
    player = visit("?game=fit&board=1", script=BLOCK_STORAGE if trouble == "blocked" else "")
    if trouble == "full":
        player.page.evaluate(FILL_STORAGE)
    for _ in range(4):
        player.tap_move(game, game.legal_moves()[0])
    player.press("Block Puzzle")
    player.press("Block Fit")
    player.sees(game)
    player.is_told("cannot be saved")
    player.press("Hint")
    player.marks()
    expect(player["#reason"]).to_be_visible()
    expect(player["#reason"]).to_contain_text("cannot be saved")
    player.tap_move(game, game.legal_moves()[0])
    player.is_told("cannot be saved")
    if trouble == "full":
        player.page.evaluate("localStorage.removeItem('filler 0')")
        player.tap_move(game, game.legal_moves()[0])
        expect(player["#notices"]).to_be_empty()
        player.reload().sees(game)


def test_with_storage_full_a_new_board_does_not_overwrite_the_only_copy_of_a_game(visit):
    game = random_game("fit", 3, lambda game: game.moves == 12)
    player = visit(game=game)
    player.page.evaluate(FILL_STORAGE)
    player.keys("n", "9", "Enter")
    player.sees(Game("fit", 9))
    player.is_told("cannot be saved")
    player.reload().sees(game)


def test_the_browser_is_asked_once_to_keep_the_storage_when_there_is_a_move_to_keep(visit):
    game, player = Game("fit", 1), visit("?game=fit&board=1", script=COUNT_REQUESTS)
    for asked in (0, 1, 1):
        assert player.page.evaluate("asked") == asked
        player.tap_move(game, game.legal_moves()[0])


def test_a_game_that_cannot_load_says_why_in_a_players_words(visit):
    page = visit().page
    page.route("**/site.json", lambda route: route.abort(), times=1)
    page.reload()
    expect(page.locator("#loading")).to_contain_text("could not be loaded. Check your connection")
    page.add_init_script("WebAssembly.validate = () => false")
    page.reload()
    expect(page.locator("#loading")).to_contain_text("This browser cannot run the game. Update it")
