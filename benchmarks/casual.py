"""How long each level of `casual` lasts in every preset, beside `random` and `tips`.

Run it from the project's folder: python -m benchmarks.casual
"""

import itertools
import sys

from benchmarks.markdown import heading, row, verdict
from blockenv.agents.casual import CASUAL_NAMES
from blockenv.evaluation import evaluate, validation_boards
from blockenv.rules import PRESETS

BOARDS = validation_boards(200, skip=1000)  # The temperatures were chosen on earlier ones.


def main() -> int:
    """Print the mean moves a game. The exit status is 1 unless the levels rise in order, past `tips`."""
    agents, missed = ("random", *CASUAL_NAMES, "tips"), False
    print(heading("game", *(f"`{agent}`" for agent in agents), "in order"))
    for game in PRESETS:
        _, *levels, tips = moves = [evaluate(agent, game, BOARDS).moves / len(BOARDS) for agent in agents]
        in_order = levels[-1] > tips and all(lower < higher for lower, higher in itertools.pairwise(levels))
        print(row(f"`{game}`", *moves, verdict(in_order)), flush=True)
        missed |= not in_order
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
