"""Train each learning baseline for three seeds, draw the curves, and print a table of the last weights.

python -m benchmarks.baselines --out runs/baselines

Each finished run is kept in the folder, so the same command goes on where it stopped.
"""

import argparse
import io
import itertools
import json
from pathlib import Path
from typing import Any

import torch
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from benchmarks.baselines.learners import LEARNERS, Point, run
from benchmarks.markdown import heading, row
from blockenv import load_rules
from blockenv.evaluation import Estimate
from blockenv.formats.files import write_atomically


def kept_run(out: Path, learner: str, game: str, seed: int, steps: int, checks: int, boards: int) -> Any:
    """A run's figures, from its file if it has been done."""
    rules = load_rules(game)
    path = out / f"{rules.name}-{rules.fingerprint}-{learner}-{steps}x{checks}x{boards}-seed{seed}.json"
    if not path.exists():
        curve, result = run(learner, game, seed, steps, checks, f"validation:{boards}")
        figures = {"curve": curve, "at_par": result.reached_par, "moves_per_death": result.moves_per_death}
        write_atomically(path, json.dumps(figures))
    return json.loads(path.read_text())


def draw(curves: dict[str, dict[str, list[list[Point]]]]) -> bytes:
    """A panel for each game, a colour for each learner and a line for each seed, as a PNG."""
    figure = Figure(figsize=(5.5 * len(curves), 4), layout="constrained")
    for number, (game, learners) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(1, len(curves), number)
        for learner, seeds in learners.items():
            for seed, curve in enumerate(seeds):
                steps, _, scores = zip(*curve, strict=True)
                colour = f"C{[*LEARNERS].index(learner)}"
                axes.plot(steps, scores, marker=".", color=colour, label=None if seed else learner)
        axes.set(xlabel="training steps", ylabel="mean score in 1,000 moves", xlim=0, ylim=0)
        axes.set_title(f"{load_rules(game).title}, validation boards", parse_math=False)
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.grid(alpha=0.3)
        axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def main(command: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("runs/baselines"))
    parser.add_argument("--games", nargs="+", default=["fit", "puzzle"])
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=[*LEARNERS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=1_024_000, help="each run's budget")
    parser.add_argument("--checks", type=int, default=5, help="the points of each curve")
    parser.add_argument("--boards", type=int, default=200, help="how many validation boards a check plays")
    given = parser.parse_args(command)
    if min(given.seeds, given.steps, given.checks, given.boards) < 1:
        parser.error("--seeds, --steps, --checks and --boards must be 1 or more")
    torch.set_num_threads(1)
    given.out.mkdir(parents=True, exist_ok=True)

    curves: dict[str, dict[str, list[list[Point]]]] = {}
    print(heading("game", "learner", "seed", "CPU minutes", "at par", "mean", "moves per death", words=2))
    for seed, game, learner in itertools.product(range(given.seeds), given.games, given.learners):
        figures = kept_run(given.out, learner, game, seed, given.steps, given.checks, given.boards)
        curve = [Point(*point) for point in figures["curve"]]
        curves.setdefault(game, {}).setdefault(learner, []).append(curve)
        at_par = "-" if figures["at_par"] is None else f"{figures['at_par']}/{given.boards}"
        last, lasting = curve[-1], Estimate(*figures["moves_per_death"])
        print(row(game, learner, seed, last.cpu_seconds / 60, at_par, last.mean_score, lasting), flush=True)
    write_atomically(given.out / "curves.png", draw(curves))


if __name__ == "__main__":
    main()
