"""Rules with no checkpoint of their own, on the exported page and in a maker's."""

import contextlib
import json
import subprocess

import pytest
from playwright.sync_api import expect

from blockenv import Game, Position
from blockenv.agents import hint
from tests.command_line import run
from tests.test_docs import BLOCK, PAGES
from tests.web.games import random_game, save_of
from tests.web.hosting import SMALL_PHONE, static_host

GUIDE = PAGES["docs/your-game.md"].read_text()
ROWS = ["........"] * 5 + ["#.......", "##....##", "###..###"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The files that the manual shows, after its first export."""
    folder = tmp_path_factory.mktemp("maker")
    for block in BLOCK.finditer(GUIDE):
        if block["file"]:
            (folder / block["file"]).write_text(block["body"])
    export = next(line for line in GUIDE.splitlines() if line.startswith("blockenv export-web"))
    with contextlib.chdir(folder):
        done = run(export.removeprefix("blockenv"))
    assert done.status == 0 and done.err.count("untrained for mine") == 1, done.err
    return folder


@pytest.fixture(scope="module")
def host(folder):
    with static_host(folder) as address:
        yield address


def test_the_manuals_page_fits_a_phone_and_marks_pythons_move(browser, folder, host):
    advice = hint(Position(folder / "mine.toml", ROWS, ["##/#.", None, "##"]))
    with browser.new_page(**SMALL_PHONE) as page:
        page.goto(host)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.locator("td").first.bounding_box()["width"] > 30
        page.get_by_role("button").click()
        expect(page.locator("output")).to_have_text(f"Play piece {advice.move.slot + 1}: {advice.reason}")
        marked = page.locator(".hinted").evaluate_all(
            "(all) => all.map((c) => [c.parentNode.rowIndex, c.cellIndex])"
        )
    assert marked == advice.to_dict()["cells"]


@pytest.mark.parametrize("goal", ["safe", "points"])
def test_the_package_gives_pythons_untrained_advice(folder, goal):
    position = Game(folder / "mine.toml", 5).position
    script = f"""import {{ hint }} from "blockenv-hint";
        const advice = await hint({json.dumps(position.to_dict())}, undefined, {{ goal: "{goal}" }});
        console.log(JSON.stringify(advice));"""
    answer = subprocess.check_output(["node", "--input-type=module", "--eval", script], cwd=folder / "site")
    assert json.loads(answer) == hint(position, goal=goal).to_dict() | {"untrained": True, "risk": None}


def test_the_game_says_once_that_its_hint_is_untrained_and_reviews_with_no_risks(visit, folder, host):
    game = Game(folder / "mine.toml", 5)
    player = visit("?board=5", at=f"{host}site/", size=(320, 568))
    for times in (1, 0):
        player.press("Hint")
        assert player.marks() == [hint(game).cells]
        assert player["#reason"].inner_text().count("untrained") == times
        player.tap_move(game, hint(game).move)
    player.reload().sees(game)
    expect(player["#par"]).to_be_hidden()
    player.keys("?")
    expect(player["#help-rules"]).to_contain_text("blockenv train")

    games = (random_game(game.rules, number) for number in range(1001, 9000))
    player.store(save_of(game := next(each for each in games if each.moves > 24)))
    player.reload().press("Review")
    expect(player[".mistake"]).to_have_count(3)
    expect(player["#review"]).to_contain_text("rates furthest below its own")
    assert min(int(title.split()[1]) for title in player[".mistake h3"].all_inner_texts()) > game.moves - 12
    expect(player["#risks"]).to_have_count(0)
    expect(player["#review"]).not_to_contain_text("%")
