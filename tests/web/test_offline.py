"""The exported site on somebody else's host: its first load, play with no network, and new releases."""

import base64
import hashlib
import json
import os
import threading
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browser import first_load
from benchmarks.chromium import running
from blockenv import Game, Position
from blockenv.agents import hint
from blockenv.cli.app import main
from blockenv.web import SiteServer, build_site, export_site
from tests.web.hosting import SMALL_PHONE, static_host

OLD_SCRIPTS = Path(__file__).parents[1] / "samples" / "offline-1"
OTHER_SITE = b"<!doctype html><h1>Recipes</h1>"
AWAIT_CACHED = """async (path) => {
  for (const end = Date.now() + 30_000; !(await caches.match(path)); ) {
    if (Date.now() > end) throw new Error(`${path} was not cached`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}"""
ASK_WORKER = """async ([weights, position]) => {
  const worker = new Worker("hint/worker.js", { type: "module" });
  worker.postMessage({ weights: new URL(weights, location).href, position });
  return (await new Promise((onmessage) => Object.assign(worker, { onmessage }))).data;
}"""


@pytest.fixture
def host(site):
    """A server whose `files` a test replaces, as an owner replaces those on a host."""
    with running(SiteServer(site, 0)) as server:
        yield server


@pytest.fixture
def visitor(visit, host):
    """Somebody who came by a link to board 1, and has the site cached."""
    player = visit("?game=fit&board=1", at=host.url, service_workers="allow")
    player.wait_until_cached()
    return player


def unplug(host):
    """Make the host drop every connection, so that neither a page nor a service worker can reach it."""

    class Unreachable:
        def get(self, path):
            raise ConnectionError

    host.files = Unreachable()


def marked(site, mark):
    """The site, edited by its owner so that its script puts a mark on the page."""
    return site | {"page/main.js": site["page/main.js"] + f";document.body.dataset.mark='{mark}'".encode()}


def sees_mark(player, mark):
    expect(player["body"]).to_have_attribute("data-mark", mark)


def with_old_service_worker(site):
    """The site with the cache-first worker of earlier releases, which checked each file against a hash."""
    site = site | {
        "page/offline.js": (OLD_SCRIPTS / "offline.js").read_bytes() + b"export function keepFile() {}"
    }
    hashes = {
        path: "sha256-" + base64.b64encode(hashlib.sha256(content).digest()).decode()
        for path, content in site.items()
        if path != "service-worker.js"
    }
    release = json.dumps({"hash": "0123456789abcdef", "files": hashes}).encode()
    script = (OLD_SCRIPTS / "service-worker.js").read_bytes().replace(b'{ hash: "", files: {} }', release)
    return site | {"service-worker.js": script}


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


@pytest.mark.parametrize("first_use", ["a hint", "keepFile"])
def test_a_set_up_games_weights_work_offline_after_their_first_use(site, host, visitor, first_use):
    game = json.loads(site["site.json"])["setup_games"][0]
    weights, position, page = game["weights"], Game(game["id"], 1).position, visitor.page
    assert not page.evaluate("async (path) => Boolean(await caches.match(path))", weights)
    if first_use == "a hint":
        page.evaluate(ASK_WORKER, [weights, position.to_dict()])
    else:
        page.evaluate("async (url) => (await import('./page/offline.js')).keepFile(url)", host.url + weights)
    page.evaluate(AWAIT_CACHED, weights)
    host.files = marked(site, "next release")
    page.reload()
    sees_mark(visitor, "next release")
    unplug(host)
    visitor.reload()
    assert page.evaluate(ASK_WORKER, [weights, position.to_dict()])["advice"] == hint(position).to_dict()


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


def test_playing_other_games_at_the_same_address_opens_them_with_no_complaint(host, visitor):
    host.files = build_site(["boxes"])
    visitor.page.goto(host.url)
    expect(visitor["h1"]).to_have_text(Game("boxes", 7).rules.title)
    expect(visitor["#notices"]).to_be_empty()


def test_an_edited_site_reaches_returning_and_new_visitors_and_works_offline(visit, site, host, visitor):
    """The owner adds a script, deletes a file, and has CRLF line ends. The service worker is unchanged."""
    tag = b'<script type="module" src="mine.js?v=2"></script></head>'
    host.files = {path: content for path, content in site.items() if path != "icon.svg"} | {
        "index.html": site["index.html"].replace(b"</head>", tag).replace(b"\n", b"\r\n"),
        "page/main.js": site["page/main.js"].replace(b"\n", b"\r\n"),
        "mine.js": b"document.body.dataset.mark = 'edited'",
    }
    visitor.page.reload()
    sees_mark(visitor, "edited")
    newcomer = visit("?game=fit&board=1", at=host.url, service_workers="allow")
    for player in (visitor, newcomer):
        player.wait().page.evaluate(AWAIT_CACHED, "mine.js")
    unplug(host)
    for player in (visitor, newcomer):
        sees_mark(player.reload(), "edited")
        player.sees(Game("fit", 1))


@pytest.mark.parametrize("catalog", [{}, {"site.json": b'{"name": "Recipes"}'}], ids=["none", "its own"])
def test_another_site_at_the_address_takes_the_games_place(host, visitor, catalog):
    host.files = {"index.html": OTHER_SITE} | catalog
    visitor.page.reload()
    expect(visitor["h1"]).to_have_text("Recipes")
    assert visitor.page.evaluate("caches.keys()") == []
    visitor.page.reload()
    assert visitor.page.evaluate("navigator.serviceWorker.controller") is None


def test_the_owners_other_pages_are_not_served_from_the_games_cache(site, host, visitor):
    host.files = site | {
        "mine.html": b'<script src="page/main.js"></script>',
        "page/main.js": b"var fresh = 1",
    }
    visitor.page.goto(host.url + "mine.html")
    assert visitor.page.evaluate("fresh") == 1


@pytest.mark.parametrize("successor", ["an edited export", "another site"])
def test_a_visitor_with_the_old_service_worker_gets_what_the_host_serves(visit, site, host, successor):
    host.files, game = with_old_service_worker(site), Game("fit", 1)
    player = visit("?game=fit&board=1", at=host.url, service_workers="allow")
    player.wait_until_cached()
    player.tap_move(game, game.legal_moves()[0])
    if successor == "another site":
        host.files = {"index.html": OTHER_SITE, "service-worker.js": site["service-worker.js"]}
        player.page.reload()
        expect(player["h1"]).to_have_text("Recipes")
    else:
        host.files = marked(site, "edited")
        player.page.reload()
        sees_mark(player, "edited")
        assert len(player.page.evaluate("caches.keys()")) == 1
        unplug(host)
        sees_mark(player.reload(), "edited")
        player.sees(game)


def test_an_update_reloads_an_open_tab_without_reopening_the_link_it_came_by(site, host, visitor):
    other_tab = visitor.page.context.new_page()
    other_tab.goto(host.url + "?game=fit&board=2")
    expect(other_tab.locator("#board-number")).to_have_text("2")
    pages = []
    visitor.page.on("request", lambda request: request.is_navigation_request() and pages.append(request.url))
    host.files = marked(site, "next release")
    other_tab.reload()
    sees_mark(visitor, "next release")
    assert pages and not any("board=" in page for page in pages)


def test_a_slow_host_does_not_delay_the_game_and_its_release_follows(site, host, visitor):
    answering = threading.Event()

    class Stalled(dict):
        def get(self, path):
            answering.wait(60)
            return super().get(path)

    host.files = Stalled(marked(site, "next release"))
    visitor.reload().sees(Game("fit", 1))
    assert visitor["body"].get_attribute("data-mark") is None
    answering.set()
    sees_mark(visitor, "next release")


def test_a_release_with_a_missing_module_leaves_the_old_one_playing(site, host, visitor):
    host.files = marked(site, "next release")
    missing = host.files.pop("page/notices.js")
    visitor.reload().sees(Game("fit", 1))
    assert visitor["body"].get_attribute("data-mark") is None
    host.files["page/notices.js"] = missing
    visitor.page.reload()
    sees_mark(visitor, "next release")


def test_an_emptied_cache_is_refilled_by_the_next_visit(host, visitor):
    visitor.page.evaluate("async () => Promise.all((await caches.keys()).map((name) => caches.delete(name)))")
    visitor.reload().page.evaluate(AWAIT_CACHED, "site.json")
    unplug(host)
    visitor.reload().press("Hint")
    assert visitor.marks() == [tuple(hint(Game("fit", 1)).cells)]


def test_the_example_page_draws_the_hint_for_any_game_on_a_phone(browser, tmp_path):
    export_site(build_site(["tenten"]), tmp_path)
    with static_host(tmp_path) as host, browser.new_page(**SMALL_PHONE) as page:
        page.goto(host + "example.html")
        advice = hint(Position.parse(page.locator("#position").input_value()))
        page.get_by_role("button").click()
        expect(page.get_by_role("status")).to_contain_text(advice.reason)
        classes = page.locator("#board .grid div").evaluate_all("(all) => all.map((cell) => cell.className)")
        assert [divmod(at, 10) for at in range(100) if classes[at] == "hinted"] == list(advice.cells)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
