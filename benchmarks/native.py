"""The C library's size, memory and speed, beside the same hints in Node, and how they meet the targets.

Run it from the project's folder, on a quiet machine: python -m benchmarks.native
It needs make, a C compiler and Node.js. CC and CFLAGS choose how the library is built.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.markdown import heading, row, verdict
from blockenv import Game
from blockenv.agents import hint
from blockenv.agents.search.value import GOALS
from blockenv.native.export import build_library, export_library
from blockenv.web import build_site, export_site

POSITIONS, ROUNDS = 300, 5
MOST_BYTES, MOST_HELD_BYTES = 1_000_000, 8_000_000

# Each program reads the same request. It gives every hint twice, and times the second, once it is warm.
_C = """
import ctypes, json, sys, time, psutil

game, goal, positions = json.load(sys.stdin)
content, advice = open(f"{game}.blockenv", "rb").read(), (ctypes.c_int32 * 1024)()
asked = [("/".join(each["board"]).encode(), " ".join(piece or "-" for piece in each["tray"]).encode(),
          each["streak"], each.get("grace", 0), ["safe", "points"].index(goal), advice) for each in positions]
before = psutil.Process().memory_info().rss
library = ctypes.CDLL("./libblockenv.so")
library.blockenv_open.restype = ctypes.c_void_p
handle = ctypes.c_void_p(library.blockenv_open(content, ctypes.c_size_t(len(content))))
for _ in range(2):
    started = time.perf_counter()
    moves = [library.blockenv_advise(handle, *each) and advice[:3] for each in asked]
    seconds = time.perf_counter() - started
print(json.dumps({"seconds": seconds, "moves": moves, "held": psutil.Process().memory_info().rss - before}))
"""
_NODE = """
import { readFileSync } from "node:fs";
import { loadHint } from "./site/hint/index.js";

const [game, goal, positions] = JSON.parse(readFileSync(0));
const hint = await loadHint(game, { goal });
let seconds, moves;
for (let pass = 0; pass < 2; pass++) {
  const started = performance.now();
  moves = positions.map((each) => hint(each)).map(({ slot, row, col }) => [slot, row, col]);
  seconds = (performance.now() - started) / 1000;
}
console.log(JSON.stringify({ seconds, moves }));
"""
_COMMANDS = (
    [sys.executable, "-c", _C],
    ["node", "--no-liftoff", "--input-type=module", "--eval", _NODE],  # Optimised code from the first hint.
)


def own_positions(name: str, goal: str) -> list[dict[str, Any]]:
    """Return the positions of the hint's own games."""
    game, positions = Game(name, 2_200_000_000), []
    for _ in range(POSITIONS):
        positions.append(game.position.to_dict())
        advice = hint(game, goal=goal)
        assert advice
        game.play(advice.move)
        if game.over:
            game = Game(name, game.board_number + 1)
    return positions


def measure(folder: Path, game: str, goal: str) -> str:
    """Return a row of the table. C and Node take turns, and each one's quickest round counts."""
    request = json.dumps([game, goal, own_positions(game, goal)]).encode()
    rounds = [
        [json.loads(subprocess.check_output(command, input=request, cwd=folder)) for command in _COMMANDS]
        for _ in range(ROUNDS)
    ]
    assert all(in_c["moves"] == in_node["moves"] for in_c, in_node in rounds)
    c, node = np.min([[each["seconds"] for each in pair] for pair in rounds], axis=0) * 1000 / POSITIONS
    size = sum((folder / name).stat().st_size for name in ("libblockenv.so", f"{game}.blockenv"))
    held = max(in_c["held"] for in_c, _ in rounds)
    met = verdict(c <= node and size < MOST_BYTES and held < MOST_HELD_BYTES)
    return row(f"`{game}`", f"`{goal}`", c, node, c / node, size / 1e3, held / 1e6, met)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=["fit", "puzzle"])
    parser.add_argument("--folder", type=Path, help="keep the build here, and reuse it")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = given.folder or Path(temporary)
        export_library(build_library(given.games)[0], folder)
        export_site(build_site(given.games), folder / "site")
        subprocess.run(["make", "--silent"], cwd=folder, check=True)
        columns = "C, ms", "Node, ms", "C ÷ Node", "library and game, KB", "held, MB", "targets"
        print(heading("game", "goal", *columns, words=2))
        for game in given.games:
            for goal in GOALS:
                print(measure(folder, game, goal), flush=True)


if __name__ == "__main__":
    main()
