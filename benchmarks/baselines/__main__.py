"""Train each learning baseline for three seeds, draw the curves, and print a table of the last weights.

python -m benchmarks.baselines

Each finished run is kept in the folder, so the same command goes on where it stopped.
"""

import argparse
import io
import itertools
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from benchmarks.baselines.learners import FOLDER, LEARNERS, SEEDS, Budget, Point, kept_run
from benchmarks.markdown import heading, rounded, row
from blockenv import load_rules
from blockenv.files import write_atomically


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
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def main(command: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=FOLDER)
    parser.add_argument("--games", nargs="+", default=["fit", "puzzle"])
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=[*LEARNERS])
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("--steps", type=int, default=Budget().steps, help="each run's budget")
    parser.add_argument("--checks", type=int, default=Budget().checks, help="the points of each curve")
    parser.add_argument("--boards", type=int, default=Budget().boards, help="how many boards a check plays")
    given = parser.parse_args(command)
    budget = Budget(given.steps, given.checks, given.boards)
    if min(given.seeds, *budget) < 1:
        parser.error("--seeds, --steps, --checks and --boards must be 1 or more")

    curves: dict[str, dict[str, list[list[Point]]]] = {}
    print(heading("game", "learner", "CPU minutes a run", "boards at par", "mean score", words=2))
    for game, learner in itertools.product(given.games, given.learners):
        runs = [kept_run(given.out, learner, game, seed, budget) for seed in range(given.seeds)]
        curves.setdefault(game, {})[learner] = [run.curve for run in runs]
        minutes = max(run.curve[-1].cpu_seconds for run in runs) / 60
        at_par, means = zip(*((str(run.at_par), rounded(run.mean.value)) for run in runs), strict=True)
        print(row(f"`{game}`", learner, f"{minutes:.1f}", " / ".join(at_par), " / ".join(means)), flush=True)
    write_atomically(given.out / "curves.png", draw(curves))


if __name__ == "__main__":
    main()
