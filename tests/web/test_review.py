"""Review, on the end screen, against Python's."""

from playwright.sync_api import expect

from benchmarks.chromium import running
from blockenv import load_rules
from blockenv.agents import can_place_whole, hint
from blockenv.evaluation import review
from blockenv.web import SiteServer, build_site
from tests.web.games import classic_game, random_game, rewound
from tests.web.test_hint import untrained

MISTAKES = """() => [...document.querySelectorAll(".mistake")].map((mistake) => [
  mistake.querySelector("h3").textContent,
  ...[...mistake.querySelectorAll("figure")].map((figure) =>
    [...figure.querySelectorAll("rect")].map((cell) => [cell.y.baseVal.value, cell.x.baseVal.value])),
])"""
# The worker's answers stop after the tenth, until `release()`.
HOLD_LATER_ANSWERS = """
  const listen = Worker.prototype.addEventListener;
  let answers = 0;
  Worker.prototype.addEventListener = function (type, listener) {
    listen.call(this, type, (event) => {
      window.release = () => listener(event);
      if (++answers === 10) document.body.dataset.held = "yes";
      else release();
    });
  };"""


def game_whose_last_tray(placeable):
    games = (random_game("fit", number) for number in range(1001, 9000))
    return next(game for game in games if can_place_whole(last_deal(game).position) == placeable)


def last_deal(game):
    return rewound(game, game.moves // 3 * 3)


def as_drawn(mistakes):
    return [
        [
            f"Move {each.number}",
            *([list(cell) for cell in each.position.cells(move)] for move in (each.played, each.better.move)),
        ]
        for each in mistakes
    ]


def test_review_shows_pythons_three_worst_moves_and_plays_on_from_the_last_tray(visit):
    game = game_whose_last_tray(placeable=True)
    player = visit(game=game, size=(320, 568))
    player.press("Review")
    expect(player["#verdict"]).to_contain_text("could have been placed whole")
    expect(player[".mistake"]).to_have_count(3)
    assert player.page.evaluate(MISTAKES) == as_drawn(review(game, top=3).mistakes)
    expect(player[".mistake figcaption"].first).to_have_text("Yours lost the tray")
    assert player["#risks polyline"].evaluate("(line) => line.points.length") == game.moves
    assert player.findings() == []

    player.press("Play on from this tray")
    again = last_deal(game)
    player.sees(again)
    assert len(player.marks()) == 3
    for _ in range(3):
        player.tap_move(again, hint(again).move)
    player.sees(again)
    assert player.saved("game", game.rules)["used_undo"]
    assert player.saved("past", game.rules)["games"][0]["save"]["actions"] == list(game.actions)


def test_review_follows_a_links_goal_and_plays_on_from_a_mistake_with_the_better_move_marked(visit):
    game = game_whose_last_tray(placeable=False)
    player = visit("?game=fit&goal=points", game=game)
    player.press("Review")
    expect(player["#verdict"]).to_contain_text("could not have been placed whole")
    player.keys("Escape")
    player.press("Review")
    expect(player["#review"]).to_contain_text("cost the most points")
    expect(player[".mistake"]).to_have_count(3)
    mistakes = review(game, top=3, goal="points").mistakes
    assert player.page.evaluate(MISTAKES) == as_drawn(mistakes) != as_drawn(review(game, top=3).mistakes)
    player.press(f"Play on from move {mistakes[0].number}")
    player.sees(rewound(game, mistakes[0].number - 1))
    assert player.marks() == [mistakes[0].better.cells]


def test_a_long_review_shows_its_progress_and_can_be_stopped(visit):
    player = visit(game=classic_game(), script=HOLD_LATER_ANSWERS)
    player.press("Review")
    expect(player["body"]).to_have_attribute("data-held", "yes")
    done = int(player["#review progress"].get_attribute("value"))
    assert 0 < done < 10
    player.press("Stop")
    player.page.evaluate("release()")
    expect(player["#review"]).to_contain_text(f"Stopped after the last {done + 1} moves")
    expect(player["#risks"]).to_be_visible()


def test_without_a_risk_network_review_ranks_moves_with_no_numbers_and_no_chart(visit, tmp_path):
    checkpoint, game = untrained(load_rules("fit"), searching=False), game_whose_last_tray(placeable=True)
    checkpoint.save(tmp_path / "agent.safetensors")
    with running(SiteServer(build_site(agents=[tmp_path / "agent.safetensors"]), 0)) as server:
        player = visit(game=game, at=server.url)
        player.press("Review")
        expect(player[".mistake"]).to_have_count(3)
    expect(player[".mistake figcaption"].first).to_have_text("Yours lost the tray")
    expect(player["#risks"]).to_have_count(0)
    expect(player["#review"]).not_to_contain_text("%")
