"""How long the hint lasts under rules that no shipped network has seen, beside `classic`.

Run it from the project's folder: python -m benchmarks.borrowed
The rules are the files in benchmarks/games. With --agent it measures checkpoints trained for them instead.
"""

import argparse
from pathlib import Path

from benchmarks.long_games import FIRST_BOARD, play
from benchmarks.markdown import heading, row
from blockenv.agents.checkpoint import load_checkpoint
from blockenv.agents.transfer import checkpoint_for
from blockenv.evaluation import measure_survival

GAMES = sorted((Path(__file__).parent / "games").glob("*.toml"))


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=60_000, help="the hint's moves in each game")
    parser.add_argument(
        "--agent", action="append", default=[], help="a checkpoint's path; repeat it for more"
    )
    given = parser.parse_args()
    print(heading("rules", "board", "pieces", "networks", "`classic`", "`hint`", "÷ `classic`"))
    for checkpoint in map(load_checkpoint, given.agent) if given.agent else map(checkpoint_for, GAMES):
        rules = checkpoint.rules
        classic = measure_survival("classic", rules, 10**6, first_board=FIRST_BOARD, deaths=200, jobs=1)
        lives = classic.moves_per_death, play(checkpoint, "safe", "normal", given.moves).moves_per_death
        about = f"{rules.size}×{rules.size}", len(rules.pieces), f"`{checkpoint.borrowed_from or 'its own'}`"
        print(
            row(f"`{rules.name}`", *about, *lives, round(lives[1].value / lives[0].value)),
            flush=True,
        )


if __name__ == "__main__":
    main()
