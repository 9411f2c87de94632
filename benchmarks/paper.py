"""Mean lines in the games of arXiv 2603.18994, beside that paper's figures.

Run it from the project's folder: python -m benchmarks.paper [ROW ...]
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


class Row(NamedTuple):
    """A game of the table: how its agent is trained and measured, and the figures to set it beside."""

    start: str
    rounds: int
    games: int
    paper: str = ""
    target: int | None = None


ROWS = {
    "tetro": Row("", 0, 100, "6,544", 6700),  # It ships.
    "two": Row("general", 260, 100, "4,126", 5500),
    "one": Row("general", 400, 1000, "39", 55),
    "preview": Row("general", 100, 100, "about 5,000", 5000),
    **{f"two-{letter}": Row("two", 30, 100) for letter in "uvxt"},
}


def trained(name: str) -> Path:
    """Return the path of a row's checkpoint, after any training that it still needs."""
    from blockenv.training import resume, train
    from blockenv.training.settings import gather_settings

    folder, (start, rounds, *_) = RUNS / name, ROWS[name]
    if folder.exists():
        return resume(folder, jobs=1)
    settings = gather_settings(GAMES / "training.toml", search_rounds=rounds)
    return train(
        GAMES / f"{name}.toml", folder, settings, start=trained(start) if start in ROWS else start, jobs=1
    )


def played(agent: HintAgent, games: int) -> tuple[list[int], int, float]:
    """Return each game's lines, which are its score, and the deaths and CPU seconds of them all."""
    path = RUNS / f"{agent.rules.name} {agent.checkpoint.digest} {games}.json"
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
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}; by default all")
    names = parser.parse_args().rows or [*ROWS]
    if unknown := {*names} - {*ROWS}:
        parser.error(f"there is no row {min(unknown)}")
    checkpoints = [
        load_checkpoint(trained(name)) if ROWS[name].start else shipped_checkpoint(name) for name in names
    ]
    columns = "`tray_size`, `preview`", "the paper", "mean lines", "games", "deaths"
    print(heading("rules", *columns, "CPU minutes: training", "play", "target"))
    missed = False
    for name, checkpoint in zip(names, checkpoints, strict=True):
        rules, (_, _, games, paper, target) = checkpoint.rules, ROWS[name]
        scores, deaths, seconds = played(HintAgent(checkpoint), games)
        lines = mean_score(scores)
        minutes = round(checkpoint.training["cpu_minutes"], 1), round(seconds / 60, 1)
        goal = f"{target:,}: {verdict(lines.value >= target)}" if target else ""
        missed |= lines.value < (target or 0)
        about = f"`{name}`", f"{rules.tray_size}, {rules.preview}", paper
        print(
            row(
                *about,
                f"{lines.value:,.1f} ({lines.low:,.1f}–{lines.high:,.1f})",
                games,
                deaths,
                *minutes,
                goal,
            )
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
