"""Undo, what it does to the best score, and the past games."""

import json

from playwright.sync_api import expect

from blockenv import Game
from tests.web.games import classic_game, last_move, random_game, rewound, save_of, storage_key


def best_of(rules, best):
    return {storage_key("best", rules): json.dumps({"version": 1, "best": best})}


def open_past_games(player):
    player["#boards"].click()
    player.press("Past games")
    return player["#past-list button"]


def test_undo_goes_back_across_a_deal_and_a_reload_and_the_game_sets_no_best_score(visit):
    game = random_game("fit", 3)
    player = visit(game=rewound(game, -1), storage=best_of(game.rules, 7))
    expect(player["#best"]).to_have_text(str(rewound(game, -1).score))
    for back, key in enumerate(["u", "Control+z", "u", "u"], start=2):
        player.keys(key)
        player.sees(rewound(game, -back))
    player.reload()
    for back in range(5, 0, -1):
        player.tap_move(rewound(game, -back), last_move(rewound(game, game.moves - back + 1)))
    expect(player["#end-aids"]).to_have_text("Used Undo, so it sets no best score.")
    expect(player["#end-best"]).to_have_text("7")
    player.press("Replay board")
    expect(player["#undo"]).to_be_disabled()
    player.keys("u")
    player.sees(Game("fit", 3))


def test_a_best_score_above_par_is_given_up_only_after_a_question(visit):
    game = rewound(classic_game(), -2)
    player = visit(game=game)
    for aid in ("Auto", "Undo"):
        player.press(aid)
        expect(player["#discard-text"]).to_contain_text(f"A game that uses {aid} sets no best score")
        player.keys("Enter")
    player.sees(game)
    expect(player["#best"]).to_have_text(f"{game.score:,}")
    player.keys("u")
    player.press("Use Undo")
    player.sees(rewound(game, -1))
    expect(player["#best"]).to_have_text("0")


def test_undo_after_the_end_leaves_the_finished_game_and_its_best_score(visit):
    game = random_game("fit", 3)
    player = visit(game=game)
    player.press("Close")
    player.keys("u")
    player.sees(rewound(game, -1))
    expect(player["#best"]).to_have_text(str(game.score))
    expect(open_past_games(player)).to_contain_text([f"{game.score} points"])


def test_the_last_20_finished_games_can_be_reopened_and_downloaded_during_another(visit):
    games = [random_game("fit", number) for number in range(1001, 1022)]
    current = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit()
    for game in [*games, current]:
        player.store(save_of(game))
        player.page.evaluate("dispatchEvent(new Event('pageshow'))")
    rows = open_past_games(player.reload())
    expect(rows).to_contain_text([f"{game.score} points Board {game.board_number}" for game in games[:0:-1]])
    expect(rows).to_have_count(20)
    rows.last.click()
    expect(player["#end-score"]).to_have_text(str(games[1].score))
    with player.page.expect_download() as download:
        player.press("Download record")
    assert json.loads(download.value.path().read_text()) == games[1].record()
    player.press("Replay board")
    expect(player["#discard-text"]).to_contain_text("ends your game on board 3")
    player.keys("Escape")
    player.sees(current)


def test_a_game_left_for_another_board_can_be_taken_up_again(visit):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit(game=game)
    player.keys("n", "9", "Enter")
    player.sees(Game("fit", 9))
    open_past_games(player).filter(has_text="Board 3 · unfinished").click()
    player.sees(game)
    assert player.saved("past", game.rules)["games"] == []
