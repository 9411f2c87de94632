"""Mean lines in the games of arXiv 2603.18994, beside that paper's figures.

Run it from the project's folder: python -m benchmarks.paper [GAME ...]
It trains each row's agent in runs/paper, and then plays it. Both are kept, so a second call goes on.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.long_games import FIRST_BOARD
from benchmarks.markdown import heading, row, verdict
from blockenv.agents.checkpoint import load_checkpoint, shipped_checkpoint
from blockenv.agents.hint_agent import HintAgent
from blockenv.evaluation import evaluate
from blockenv.evaluation.statistics import mean_score
from blockenv.files import write_atomically

GAMES = Path(__file__).parent / "games" / "tetro"
RUNS = Path("runs/paper")
MAX_MOVES = 13_500


TRAINING = {"two": ("general", 260), "one": ("general", 400), "preview": ("general", 100)}
TRAINING |= {f"two-{letter}": ("two", 90) for letter in "uvxt"}
"""What each game's run starts from, and its rounds. `tetro` ships."""


class Row(NamedTuple):
    """A measurement, and the figures to set it beside."""

    game: str
    effort: str = "normal"
    games: int = 100
    paper: str = ""
    target: int | None = None


ROWS = (
    Row("tetro", paper="6,544", target=6700),
    Row("two", paper="4,126", target=5500),
    Row("one", games=1000, paper="39", target=55),
    Row("preview", paper="about 5,000", target=5000),
    *(Row(game, "quick") for game in ("two", "two-u", "two-v", "two-x", "two-t")),
)


def trained(name: str) -> Path:
    """Return the path of a game's own weights, after any training that it still needs."""
    from blockenv.training import resume, train
    from blockenv.training.settings import gather_settings

    folder, (start, rounds) = RUNS / name, TRAINING[name]
    if folder.exists():
        resume(folder, jobs=1)
    else:
        settings = gather_settings(GAMES / "training.toml", search_rounds=rounds)
        source = trained(start) if start in TRAINING else start
        train(GAMES / f"{name}.toml", folder, settings, start=source, jobs=1)
    return folder / "latest.safetensors"


def played(agent: HintAgent, games: int) -> tuple[list[int], int, float]:
    """Return each game's lines, which are its score, and the deaths and CPU seconds of them all."""
    path = RUNS / f"{agent.rules.name} {agent.effort} {agent.checkpoint.digest} {games}.json"
    if not path.exists():
        started = time.process_time()
        result = evaluate(agent, agent.rules, range(FIRST_BOARD, FIRST_BOARD + games), MAX_MOVES, jobs=1)
        RUNS.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps([result.scores, result.deaths, time.process_time() - started]))
    scores, deaths, seconds = json.loads(path.read_text())
    return scores, deaths, seconds


def main() -> int:
    """Print the table. The exit status is 1 if a target is missed."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper", description=__doc__)
    parser.add_argument(
        "games", nargs="*", metavar="GAME", help=f"tetro, {', '.join(TRAINING)}; by default all"
    )
    names = parser.parse_args().games or ["tetro", *TRAINING]
    if unknown := {*names} - {"tetro", *TRAINING}:
        parser.error(f"there is no game {min(unknown)}")
    checkpoints = {
        name: load_checkpoint(trained(name)) if name in TRAINING else shipped_checkpoint(name)
        for name in names
    }
    columns = "`tray_size`, `preview`", "the paper", "mean lines", "games", "deaths"
    print(heading("rules", "effort", *columns, "CPU minutes: training", "play", "target", words=2))
    missed = False
    for name, effort, games, paper, target in (each for each in ROWS if each.game in names):
        checkpoint, rules = checkpoints[name], checkpoints[name].rules
        scores, deaths, seconds = played(HintAgent(checkpoint, effort), games)
        lines = mean_score(scores)
        minutes = round(checkpoint.training["cpu_minutes"], 1), round(seconds / 60, 1)
        goal = f"{target:,}: {verdict(lines.value >= target)}" if target else ""
        missed |= lines.value < (target or 0)
        about = f"`{name}`", effort, f"{rules.tray_size}, {rules.preview}", paper
        print(
            row(*about, "{:,.1f} ({:,.1f}–{:,.1f})".format(*lines), games, deaths, *minutes, goal), flush=True
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
