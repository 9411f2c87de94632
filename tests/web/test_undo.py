"""Undo, what it does to the best score, and the past games."""

import json

from playwright.sync_api import expect

from blockenv import Game
from tests.web.games import last_move, random_game, rewound, save_of, storage_key


def best_of(rules, best):
    return {storage_key("best", rules): json.dumps({"version": 1, "best": best})}


def bring(player, game, **changes):
    """Put a game in play, as another tab would."""
    ((key, text),) = save_of(game).items()
    since_version_1 = {
        "version": 2,
        "hinted_at": -1,
        "used_undo": False,
        "used_auto": False,
        "best_before": 0,
    }
    player.store({key: json.dumps(json.loads(text) | since_version_1 | changes)})
    player.page.evaluate("dispatchEvent(new Event('pageshow'))")


def open_past_games(player):
    player["#boards"].click()
    player.press("Past games")
    return player["#past-list button"]


def test_undo_goes_back_across_a_deal_and_a_reload_and_the_game_sets_no_best_score(visit):
    game = random_game("fit", 3)
    player = visit(game=rewound(game, -1), storage=best_of(game.rules, 7))
    expect(player["#best"]).to_have_text(str(rewound(game, -1).score))
    player.keys("u")
    player.press("Use Undo")
    player.sees(rewound(game, -2))
    for back, key in enumerate(["Control+z", "u", "u"], start=3):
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


def test_any_best_score_is_given_up_only_after_one_question(visit):
    game = random_game("fit", 3, lambda game: game.moves == 4)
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
    player.keys("u")
    player.sees(rewound(game, -2))


def test_a_double_tap_undoes_or_redoes_one_move_and_another_move_ends_redo(visit):
    game = random_game("fit", 3, lambda game: game.moves == 7)
    player = visit(game=game, storage=best_of(game.rules, 999), touch=True)
    expect(player["#redo"]).to_be_disabled()
    player.tap_twice(player.middle("#undo"))
    player.sees(rewound(game, -1))
    player.keys("u", "u", "u")
    player.tap_twice(player.middle("#redo"))
    player.sees(rewound(game, -3))
    player.keys("r", "Control+Shift+Z")
    player.sees(other := rewound(game, -1))
    player.tap_move(other, next(move for move in other.legal_moves() if move != last_move(game)))
    player.keys("r")
    player.sees(other)
    expect(player["#redo"]).to_be_disabled()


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
        bring(player, game)
    rows = open_past_games(player.reload())
    expect(rows).to_contain_text([f"{game.score} points Board {game.board_number}" for game in games[:0:-1]])
    expect(rows).to_have_count(20)
    expect(player["#past-note"]).to_contain_text("Block Fit")
    rows.last.click()
    player.press("Close")
    expect(rows.last).to_be_in_viewport()
    expect(player["#past-dialog .close"]).to_be_in_viewport(ratio=1)
    player.pause()
    rows.last.click()
    expect(player["#end-score"]).to_have_text(str(games[1].score))
    with player.page.expect_download() as download:
        player.press("Download record")
    assert json.loads(download.value.path().read_text()) == games[1].record()
    player.press("Replay board")
    expect(player["#discard-text"]).to_contain_text("Your game on board 3")
    player.keys("Escape")
    expect(rows.last).to_be_focused()
    player.sees(current)


def test_a_game_left_for_another_board_can_be_taken_up_again(visit):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit(game=game)
    player.keys("n", "9", "Enter")
    player.sees(Game("fit", 9))
    open_past_games(player).filter(has_text="Board 3 · unfinished").click()
    player.sees(game)
    assert player.saved("past", game.rules)["games"] == []


def test_every_finish_of_one_board_stays_though_each_used_undo_or_played_on_from_a_review(visit):
    player, games = visit(), [Game("fit", 20261225) for _ in range(3)]
    for choice, game in enumerate(games):
        while not game.over:
            game.play(game.legal_moves()[choice % len(game.legal_moves())])
        bring(player, game, used_undo=True)
    player.press("Review")
    player[".mistake button"].first.click()
    expect(player["body"]).to_have_attribute("data-screen", "play")
    kept = [past["save"]["actions"] for past in player.saved("past", game.rules)["games"]]
    assert kept == [list(game.actions) for game in reversed(games)]
    bring(player, random_game("fit", 20261225), used_undo=True)
    assert len(player.saved("past", game.rules)["games"]) == 4


def test_going_back_to_an_unfinished_board_resumes_it_by_daily_board_number_or_link(visit, url):
    daily, other = random_game("fit", 20261225, lambda game: game.moves == 9), Game("fit", 77)
    player = visit(game=daily)
    player.page.clock.set_fixed_time("2026-12-25T12:00:00Z")
    player.keys("n", "7", "7", "Enter")
    player.sees(other)
    player.tap_move(other, other.legal_moves()[0])
    player.keys("n")
    player.press("Daily board")
    player.sees(daily)
    player.keys("n", "7", "7", "Enter")
    player.sees(other)
    player.open(f"{url}?game=fit&board=20261225").press("Open it")
    player.sees(daily)


def test_short_unfinished_games_push_out_only_one_another(visit):
    player = visit()
    for number in range(1001, 1014):
        bring(player, game := rewound(random_game("fit", number), 9 if number == 1001 else 1))
        player.keys("n", "9", "Enter")
        expect(player["#board-number"]).to_have_text("9")
    kept = [past["save"]["board_number"] for past in player.saved("past", game.rules)["games"]]
    assert kept == [*range(1013, 1003, -1), 1001]
