"""Time `boxes` hints in Node beside blokie's solver, on the same trays and in the same process.

Run it from the project's folder, on a quiet machine: python -m benchmarks.blokie FOLDER
FOLDER is a clone of https://github.com/gary-z/blokie. The exit status is 1 if `quick` is the slower.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.markdown import heading, row
from blockenv import Game
from blockenv.agents import hint
from blockenv.web import build_site, export_site

TRAYS, ROUNDS = 3000, 3

# The players take turns of a hundred trays, since a shared core changes speed from second to second.
# The peer's time is that of its compiled solver alone, and ours includes reading and checking a position.
_PROGRAM = """
import { readFileSync } from "node:fs";
import { loadHint } from "./hint/index.js";

const { solver, wasm, rounds, positions, words } = JSON.parse(readFileSync(0));
const peer = await (await import(solver)).default({ wasmBinary: readFileSync(wasm) });
const players = { blokie: (at) => peer.aiMakeMove(...words[at]).found };
for (const effort of ["quick", "normal"]) {
  const hint = await loadHint("boxes", { effort });
  players[effort] = (at) => hint(positions[at]).whole;
}
const seconds = Object.fromEntries(Object.keys(players).map((name) => [name, Array(rounds).fill(0)]));
for (let round = 0; round < rounds; round++) {
  for (let first = 0; first < positions.length; first += 100) {
    for (const [name, plans] of Object.entries(players)) {
      const started = performance.now();
      for (let at = first; at < Math.min(first + 100, positions.length); at++) {
        if (!plans(at)) throw new Error(`${name} found no plan for tray ${at}`);
      }
      seconds[name][round] += (performance.now() - started) / 1000;
    }
  }
}
console.log(JSON.stringify(seconds));
"""


def as_words(bits: int) -> list[int]:
    """Return a 9×9 bitboard as the peer takes it: three words of three rows."""
    return [bits >> 27 * word & (1 << 27) - 1 for word in range(3)]


def own_trays() -> dict[str, list[Any]]:
    """Return the trays that the hint places whole in its own games, in each player's form."""
    game, positions, words = Game("boxes", 2_200_000_000), list[Any](), list[Any]()
    while len(positions) < TRAYS:
        position, advice = game.position, hint(game)
        if not (advice and advice.whole):
            game = Game("boxes", game.board_number + 1)
            continue
        pieces = [
            sum(1 << 9 * down + across for down, across in each.cells) for each in position.tray if each
        ]
        positions.append(position.to_dict())
        words.append([word for bits in (position.bits, *pieces) for word in as_words(bits)])
        for move in advice.plan:
            game.play(move)
    return {"positions": positions, "words": words}


def main() -> int:
    """Print each player's time in its quickest round."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    solver = parser.parse_args().folder.resolve() / "engine" / "wasm" / "blokie-solver.js"
    if not solver.is_file():
        parser.error(f"there is no {solver}")
    peer = {"solver": solver.as_uri(), "wasm": str(solver.with_suffix(".wasm")), "rounds": ROUNDS}
    with tempfile.TemporaryDirectory() as folder:
        export_site(build_site(["boxes"]), Path(folder))
        command, request = ["node", "--input-type=module", "--eval", _PROGRAM], json.dumps(peer | own_trays())
        seconds = json.loads(subprocess.check_output(command, input=request.encode(), cwd=folder))
    times = {name: 1000 * np.min(each) / TRAYS for name, each in seconds.items()}
    print(heading("player", "a tray's plan, ms", "÷ blokie"))
    for name, each in times.items():
        print(row(name, each, each / times["blokie"]))
    return int(times["quick"] >= times["blokie"])


if __name__ == "__main__":
    sys.exit(main())
