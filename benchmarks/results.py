"""Rank every class of agent on the par boards of both games, and rewrite the tables of docs/results.md.

Run it from the project's folder: python -m benchmarks.results
It first does whatever `benchmarks.baselines` and `benchmarks.hint_survival` have not, which can take hours.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.baselines.learners import FOLDER, SEEDS, Budget, kept_run
from benchmarks.hint_survival import kept_log
from benchmarks.markdown import heading, rounded, row
from blockenv import load_rules
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.cli.benchmark import DEFAULT_GAMES
from blockenv.evaluation import Estimate, Result, evaluate
from blockenv.files import write_atomically
from examples.tree_search import TreeSearch

AGENTS = {"hint": 3, "points": 3, "ppo": 2, "tips": 3, "classic": 2, "greedy": 2, "random": 1}
LEARNERS = {"placement-ppo": 1, "placement-dqn": 1, "dense-ppo": 1, "afterstate-ppo": 2}
"""Both give each one's class."""
PAGE = Path(__file__).parents[1] / "docs" / "results.md"
_GOALS = {"hint": "safe", "points": "points"}
_TABLES = re.compile(r"(?<=<!-- tables -->\n).*?(?=<!-- end of tables -->)", re.DOTALL)


class Standing(NamedTuple):
    """A row of a ranking."""

    agent: str
    agent_class: int
    mean: Estimate
    at_par: str
    moves_per_death: Estimate


def shipped_standing(agent: str, game: str) -> Standing:
    """The hint hardly ever dies in these games, so its moves per death are from long ones."""
    standing = _standing(f"`{agent}`", AGENTS[agent], evaluate(agent, game))
    if agent not in _GOALS:
        return standing
    return standing._replace(
        moves_per_death=kept_log(shipped_checkpoint(game), _GOALS[agent]).moves_per_death
    )


def table(standings: Iterable[Standing]) -> str:
    """The ranking, by mean score."""
    ranked = sorted(standings, key=lambda each: -each.mean.value)
    columns = "agent", "class", "mean score", "boards at par", "moves per death"
    return "\n".join([heading(*columns), *(row(*each) for each in ranked)])


def with_tables(page: str, tables: str) -> str:
    """The page with other tables between its two marks."""
    text, count = _TABLES.subn(lambda _: f"{tables}\n", page)
    if count != 1:
        raise ValueError("the page needs one <!-- tables --> line and one <!-- end of tables --> line")
    return text


def _standing(name: str, agent_class: int, result: Result) -> Standing:
    at_par = f"{result.reached_par}/{len(result.games)}"
    return Standing(name, agent_class, result.estimates["mean"], at_par, result.moves_per_death)


def _standings(game: str) -> Iterator[Standing]:
    yield from (shipped_standing(agent, game) for agent in AGENTS)
    yield _standing("tree search", 3, evaluate(TreeSearch(), game))
    for learner, agent_class in LEARNERS.items():
        runs = [kept_run(FOLDER, learner, game, seed, Budget()) for seed in range(SEEDS)]
        run = sorted(runs, key=lambda each: each.mean.value)[SEEDS // 2]
        yield Standing(learner, agent_class, run.mean, f"{run.at_par}/{Budget().boards}", run.moves_per_death)


def _section(game: str) -> str:
    rules = load_rules(game)
    hashes = f"Rules `{rules.fingerprint}`, shipped weights `{shipped_checkpoint(game).digest}`."
    return f"\n### {rules.title}, par {rounded(rules.par or 0)}\n\n{table(_standings(game))}\n\n{hashes}\n"


def main() -> None:
    """Measure, and rewrite the page."""
    tables = "".join(map(_section, DEFAULT_GAMES))
    print(tables)
    write_atomically(PAGE, with_tables(PAGE.read_text(encoding="utf-8"), tables))


if __name__ == "__main__":
    main()
