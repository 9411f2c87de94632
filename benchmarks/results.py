"""Rank every class of agent on the par boards of both games, and rewrite that table in docs/results.md.

Run it from the project's folder: python -m benchmarks.results
It first trains whatever `benchmarks.baselines` has not, which can take hours.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks.baselines.learners import FOLDER, SEEDS, Budget, kept_run
from benchmarks.markdown import heading, row
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.evaluation import Estimate, evaluate
from blockenv.files import write_atomically
from examples.tree_search import TreeSearch

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
GAMES = ("fit", "puzzle")
# Each name maps to its class, which the page explains.
AGENTS = {"hint": 3, "points": 3, "ppo": 2, "tips": 3, "classic": 2, "greedy": 2, "random": 1}
LEARNERS = {"placement-ppo": 1, "placement-dqn": 1, "dense-ppo": 1, "afterstate-ppo": 2}
_CLASSES = AGENTS | LEARNERS | {"tree search": 3}
_TABLE = re.compile(r"(?<=<!-- table -->\n).*?(?=<!-- end of table -->)", re.DOTALL)


class Figures(NamedTuple):
    """An agent's cells for one game."""

    mean: Estimate
    at_par: int | None
    moves_per_death: Estimate | str


def measure(agent: str, game: str) -> Figures:
    """Return an agent's figures. A learner's are those of its middle seed."""
    if agent in LEARNERS:
        runs = [kept_run(FOLDER, agent, game, seed, Budget()) for seed in range(SEEDS)]
        run = sorted(runs, key=lambda each: each.mean.value)[SEEDS // 2]
        return Figures(run.mean, run.at_par, run.moves_per_death)
    result = evaluate(agent if agent in AGENTS else TreeSearch(), game)
    seldom_dies = agent in ("hint", "points")
    survival = "[below](#long-games)" if seldom_dies else result.moves_per_death
    return Figures(result.estimates["mean"], result.reached_par, survival)


def table(agents: Iterable[str]) -> str:
    """Return the agents' table, ranked by mean score in the first game."""
    figures = {agent: [measure(agent, game) for game in GAMES] for agent in agents}
    columns = [name for game in GAMES for name in (f"`{game}`: mean score", "at par", "moves per death")]
    lines = [heading("agent", "class", *columns)]
    for agent in sorted(figures, key=lambda each: -figures[each][0].mean.value):
        cells = [cell for each in figures[agent] for cell in each]
        lines.append(row(f"`{agent}`" if agent in AGENTS else agent, _CLASSES[agent], *cells))
    return "\n".join(lines)


def hashes(game: str) -> str:
    """Return the line that says which rules and shipped weights were measured."""
    checkpoint = shipped_checkpoint(game)
    return f"- `{game}`: rules `{checkpoint.rules.fingerprint}`, weights `{checkpoint.digest}`"


def with_table(page: str, text: str) -> str:
    """Return the page with this text between its two marks."""
    rewritten, count = _TABLE.subn(lambda _: f"\n{text}\n\n", page)
    if count != 1:
        raise ValueError("the page needs one <!-- table --> line and one <!-- end of table --> line")
    return rewritten


def main() -> None:
    """Measure every agent, and rewrite the page."""
    text = "\n".join([table(_CLASSES), "", *map(hashes, GAMES)])
    print(text)
    write_atomically(PAGE, with_table(PAGE.read_text(encoding="utf-8"), text))


if __name__ == "__main__":
    main()
