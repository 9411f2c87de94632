"""A person at the page: reads what it shows, and acts by real mouse, touch and key input."""

import json
import math
import time
from pathlib import Path

from playwright.sync_api import expect

from tests.web.games import state_of, storage_key

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
  .map((finding) => `${finding.impact} ${finding.id}: ${finding.nodes.map((node) => node.target)}`)"""
READ_STATE = """() => ({
  board: [...document.querySelectorAll("#board [role=row]")].map((row) =>
    [...row.children].map((cell) => (cell.classList.contains("filled") ? "#" : ".")).join("")),
  tray: [...document.querySelectorAll("#tray button")].map((slot) => slot.dataset.picture || null),
  score: Number(document.querySelector("#score").textContent.replaceAll(",", "")),
})"""
CELLS_OF_CLASS = """(name) => [...document.querySelectorAll("#board [role=row]")].flatMap((row, r) =>
  [...row.children].flatMap((cell, c) => (cell.classList.contains(name) ? [[r, c]] : [])))"""
MARKED_CELLS = """() => [...document.querySelectorAll("#plan .step")].reverse().map((step) =>
  [...step.querySelectorAll("rect")].map((cell) => [cell.y.baseVal.value, cell.x.baseVal.value]))"""


class Player:
    def __init__(self, page, touch=False):
        self.page, self._last_tap = page, ((math.inf, math.inf), 0)
        self._devtools = page.context.new_cdp_session(page) if touch else None

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open(self, url):
        self.page.goto(url)
        return self.wait()

    def reload(self):
        self.page.reload()
        return self.wait()

    def wait(self):
        self["body[data-screen]"].wait_for()
        return self

    def wait_until_cached(self):
        self.page.evaluate("""() => navigator.serviceWorker.controller ?? new Promise((done) =>
          navigator.serviceWorker.addEventListener("controllerchange", () => done()))""")

    # Reading

    @property
    def state(self):
        return self.page.evaluate(READ_STATE)

    @property
    def storage(self):
        return self.page.evaluate("() => ({ ...localStorage })")

    def saved(self, kind, rules):
        """The "game", the "best" score or the "past" games, as they are stored."""
        return json.loads(self.storage[storage_key(kind, rules)])

    def sees(self, game):
        expect(self["#board-number"]).to_have_text(str(game.board_number))
        expect(self["#score"]).to_have_text(f"{game.score:,}")
        assert self.state == state_of(game)

    def is_told(self, words):
        expect(self["#notices"]).to_contain_text(words)

    def cells(self, name):
        """The cells drawn as "ghost", "glow" or "blocked"."""
        return {tuple(cell) for cell in self.page.evaluate(CELLS_OF_CLASS, name)}

    def marks(self):
        """The cells that the hint outlines, move by move."""
        self["#plan .first"].wait_for()
        return [tuple(map(tuple, cells)) for cells in self.page.evaluate(MARKED_CELLS)]

    def findings(self):
        """What axe-core objects to."""
        assert AXE.exists(), "axe-core is missing: run `npm install` in the project's folder"
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text(encoding="utf-8"))
        return self.page.evaluate(FINDINGS)

    def box(self, selector):
        return self.page.evaluate(
            "(s) => document.querySelector(s).getBoundingClientRect().toJSON()", selector
        )

    def middle(self, selector):
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def slot(self, slot):
        return self.middle(f"#tray button:nth-child({slot + 1})")

    def cell(self, row, col, grid="#board"):
        return self.middle(f"{grid} > :nth-child({row + 1}) > :nth-child({col + 1})")

    def centre_of(self, piece, row, col):
        """The centre of a piece's bounding box when its corner is on this cell."""
        (left, top), (right, bottom) = (
            self.cell(row, col),
            self.cell(row + piece.height - 1, col + piece.width - 1),
        )
        return (left + right) / 2, (top + bottom) / 2

    # Acting

    def store(self, entries):
        self.page.evaluate("(entries) => void Object.assign(localStorage, entries)", entries)

    def tap(self, x, y):
        (self.page.touchscreen.tap if self._devtools else self.page.mouse.click)(x, y)
        self._last_tap = (x, y), time.monotonic()

    def pause(self):
        """Wait until the next tap cannot be the second half of a double tap."""
        self.page.wait_for_timeout(max(0, 450 - 1000 * (time.monotonic() - self._last_tap[1])))

    def press(self, name):
        """Press a button. If it lies near the last tap, pause first."""
        button = self.page.get_by_role("button", name=name, exact=True)
        box = button.bounding_box()
        place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        if math.dist(place, self._last_tap[0]) < 50:
            self.pause()
        button.click()
        self._last_tap = place, time.monotonic()

    def choose_game(self, name):
        self.press("Change game")
        row = self["#game-list button"].filter(has_text=name)
        self.pause()
        row.click()
        expect(self["#game-dialog"]).to_be_hidden()
        self.page.evaluate("() => new Promise(requestAnimationFrame)")

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def tap_move(self, game, move):
        """Tap the piece and then the cell for its middle, and play the same move in `game`."""
        piece = game.tray[move.slot]
        self.tap(*self.slot(move.slot))
        self.tap(*self.cell(move.row + (piece.height - 1) // 2, move.col + (piece.width - 1) // 2))
        game.play(move)

    def hold(self, start, end):
        """Press at one point and move to another, without letting go."""
        if self._devtools:
            self._touch("touchStart", start)
            self._touch("touchMove", ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2))
            self._touch("touchMove", end)
        else:
            self.page.mouse.move(*start)
            self.page.mouse.down()
            self.page.mouse.move(*end, steps=2)

    def let_go(self):
        if self._devtools:
            self._touch("touchEnd")
        else:
            self.page.mouse.up()

    def touch(self, point):
        self._touch("touchStart", point)

    def move_to(self, point):
        self._touch("touchMove", point)

    def slip(self, point, across, down):
        """An unsteady tap."""
        self.hold(point, (point[0] + across, point[1] + down))
        self.let_go()

    def tap_twice(self, point):
        """A double tap, whose halves are 0.15 s apart by their own clock however slow the machine is."""
        now = time.time()
        for delay in (0, 0.15):
            self._touch("touchStart", point, timestamp=now + delay)
            self._touch("touchEnd", timestamp=now + delay + 0.03)
        self._last_tap = point, time.monotonic() + 0.2

    def interrupt_touch(self):
        self._touch("touchCancel")

    def _touch(self, kind, *points, **details):
        touches = [{"x": x, "y": y} for x, y in points]
        self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches, **details})
        self.page.evaluate("() => new Promise(requestAnimationFrame)")
