"""Counts the made-up screenshots that are read exactly, for each style of tile.

Run it from the project's folder: python -m benchmarks.reading
"""

from collections import Counter
from random import Random
from statistics import median

import typer

from benchmarks.chromium import chromium, running
from benchmarks.markdown import heading, row
from benchmarks.reading.reader import read
from benchmarks.reading.scenes import random_scene, saved
from benchmarks.reading.themes import STYLES
from blockenv.web import SiteServer, build_site


def main(pictures: int = 210, first_seed: int = 10_000) -> None:
    """Print a table. The reader was tuned on seeds below 10,000, so these pictures are new to it."""
    drawn, exact, marked = Counter[str](), Counter[str](), Counter[str]()
    seconds = []
    with chromium() as browser, running(SiteServer(build_site(), 0)) as server:
        page = browser.new_page()
        page.goto(server.url + "example.html")
        for seed in range(first_seed, first_seed + pictures):
            style, chance = STYLES[seed % len(STYLES)], Random(f"saving {seed}")
            scene = random_scene(seed, style)
            file = saved(scene.picture, chance.uniform(0.5, 1.6), chance.choice([None, 90, 70, 40]))
            reading = read(page, file)
            seconds.append(reading["seconds"])
            drawn.update([style, "all"])
            if (reading.get("board"), reading.get("tray")) == (scene.board, scene.tray):
                exact.update([style, "all"])
            elif "error" in reading or reading["doubtful"] or reading["doubtfulSlots"]:
                marked.update([style, "all"])
    print(heading("tiles", "pictures", "exact", "wrong, with a mark or a refusal"))
    for style in [*STYLES, "all"]:
        print(row(style, drawn[style], exact[style], marked[style]))
    print(f"\nA picture took {median(seconds):.2f} s (median), and {max(seconds):.2f} s at most.")


if __name__ == "__main__":
    typer.run(main)
