"""How long the hint takes in the browser's worker, and how much a first visit loads.

Run it from the project's folder: python -m benchmarks.browser
"""

import json
import socket
import sys
from collections import UserDict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from playwright.sync_api import Browser

from benchmarks.chromium import chromium, running
from benchmarks.markdown import heading, row, verdict
from blockenv import Game, Position
from blockenv.agents import load
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.evaluation import validation_boards
from blockenv.web import SiteServer, build_site

GAMES = ("fit", "puzzle")
AGENTS = ("hint", "classic")
"""Whose games give the positions. `classic` crowds its board, as someone who needs a hint has."""

POSITIONS = 500
MOVES_PER_GAME = 150
MOST_MEDIAN_MS, MOST_99TH_MS, MOST_BYTES = 50, 500, 600_000

_TIME_HINTS = """async ([text, goal]) => {
  const worker = new Worker("hint/worker.js", { type: "module" });
  const times = [];
  for (const position of JSON.parse(text)) {
    const started = performance.now();
    worker.postMessage({ id: times.length, position, goal });
    const answer = new Promise((onmessage, onerror) => Object.assign(worker, { onmessage, onerror }));
    const { data } = await answer;
    times.push(performance.now() - started);
    if (!data.advice) throw new Error(data.error ?? "no advice");
  }
  worker.terminate();
  return times;
}"""


class FirstLoad(NamedTuple):
    """A first visit, which caches the whole site and asks for a hint in each game."""

    stored: int
    """The bytes of the files that it asked for, which is what a host that does not compress sends."""
    sent: int
    """The bytes that `blockenv play` sent, headers included."""
    foreign: list[str]
    """The requests to other origins."""


class _MeteredFiles(UserDict[str, bytes]):
    """Notes which of them are read."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        super().__init__(files)
        self.sizes: dict[str, int] = {}

    def __getitem__(self, path: str) -> bytes:
        self.sizes[path] = len(self.data[path])
        return self.data[path]


class _MeteredServer(SiteServer):
    """Notes the size of everything that it sends."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        super().__init__(files, 0)
        self.sizes: list[int] = []

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = super().get_request()
        sizes = self.sizes

        class Metered(socket.socket):
            def sendall(self, data: Any, flags: int = 0) -> None:
                sizes.append(len(data))
                super().sendall(data, flags)

        return Metered(fileno=connection.detach()), address


def first_load(browser: Browser, site: Mapping[str, bytes]) -> FirstLoad:
    """Visit the site in a new profile."""
    requests, files = list[str](), _MeteredFiles(site)
    with running(_MeteredServer(files)) as server, browser.new_context() as context:
        context.on("request", lambda request: requests.append(request.url))
        page = context.new_page()
        page.goto(server.url)
        page.evaluate("async () => void (await navigator.serviceWorker.ready)")
        for tab in page.locator("#games button").all():
            tab.click()
            page.locator("#hint").click()
            page.locator("#follow").wait_for()
    foreign = [request for request in requests if not request.startswith(server.url)]
    return FirstLoad(sum(files.sizes.values()), sum(server.sizes), foreign)


def full_trays(name: str, agent_name: str, amount: int) -> list[Position]:
    """Positions from this agent's games that hold three pieces. With fewer, the search is far shorter."""
    agent, positions = load(agent_name, name), list[Position]()
    for number in validation_boards(amount):
        game = Game(name, number)
        while not game.over and game.moves < MOVES_PER_GAME and len(positions) < amount:
            if all(game.tray):
                positions.append(game.position)
            game.play(agent.act(game.position))
    return positions


def hint_times(
    browser: Browser, site: Mapping[str, bytes], positions: list[Position], goal: str
) -> list[float]:
    """Milliseconds from each question to its answer. The first includes loading code and weights."""
    text = json.dumps([each.to_dict() for each in positions])
    with running(SiteServer(site, 0)) as server, browser.new_page() as page:
        page.goto(server.url + "example.html")
        times: list[float] = page.evaluate(_TIME_HINTS, [text, goal])
    return times


def _print_times(browser: Browser, site: Mapping[str, bytes]) -> bool:
    print(f"Chromium {browser.version}, {POSITIONS} full trays a row, milliseconds\n")
    print(heading("game", "goal", "from the games of", "first hint", "median", "99th percentile", words=3))
    met = True
    for name in GAMES:
        for agent in AGENTS:
            positions = full_trays(name, agent, POSITIONS)
            for goal in shipped_checkpoint(name).goals:
                times = hint_times(browser, site, positions, goal)
                median, high = np.percentile(times, [50, 99])
                print(row(f"`{name}`", f"`{goal}`", f"`{agent}`", times[0], f"{median:.1f}", f"{high:.1f}"))
                met = met and median < MOST_MEDIAN_MS and high < MOST_99TH_MS
    print(f"\nMedian under {MOST_MEDIAN_MS} ms, 99th percentile under {MOST_99TH_MS} ms: {verdict(met)}\n")
    return met


def _print_size(browser: Browser, site: Mapping[str, bytes]) -> bool:
    visit = first_load(browser, site)
    print(heading("first load, with both games' weights", ""))
    print(row("from a host that does not compress", f"{visit.stored / 1000:.0f} KB"))
    print(row("from `blockenv play`, headers included", f"{visit.sent / 1000:.0f} KB"))
    print(row("requests to other origins", len(visit.foreign)))
    met = max(visit.stored, visit.sent) < MOST_BYTES and not visit.foreign
    print(f"\nUnder {MOST_BYTES // 1000} KB, from one origin: {verdict(met)}\n")
    return met


def main() -> int:
    """Print the tables in Markdown. The exit status is 1 if a target is missed."""
    site = build_site()
    with chromium() as browser:
        met = [_print_times(browser, site), _print_size(browser, site)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
