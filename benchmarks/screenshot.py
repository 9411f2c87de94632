"""Takes the README's picture of the browser game: three phones, side by side.

Run it from the project's folder: python -m benchmarks.screenshot
"""

import io
from pathlib import Path
from typing import Literal

from PIL import Image, ImageDraw
from playwright.sync_api import Browser, Page

from benchmarks.chromium import chromium, running
from blockenv import Game
from blockenv.agents import load
from blockenv.web import SiteServer, build_site

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "game.png"
WIDTH, HEIGHT, GAP, RADIUS, SCALE = 390, 760, 24, 22, 1.5
SCENES: list[tuple[Literal["dark", "light"], str, int, int, str]] = [
    # theme, game, board number, moves that `classic` plays first, button
    ("dark", "fit", 482137, 33, "Hint"),
    ("light", "puzzle", 20261225, 27, "Plan"),
    ("dark", "boxes", 482137, 15, "Hint"),
]


def play_opening(page: Page, game: Game, moves: int) -> None:
    """Click `classic`'s moves into the page."""
    classic = load("classic", game.rules)
    for _ in range(moves):
        move = classic.act(game.position)
        piece = game.tray[move.slot]
        assert piece is not None
        row, col = move.row + (piece.height - 1) // 2, move.col + (piece.width - 1) // 2
        page.locator("#tray button").nth(move.slot).click()
        page.locator("#board .cell").nth(row * game.rules.size + col).click()
        game.play(move)


def phones(browser: Browser) -> list[Image.Image]:
    """A screenshot of each scene."""
    shots: list[Image.Image] = []
    for theme, name, board_number, moves, button in SCENES:
        site = build_site(["fit", "boxes" if name == "boxes" else "puzzle"])
        with (
            running(SiteServer(site, 0)) as server,
            browser.new_page(
                viewport={"width": WIDTH, "height": HEIGHT},
                device_scale_factor=SCALE,
                color_scheme=theme,
                reduced_motion="reduce",
            ) as page,
        ):
            page.goto(f"{server.url}?game={name}&board={board_number}")
            play_opening(page, Game(name, board_number), moves)
            page.get_by_role("button", name=button, exact=True).click()
            page.locator("#follow").wait_for()
            page.locator("#effects > *").wait_for(state="detached")
            shots.append(Image.open(io.BytesIO(page.screenshot())))
    return shots


def main() -> None:
    """Write the picture."""
    with chromium() as browser:
        shots = phones(browser)
    (width, height), gap = shots[0].size, round(GAP * SCALE)
    mask = Image.new("L", (4 * width, 4 * height))  # Drawn large and shrunk, for smooth corners.
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *mask.size), 4 * RADIUS * SCALE, fill=255)
    picture = Image.new("RGBA", (len(shots) * (width + gap) - gap, height))
    for index, shot in enumerate(shots):
        shot.putalpha(mask.reduce(4))
        picture.paste(shot, (index * (width + gap), 0))
    picture.save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
