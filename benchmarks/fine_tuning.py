"""Train for ten minutes on one core from the general networks and from nothing, and draw both curves.

Run it from the project's folder: python -m benchmarks.fine_tuning
It keeps its runs, with a copy of the checkpoint from every second minute.
"""

import contextlib
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.long_games import play
from blockenv.agents.checkpoint import load_checkpoint

GAME = Path(__file__).parent / "games" / "seven.toml"
FOLDER, PICTURE = Path("runs/fine-tuning"), Path("docs/images/fine-tuning.png")
STARTS = {"from general": ["--from", "general"], "fresh": []}
MINUTES, MOVES = range(2, 11, 2), 240_000


def train_with_copies(run: Path, flags: list[str]) -> None:
    """Run `blockenv train`, and copy its latest weights to MINUTE.safetensors at each of `MINUTES`."""
    budget = "--minutes", str(MINUTES[-1]), "--jobs", "1"
    command = [sys.executable, "-m", "blockenv.cli", "train", "--game", GAME, "--out", run, *budget, *flags]
    with subprocess.Popen(list(map(str, command))) as process:
        for minute in MINUTES:
            with contextlib.suppress(subprocess.TimeoutExpired):
                if process.wait(None if minute == MINUTES[-1] else 60 * MINUTES.step):
                    sys.exit("the training failed")
            shutil.copy(run / "latest.safetensors", run / f"{minute}.safetensors")


def main() -> None:
    """Train what is not yet trained, measure each copy in long games, and write the picture."""
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.add_subplot()
    for name, flags in STARTS.items():
        run = FOLDER / name.replace(" ", "-")
        if not (run / f"{MINUTES[-1]}.safetensors").exists():
            shutil.rmtree(run, ignore_errors=True)
            train_with_copies(run, flags)
        copies = (load_checkpoint(run / f"{minute}.safetensors") for minute in MINUTES)
        lives, lows, highs = np.array(
            [play(each, "safe", "normal", MOVES).moves_per_death for each in copies]
        ).T
        print(f"{name}: {lives.round()} moves per death, from {lows.round()} to {highs.round()}")
        axes.errorbar(MINUTES, lives, yerr=(lives - lows, highs - lives), marker="o", capsize=3, label=name)
    axes.set(xlabel="minutes of training", ylabel="moves per death of the hint", xlim=0, ylim=0)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(PICTURE, dpi=100)


if __name__ == "__main__":
    main()
