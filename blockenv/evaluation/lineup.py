"""A benchmark of several agents on several games: who plays what, and what is kept if it stops early."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from blockenv.agents.registry import NAMES
from blockenv.agents.transfer import checkpoint_for
from blockenv.evaluation.entrant import Entrant
from blockenv.evaluation.errors import AgentError, Interrupted
from blockenv.evaluation.result import Result
from blockenv.evaluation.tables import has_figures
from blockenv.rules import Rules, load_rules

T = TypeVar("T")

MAIN_GAMES = ("fit", "puzzle")
DEFAULT_AGENTS = ("hint", "points", "ppo", "classic")


def line_up(names: Sequence[str], games: Sequence[str], effort: str, seed: int) -> list[Entrant]:
    """An entrant for each agent and game, all loaded, so that a mistake shows before any game is played.

    With no games, an agent that carries its rules decides; otherwise both main games are played. With no
    names it is the hint under each goal that the game's checkpoint has, beside `ppo` and `classic`.
    """
    names, folder = list(dict.fromkeys(names)), Path.cwd()

    def load(name: str, rules: Rules | None = None) -> Entrant:
        # An agent that was loaded earlier may have changed the folder, from which names are looked up.
        with contextlib.nullcontext() if Path.cwd() == folder else contextlib.chdir(folder):
            return Entrant(name, rules, effort=effort, seed=seed)

    own = {} if games else {name: load(name) for name in names if name not in NAMES}
    chosen = [load_rules(game) for game in games] or [each.rules for each in own.values() if each.rules]
    entrants = []
    for rules in {_task(rules): rules for rules in chosen or map(load_rules, MAIN_GAMES)}.values():
        for name in names or _default_agents(rules):
            if name not in own:
                entrants.append(load(name, rules))
            elif _task(own[name].rules or rules) == _task(rules):
                entrants.append(own[name].at(rules))
    return entrants


def measure_each(
    entrants: Sequence[Entrant], measure: Callable[[Entrant, Sequence[T]], T]
) -> tuple[list[T], AgentError | KeyboardInterrupt | None]:
    """Each entrant's result, and what stopped the run early, if anything did. Nothing finished is lost.

    `measure` is also given the results before its own.
    """
    results: list[T] = []
    try:
        for entrant in entrants:
            results.append(measure(entrant, results))
    except (AgentError, Interrupted) as stop:
        return [*results, stop.result] if has_figures(stop.result) else results, stop
    except KeyboardInterrupt as stop:
        return results, stop
    return results, None


def untrained_notes(entrants: Sequence[Entrant]) -> list[str]:
    """A sentence for each game that is played with another game's networks."""
    checkpoints = (each.agent.checkpoint for each in entrants if each.ours)
    lenders = {each.rules.name: each.borrowed_from for each in checkpoints if each and each.borrowed_from}
    return [
        f"No agent is trained for {game}, so it borrows the {lender} networks. See `blockenv train`."
        for game, lender in lenders.items()
    ]


def check_gate(entrants: Sequence[Entrant]) -> None:
    """Refuse to ask for boards at par of a game that has no par."""
    for entrant in entrants:
        if entrant.rules and entrant.rules.par is None:
            raise ValueError(
                f"--min-par needs a par, and {entrant.rules.name} has none; see `blockenv rules`"
            )


def short_of_par(results: Sequence[Result], fewest: int, names: Sequence[str]) -> list[str]:
    """A sentence for each agent with too few boards at par. Of the default agents, only the hint counts."""
    held = [result for result in results if names or result.agent == "hint"]
    return [
        f"{result.label} reached par {result.par:,} on {result.reached_par:,} boards of {result.game}, "
        f"short of {fewest:,}"
        for result in held
        if (result.reached_par or 0) < fewest
    ]


def _task(rules: Rules) -> tuple[str, int | None]:
    """Rules that play alike are equal, but another par makes another benchmark."""
    return rules.fingerprint, rules.par


def _default_agents(rules: Rules) -> list[str]:
    return [name for name in DEFAULT_AGENTS if name != "points" or checkpoint_for(rules).points]
