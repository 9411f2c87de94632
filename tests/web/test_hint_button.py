"""The Hint, Plan and Auto buttons, and positions set up by hand."""

import json

from playwright.sync_api import expect

from blockenv import Game, Position
from blockenv.agents import hint
from tests.web.games import random_game, storage_key

HOLD_ANSWERS = """
  window.held = [];
  const listen = Worker.prototype.addEventListener;
  Worker.prototype.addEventListener = function (type, listener) {
    listen.call(this, type, (event) => {
      held.push(() => listener(event));
      document.body.dataset.held = held.length;
    });
  };"""


def saved(player, game):
    return json.loads(player.storage[storage_key("game", game.rules)])


def test_hint_marks_pythons_move_with_its_reason_and_counts_once(visit):
    game = random_game("fit", 3, lambda game: game.moves == 6)
    advice, player = hint(game), visit(game=game, touch=True)
    player.tap(*player.middle("#hint"))
    assert player.marks() == [tuple(advice.cells)]
    expect(player["#tray button"].nth(advice.move.slot)).to_have_attribute("data-step", "Hint")
    expect(player["#reason"]).to_contain_text(advice.reason.rstrip("."), ignore_case=True)
    assert len(player.page.workers) == 1
    player.press("Hint")
    player.press("Plan")
    assert player.marks() == [tuple(map(tuple, step["cells"])) for step in advice.to_dict()["plan"]]
    expect(player["#plan text"]).to_have_text(["3", "2", "1"])
    player.press("Play it")
    game.play(advice.move)
    player.sees(game)
    expect(player["#plan .step"]).to_have_count(0)
    assert saved(player, game)["hints"] == 1


def test_a_hint_is_spoken_and_followed_by_keyboard(visit):
    game = Game("puzzle", 9)
    advice, player = hint(game), visit(game=game)
    player.keys("h")
    expect(player["#spoken"]).to_contain_text(f"Hint: piece {advice.move.slot + 1} on row")
    player.keys(str(advice.move.slot + 1), "Enter")
    game.play(advice.move)
    player.sees(game)


def test_an_answer_for_a_position_that_has_changed_is_dropped(visit):
    game = Game("fit", 1)
    player = visit(game=game, script=HOLD_ANSWERS)
    player.press("Hint")
    expect(player["body"]).to_have_attribute("data-held", "1")
    expect(player["#reason"]).to_have_text("Thinking…")
    player.tap_move(game, game.legal_moves()[-1])
    player.page.evaluate("held[0]()")
    assert player["#plan .step"].count() == 0
    assert saved(player, game)["hints"] == 0
    player.press("Hint")
    expect(player["body"]).to_have_attribute("data-held", "2")
    player.page.evaluate("held[1]()")
    assert player.marks() == [tuple(hint(game).cells)]


def test_auto_plays_the_hint_until_it_is_stopped(visit):
    game = Game("fit", 1)
    player = visit(game=game)
    for stop in (lambda: player.press("Stop"), lambda: player.tap(*player.slot(game.legal_moves()[0].slot))):
        player.press("Auto")
        expect(player["#score"]).not_to_have_text(str(game.score))
        stop()
        if player["#auto.running"].count():  # The tap found a slot that had just been played.
            player.keys("Escape")
        while game.moves < len(saved(player, game)["actions"]):
            game.play(hint(game).move)
        player.page.wait_for_timeout(1000)
        player.sees(game)
    assert saved(player, game)["hints"] >= game.moves >= 2


def test_a_hint_that_cannot_load_says_so_and_works_when_tried_again(visit):
    player = visit("?game=fit&board=1")
    player.page.context.route("**/*.safetensors", lambda route: route.fulfill(status=404), times=1)
    player.press("Hint")
    player.is_told("The hint is not available")
    player.press("Hint")
    assert player.marks() == [tuple(hint(Game("fit", 1)).cells)]


def test_a_position_is_painted_advised_and_shared_while_the_saved_game_is_left_alone(visit):
    game = random_game("fit", 3, lambda game: game.moves == 4)
    player = visit(game=game, touch=True, permissions=["clipboard-read", "clipboard-write"])
    before = player.storage
    player.press("Set up")
    player.hold(player.cell(7, 0), player.cell(7, 5))
    player.let_go()
    for cell in ((6, 0), (0, 0), (0, 0)):
        player.tap(*player.cell(*cell))
    player.tap(*player.slot(0))
    player.press("bar of 2 across")
    expect(player["#tray .piece"]).to_have_count(1)
    player.tap(*player.slot(2))
    for cell in ((1, 1), (2, 2), (2, 3)):
        player.tap(*player.cell(*cell, grid="#pad"))
    player.press("Use drawing")
    expect(player["#tray .piece"]).to_have_count(2)
    player["#streak"].select_option("2")
    position = Position("fit", ["........"] * 6 + ["#.......", "######.."], ["##", None, "#../.##"], 2)
    player.press("Hint")
    assert player.marks() == [tuple(hint(position).cells)]
    expect(player["#reason"]).to_contain_text("Approximate")

    player.press("Copy link")
    player.is_told("Link copied")
    friend = visit("?" + player.page.evaluate("navigator.clipboard.readText()").partition("?")[2])
    assert (
        friend.state.items()
        >= {"board": position.to_dict()["board"], "tray": ["##", None, "#../.##"]}.items()
    )
    expect(friend["#streak"]).to_have_value("2")

    player.press("Play it")
    assert player.state["board"] == position.after(hint(position).move)[0].to_dict()["board"]
    assert player.storage == before
    player.press("Back to game")
    expect(player["body"]).to_have_attribute("data-screen", "play")
    player.sees(game)


def test_a_position_is_set_up_by_keyboard_and_one_with_no_move_is_explained(visit):
    checkered = "-".join(["01010101", "10101010"] * 4)
    player = visit(f"?game=fit&cells={checkered}&tray=11_0_0")
    player.keys("h")
    player.is_told("None of these pieces fits")
    player["#board [tabindex='0']"].focus()
    player.keys("ArrowRight", "Space", "2", "Tab", "Enter")
    expect(player["#tray .piece"]).to_have_count(2)
    assert player.state["board"][3] == "#.#...#."
    assert player.state["tray"] == ["##", "#", None]
    player.keys("h")
    assert player.marks()
