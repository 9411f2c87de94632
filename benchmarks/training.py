"""How reliably and how fast `blockenv train` learns, and how much memory it takes.

Run it from the project's folder: python -m benchmarks.training seeds | start | memory RUN
The exit status is 1 if a target is missed.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.markdown import heading, row, verdict
from blockenv.evaluation import evaluate
from blockenv.rules import load_rules
from blockenv.training.selection import FIRST_CHECK_BOARD

GAMES = ("fit", "puzzle")
SEEDS = range(5)
SEED_STEPS, SEED_CHECKS, SEED_GAMES = 98_304, 6, 100
PLOT = Path("build/seeds.png")
MOST_SECONDS, MOST_MB = 180, 2000
SHORT_MINUTES, MOST_GROWTH = 2, 1.05

Curve = list[tuple[int, float]]
"""The steps and the median score of each check."""


def progress_table(run: Path) -> list[dict[str, str]]:
    """The rows that a run has saved so far."""
    path = run / "progress.csv"
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def learning_curve(run: Path) -> Curve:
    """The checks that a run has saved so far."""
    return [
        (int(save["steps"]), float(save["median_score"]))
        for save in progress_table(run)
        if save["median_score"]
    ]


def classic_median(game: str, games: int) -> float:
    """`classic`'s median score on the boards of a check."""
    return evaluate("classic", game, range(FIRST_CHECK_BOARD, FIRST_CHECK_BOARD + games), jobs=1).median


def seeds(scratch: Path) -> bool:
    """Train five seeds of a short PPO stage on both games, and plot them. Each must end above `classic`."""
    from blockenv.training import TrainingSettings, train

    curves: dict[str, list[Curve]] = {game: [] for game in GAMES}
    for game in GAMES:
        for seed in SEEDS:
            settings = TrainingSettings(
                seed=seed, steps=SEED_STEPS, search_rounds=0, checks=SEED_CHECKS, check_games=SEED_GAMES
            )
            curves[game].append(learning_curve(train(game, scratch / f"{game}-{seed}", settings).parent))
    classic = {game: classic_median(game, SEED_GAMES) for game in GAMES}
    plot(curves, classic)
    print(f"Median scores on {SEED_GAMES} validation boards after {SEED_STEPS:,} steps; curves in {PLOT}")
    print(heading("game", "`classic`", *(f"seed {seed}" for seed in SEEDS), "all above `classic`"))
    passed = []
    for game in GAMES:
        ends = [curve[-1][1] for curve in curves[game]]
        passed.append(min(ends) > classic[game])
        print(row(f"`{game}`", classic[game], *ends, verdict(passed[-1])))
    return all(passed)


def plot(curves: dict[str, list[Curve]], classic: dict[str, float]) -> None:
    """Draw a panel for each game, with a line for each seed."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    for axes, game in zip(figure.subplots(1, len(curves)), curves, strict=True):
        for seed, curve in zip(SEEDS, curves[game], strict=True):
            axes.plot(*zip(*curve, strict=True), marker=".", label=f"seed {seed}")
        axes.axhline(classic[game], color="black", linestyle="--", label="classic")
        axes.set(title=load_rules(game).title, xlabel="PPO steps", ylim=(0, None))
        axes.set_ylabel(f"median score on {SEED_GAMES} validation boards")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(PLOT)


def start(scratch: Path) -> bool:
    """Time the default command, with nothing compiled yet, until a check passes `classic`.

    Two rounds of the search stage follow, which claims its memory at once, so that the peak covers both.
    """
    from blockenv.training import TrainingSettings

    print(
        heading(
            "game", "seconds to pass `classic`", "steps", "median", "`classic`", "MB, PPO", "MB, search", ""
        )
    )
    passed = []
    for game in GAMES:
        run, cache = scratch / game, scratch / f"{game}-cache"
        classic, began = classic_median(game, TrainingSettings().check_games), time.monotonic()
        with launch(cache, "--game", game, "--out", run) as process:
            assert process.stderr
            if not any(max_median(run) > classic for _ in process.stderr):
                sys.exit(f"{game}: training ended without passing classic")
            seconds, (steps, median) = time.monotonic() - began, learning_curve(run)[-1]
            process.terminate()
            ppo = peak_mb(process)
        budgets = "--steps", "0", "--search-rounds", "2"
        with launch(
            cache, "--from", run / "agent.safetensors", "--out", f"{run}-search", *budgets
        ) as process:
            search = peak_mb(process)
        passed.append(seconds <= MOST_SECONDS and max(ppo, search) < MOST_MB)
        figures = (round(seconds), steps, median, classic, ppo, search)
        print(row(f"`{game}`", *figures, verdict(passed[-1])), flush=True)
    return all(passed)


def max_median(run: Path) -> float:
    """The highest median score of a run's checks so far."""
    return max((median for _, median in learning_curve(run)), default=0)


def launch(cache: Path, *flags: str | Path) -> subprocess.Popen[str]:
    """Start `blockenv train`, which writes a line to standard error after each save."""
    return subprocess.Popen(
        [sys.executable, "-m", "blockenv.cli", "train", *flags],
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def peak_mb(process: subprocess.Popen[str]) -> int:
    """Wait for a run to finish or be terminated, and give the most memory that it held."""
    assert process.stderr
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 143):
        sys.exit(errors)
    return round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def memory(run: Path) -> bool:
    """Compare the most memory in each long stage of a run with the most in that stage's first two minutes."""
    rows, growths = progress_table(run), []
    if rows and json.loads((run / "run.json").read_text())["resumed_by"]:
        sys.exit(f"{run} was resumed, which starts its memory afresh; give a run that never stopped")
    print(heading("stage", "minutes", f"MB in its first {SHORT_MINUTES} minutes", "MB in all", "ratio", ""))
    for stage in ("ppo", "search"):
        saves = [(float(save["minutes"]), int(save["memory_mb"])) for save in rows if save["stage"] == stage]
        if saves and (minutes := saves[-1][0] - saves[0][0]) >= 2 * SHORT_MINUTES:
            short = max(mb for at, mb in saves if at - saves[0][0] <= SHORT_MINUTES)
            whole = max(mb for _, mb in saves)
            growths.append(whole / short)
            print(row(stage, minutes, short, whole, growths[-1], verdict(growths[-1] <= MOST_GROWTH)))
    if not growths:
        sys.exit(f"{run} holds no run with a stage of {2 * SHORT_MINUTES} minutes or more")
    return max(growths) <= MOST_GROWTH


def main() -> int:
    """Run the measurement that the command line names."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training")
    commands = parser.add_subparsers(dest="name", required=True)
    commands.add_parser("seeds", help=seeds.__doc__)
    commands.add_parser("start", help=start.__doc__)
    commands.add_parser("memory", help=memory.__doc__).add_argument("run", type=Path, help="a run folder")
    arguments = parser.parse_args()
    if arguments.name == "memory":
        return int(not memory(arguments.run))
    with tempfile.TemporaryDirectory() as scratch:
        return int(not (seeds if arguments.name == "seeds" else start)(Path(scratch)))


if __name__ == "__main__":
    sys.exit(main())
