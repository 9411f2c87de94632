"""Scores, sounds and the end screen."""

import json

import pytest
from playwright.sync_api import expect

from blockenv import Game, Move
from blockenv.cli.app import main
from tests.web.games import classic_game, clearing_moves, game_where, last_move, random_game, rewound, save_of

COUNT_NOTES = """
  window.notes = 0;
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (when) { notes++; start.call(this, when); };"""
# As on iOS: sound starts only if it is asked for during a tap.
HOLD_BACK_SOUND = """
  Object.defineProperty(AudioContext.prototype, "state", {
    get: () => document.body.dataset.sound ?? "suspended",
  });
  AudioContext.prototype.resume = async () => {
    if (window.event?.type === "click") document.body.dataset.sound = "running";
  };"""
NEVER_SETTLE = """
  const later = setTimeout;
  window.setTimeout = (run, delay) => (delay === 1000 ? (window.settle = run) && 0 : later(run, delay));"""


def notes_of(player, game, move):
    before = player.page.evaluate("notes")
    player.tap_move(game, move)
    return player.page.evaluate("notes") - before


def plain_moves(game):
    return [move for move in game.legal_moves() if move not in clearing_moves(game)]


def can_clear_and_then_not(game):
    after = (game.position.after(move)[0] for move in clearing_moves(game)[:1])
    return any(not position.after(move)[1].lines for position in after for move in position.legal_moves())


def test_the_line_under_the_title_says_what_the_next_clear_is_worth(visit):
    game = game_where(lambda game: game.streak == 1 and can_clear_and_then_not(game))
    player = visit(game=game)
    expect(player["#worth"]).to_have_text("Next clear: +20 (×2)")
    player.tap_move(game, clearing_moves(game)[0])
    expect(player[".cheer"]).to_have_text("Streak ×2")
    expect(player["#worth"]).to_have_text("Next clear: +30 (×3)")
    player.tap_move(game, plain_moves(game)[0])
    expect(player["#worth"]).to_have_text("Next clear: +10")
    expect(player["#best"]).to_have_text(str(game.score))
    expect(player["#par-bar"]).to_have_attribute("aria-valuenow", str(game.score))


def test_an_all_clear_is_cheered(visit):
    games = (Game("fit", number) for number in range(1001, 9000))
    game = next(game for game in games if game.tray[0].picture == game.tray[1].picture == "####")
    game.play(Move(0, 0, 0))
    player = visit(game=game, script=COUNT_NOTES)
    notes = notes_of(player, game, Move(1, 0, 4))
    expect(player[".cheer"]).to_have_text("All clear!")
    assert notes > 7


def test_a_clear_sounds_richer_than_a_plain_move_and_mute_outlasts_a_reload(visit):
    game = game_where(can_clear_and_then_not)
    player = visit(game=game, script=COUNT_NOTES)
    clear = notes_of(player, game, clearing_moves(game)[0])
    plain = notes_of(player, game, plain_moves(game)[0])
    assert clear > plain > 0
    player.press("Mute sound")
    player.reload()
    expect(player["#mute"]).to_have_attribute("aria-pressed", "true")
    assert notes_of(player, game, game.legal_moves()[0]) == 0


@pytest.mark.parametrize("reached", [False, True])
def test_the_end_screen_gives_the_score_against_par_and_the_hints_used(visit, reached):
    game = classic_game() if reached else random_game("puzzle", 7)
    last = rewound(game, -1)
    player = visit("?game=puzzle", storage=save_of(last, hints=4))
    player.tap_move(last, last_move(game))
    expect(player["#end-score"]).to_have_text(f"{game.score:,}")
    against = f"{game.score - 600:,} above" if reached else f"{600 - game.score} short of"
    expect(player["#end-par"]).to_have_text(f"{against} par (600)")
    expect(player["#end-hints"]).to_have_text("4")
    expect(player["#end-aids"]).to_be_empty()
    expect(player["#par-text"]).to_have_text("Par 600 ✓" if reached else "Par 600")


def test_the_end_screen_copies_the_link_downloads_the_record_and_replays(visit, url, tmp_path, capsys):
    game = random_game("fit", 482137)
    player = visit(game=game, permissions=["clipboard-read", "clipboard-write"])
    player.press("Copy link")
    expect(player["#end-status"]).to_have_text("Link copied.")
    assert player.page.evaluate("navigator.clipboard.readText()") == f"{url}?game=fit&board=482137"
    with player.page.expect_download() as download:
        player.press("Download record")
    record = tmp_path / download.value.suggested_filename
    download.value.save_as(record)
    assert json.loads(record.read_text()) == game.record()
    assert main(["review", str(record)]) == 0
    assert "482137" in capsys.readouterr().out.replace(",", "")
    player.press("Close")
    player.press("Result")
    player.press("Replay board")
    player.sees(Game("fit", 482137))
    expect(player["#best"]).to_have_text(str(game.score))


def test_without_a_clipboard_the_link_is_shown(visit, url):
    player = visit(game=random_game("fit", 5), script="delete Navigator.prototype.clipboard")
    player.press("Copy link")
    expect(player["#end-status"]).to_contain_text(f"{url}?game=fit&board=5")


def test_any_tap_starts_the_sound_that_a_drag_could_not(visit):
    player = visit("?game=fit&board=1", touch=True, script=HOLD_BACK_SOUND)
    player.hold(player.slot(0), player.cell(4, 4))
    player.let_go()
    assert player["body"].get_attribute("data-sound") is None
    player.tap(*player.middle("#title"))
    expect(player["body"]).to_have_attribute("data-sound", "running")


def test_a_late_tap_or_key_does_not_wipe_the_result(visit):
    game = random_game("fit", 5)
    player = visit(game=game, touch=True, script=NEVER_SETTLE)
    expect(player["#end-dialog"]).to_be_visible()
    player.keys("Enter", "Space")
    for button in ("new", "again"):
        player.tap(*player.middle(f"#end-dialog [value={button}]"))
    expect(player["#end-dialog"]).to_be_visible()
    player.sees(game)
    player.page.evaluate("settle()")
    player.tap(*player.middle("#end-dialog [value=again]"))
    player.sees(Game("fit", 5))
