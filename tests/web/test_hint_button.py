"""The Hint, Plan and Auto buttons, and the switch of goals."""

from playwright.sync_api import expect

from benchmarks.chromium import running
from blockenv import Game, load_rules
from blockenv.agents import hint
from blockenv.web import SiteServer, build_site
from tests.web.games import link_to, random_game
from tests.web.test_hint import untrained

HOLD_ANSWERS = """
  window.held = [];
  const listen = Worker.prototype.addEventListener;
  Worker.prototype.addEventListener = function (type, listener) {
    listen.call(this, type, (event) => {
      held.push(() => listener(event));
      document.body.dataset.held = held.length;
    });
  };"""
NOTE_GOALS = """
  window.goals = [];
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (question) {
    goals.push(question.goal);
    post.call(this, question);
  };"""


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
    # After every outline, so that no piece can cover a number.
    expect(player["#plan > .step:last-of-type ~ text"]).to_have_text(["1", "2", "3"])
    player.reload().press("Hint")
    player.marks()
    player.press("Play it")
    game.play(advice.move)
    player.sees(game)
    expect(player["#plan .step"]).to_have_count(0)
    assert player.saved("game", game.rules)["hints"] == 1


def test_a_plan_stays_open_while_it_is_followed(visit):
    game = Game("fit", 1)
    player = visit(game=game)
    player.press("Plan")
    for left in (3, 2, 1):
        advice = hint(game)
        expect(player["#plan .step"]).to_have_count(left)
        expect(player["#reason"]).to_contain_text(advice.reason.rstrip("."), ignore_case=True)
        assert player.marks() == [tuple(map(tuple, step["cells"])) for step in advice.to_dict()["plan"]]
        if left == 2:
            player.press("Play it")
            game.play(advice.move)
        else:
            player.tap_move(game, advice.move)
    player.sees(game)
    expect(player["#plan .step"]).to_have_count(0)
    player.press("Plan")
    planned = player.marks()
    player.tap_move(
        game, next(move for move in game.legal_moves() if game.position.cells(move) not in planned)
    )
    expect(player["#plan .step"]).to_have_count(0)


def test_the_goal_is_remembered_and_a_hint_on_show_follows_it(visit):
    player = visit("?game=fit&board=1", script=NOTE_GOALS)
    player.press("Hint")
    player.marks()
    player.press("Points")
    assert player.page.evaluate("goals") == ["safe", "points"]
    expect(player.reload()["#points"]).to_have_attribute("aria-pressed", "true")
    player.keys("h", "g")
    assert player.page.evaluate("goals") == ["points", "safe"]


def test_a_link_carries_the_goal(visit, url):
    player = visit("?game=fit&board=1&goal=points", permissions=["clipboard-read", "clipboard-write"])
    expect(player["#points"]).to_have_attribute("aria-pressed", "true")
    player.keys("n")
    player.press("Copy link")
    expect(player["#boards-status"]).to_have_text("Link copied.")
    assert player.page.evaluate("navigator.clipboard.readText()") == f"{url}?game=fit&board=1&goal=points"
    player.open(f"{url}{link_to(Game('fit', 1).position)}&goal=safe")
    expect(player["#safe"]).to_have_attribute("aria-pressed", "true")
    player.press("Points")
    assert player.page.url.endswith("&goal=points")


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
    assert player.saved("game", game.rules)["hints"] == 0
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
        while game.moves < len(player.saved("game", game.rules)["actions"]):
            game.play(hint(game).move)
        player.page.wait_for_timeout(1000)
        player.sees(game)
    assert player.saved("game", game.rules)["hints"] >= game.moves >= 2
    assert player.saved("game", game.rules)["used_auto"]
    expect(player["#best"]).to_have_text("0")


def test_a_hint_that_cannot_load_says_so_and_works_when_tried_again(visit):
    player = visit("?game=fit&board=1")
    player.page.context.route("**/*.zlib.bin", lambda route: route.fulfill(status=404), times=1)
    player.press("Hint")
    player.is_told("The hint could not be loaded. Check your connection")
    player.press("Hint")
    assert player.marks() == [tuple(hint(Game("fit", 1)).cells)]
    expect(player["#notices"]).to_be_empty()


def test_a_download_that_hangs_is_given_up_and_can_be_tried_again(visit):
    player, hung = visit("?game=fit&board=1"), []
    player.page.clock.install()
    player.page.context.route("**/*.zlib.bin", lambda route: hung.append(route), times=1)
    with player.page.context.expect_event("request", lambda request: request.url.endswith(".zlib.bin")):
        player.press("Auto")
    player.page.clock.fast_forward(21_000)
    player.is_told("taking too long")
    expect(player["#auto"]).to_have_text("Auto")
    player.press("Hint")
    assert player.marks() == [tuple(hint(Game("fit", 1)).cells)]
    hung[0].abort()


def test_a_checkpoint_without_the_points_goal_says_so_and_still_gives_safe_hints(visit, tmp_path):
    untrained(load_rules("fit"), searching=False).save(tmp_path / "agent.safetensors")
    with running(SiteServer(build_site(agents=[tmp_path / "agent.safetensors"]), 0)) as server:
        player = visit(at=server.url)
        player.keys("g", "h")
        player.is_told("cannot play for points")
        player.press("Safe")
        expect(player["#notices"]).to_be_empty()
        player.press("Hint")
        assert player.marks()
