"""The exported site on somebody else's host: its first load, play with no network, and new releases."""

import os
import time

import pytest
from playwright.sync_api import expect

from benchmarks.browser import first_load
from benchmarks.chromium import running
from blockenv import Game, Position
from blockenv.agents import hint
from blockenv.cli.app import main
from blockenv.web import SiteServer, build_site, export_site
from tests.web.hosting import static_host

EMPTY_CACHE = """async () => {
  const [name] = await caches.keys();
  const { length } = await (await caches.open(name)).keys();
  await caches.delete(name);
  return length;
}"""
AWAIT_CACHED_FILES = """async (wanted) => {
  for (const end = Date.now() + 30_000; Date.now() < end; await new Promise((on) => setTimeout(on, 50))) {
    const [name] = await caches.keys();
    if (name && (await (await caches.open(name)).keys()).length === wanted) return;
  }
}"""


@pytest.mark.parametrize("name", ["fit", "puzzle"])
def test_following_the_hint_on_board_1_passes_par_with_the_host_gone(visit, tmp_path, name):
    assert main(["export-web", str(tmp_path / "deep" / "sub path")]) == 0
    with static_host(tmp_path) as host:
        player = visit(at=f"{host}deep/sub%20path/", service_workers="allow")
        player.wait_until_cached()
    player.page.context.set_offline(True)
    player.open(f"{host}deep/sub%20path/?game={name}&board=1")
    game, button = Game(name, 1), player.middle("#hint")
    while game.score < game.rules.par:
        advice = hint(game)
        player.tap(*button)
        assert player.marks() == [tuple(advice.cells)]
        player.tap_move(game, advice.move)
    player.sees(game)
    expect(player["#par-text"]).to_contain_text("✓")


def test_the_first_load_is_under_600_kb_with_weights_and_stays_on_its_origin(browser, site):
    load = first_load(browser, site)
    assert 100_000 < load.sent < load.stored < 600_000
    assert load.foreign == []


def test_a_new_release_replaces_the_cached_one_and_keeps_the_game(visit, site, tmp_path):
    game = Game("fit", 1)
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours" / "package.json").write_text('{"name": "my-own-project"}')
    export_site(site, tmp_path / "ours")
    export_site(site, tmp_path / "theirs")
    # This host compares dates to the second, so the first release must not look as new as the second.
    for path in tmp_path.rglob("*"):
        os.utime(path, (time.time() - 3600,) * 2)
    with static_host(tmp_path) as host:
        player = visit(at=f"{host}theirs/", service_workers="allow")
        player.wait_until_cached()
        player.open(f"{host}ours/?game=fit&board=1").wait_until_cached()
        player.tap_move(game, game.legal_moves()[0])
        export_site(build_site(["fit", "blast"]), tmp_path / "ours")
        player.page.reload()
        expect(player["#games button"]).to_have_text(["Block Fit", Game("blast", 1).rules.title])
        player.sees(game)
        assert len(player.page.evaluate("caches.keys()")) == 2
    player.reload().sees(game)
    expect(player.open(f"{host}theirs/")["#games"]).to_contain_text("Block Puzzle")


def test_playing_other_games_at_the_same_address_opens_them_with_no_complaint(visit, site):
    with running(SiteServer(site, 0)) as server:
        player = visit(at=server.url, service_workers="allow")
        player.wait_until_cached()
        for game, query in (("boxes", ""), ("puzzle", "?game=puzzle&board=7")):
            server.files = build_site([game])
            player.page.goto(server.url + query)
            expect(player["h1"]).to_have_text(Game(game, 7).rules.title)
            expect(player["#notices"]).to_be_empty()
        player.sees(Game("puzzle", 7))


@pytest.mark.parametrize("answer", ["not found", "a fallback page"])
def test_a_release_with_a_missing_file_leaves_the_old_one_playing(visit, site, answer):
    release = build_site(["puzzle"])
    del release["page/aim.js"]
    with running(SiteServer(site, 0)) as server:
        player = visit("?game=fit&board=1", at=server.url, service_workers="allow")
        player.wait_until_cached()
        server.files = release if answer == "not found" else release | {"page/aim.js": site["index.html"]}
        state = player.page.evaluate("""async () => {
          const { installing } = await (await navigator.serviceWorker.ready).update();
          await new Promise((changed) => installing.addEventListener("statechange", changed));
          return installing.state;
        }""")
        assert state == "redundant"
        player.reload().sees(Game("fit", 1))


def test_an_emptied_cache_is_refilled_by_the_next_visit(visit, site):
    with running(SiteServer(site, 0)) as server:
        player = visit("?game=fit&board=1", at=server.url, service_workers="allow")
        player.wait_until_cached()
        held = player.page.evaluate(EMPTY_CACHE)
        player.reload().page.evaluate(AWAIT_CACHED_FILES, held)
        server.files = {}
        player.reload().press("Hint")
        assert player.marks() == [tuple(hint(Game("fit", 1)).cells)]


def test_the_example_page_works_in_an_export_of_any_game(visit, tmp_path):
    export_site(build_site(["tenten"]), tmp_path)
    with static_host(tmp_path) as host:
        page = visit(at=host).page
        page.goto(host + "example.html")
        slot, row, col = hint(Position.parse(page.locator("#position").input_value())).move
        page.get_by_role("button").click()
        expect(page.get_by_role("status")).to_contain_text(f"Slot {slot} at row {row}, column {col}")
