"""Draw the hint's two pictures, from long games of the shipped weights.

Run it from the project's folder: python -m benchmarks.hint_pictures
It plays those that `benchmarks.hint_survival` has not, which can take an hour.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from benchmarks.hint_survival import kept_log, risk_discount
from benchmarks.long_games import Log, is_measurable
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.cli.benchmark import DEFAULT_GAMES
from blockenv.rules import PRESETS, load_rules

IMAGES = Path("docs/images")
GROUPS = 4
_GOAL_MARKS = {"safe": "o", "points": "D"}
_OTHER_PRICES = {"safe": (0.2, 480_000), "points": (0.2, 48_000)}
"""For each goal, a factor on its price, and the moves to play at that."""


class Run(NamedTuple):
    """A log, with the goal that it played and the factor on that goal's price."""

    goal: str
    price: float
    log: Log


def runs(game: str) -> Iterator[Run]:
    """A game's shipped weights, at their own prices and at others."""
    checkpoint = shipped_checkpoint(game)
    for goal, (price, moves) in _OTHER_PRICES.items():
        yield Run(goal, 1, kept_log(checkpoint, goal))
        yield Run(goal, price, kept_log(checkpoint, goal, moves, price))


def draw_goals() -> Figure:
    """Points a move against moves per death. Each goal's networks play at their own price and at others."""
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, game in zip(figure.subplots(1, len(DEFAULT_GAMES)), DEFAULT_GAMES, strict=True):
        played = sorted(runs(game), key=lambda run: run.log.moves_per_death.value)
        lives, lows, highs = np.array([run.log.moves_per_death for run in played]).T
        points = [run.log.points.sum() / run.log.moves for run in played]
        axes.errorbar(
            lives, points, xerr=(lives - lows, highs - lives), color="0.55", marker=".", linewidth=1
        )
        for run, life, score in zip(played, lives, points, strict=True):
            if run.price == 1:
                axes.plot(life, score, _GOAL_MARKS[run.goal], markersize=9, zorder=3)
                axes.annotate(run.goal, (life, score), xytext=(7, 7), textcoords="offset points")
        axes.set(title=load_rules(game).title, xlabel="moves per death", ylabel="points a move", xscale="log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.margins(0.12)
        axes.grid(alpha=0.3, which="both")
    return figure


def grouped(risks: NDArray[Any], outcomes: NDArray[Any]) -> NDArray[Any]:
    """Sort boards into groups of equal total risk. Gives each group's mean risk, and its mean outcome."""
    order = np.argsort(risks)
    cuts = np.searchsorted(risks[order].cumsum(), risks.sum() * np.arange(1, GROUPS) / GROUPS)
    return np.array([(risks[rows].mean(), outcomes[rows].mean()) for rows in np.split(order, cuts)]).T


def draw_risk() -> Figure:
    """The risk against what followed it, for each goal's own games."""
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    span = np.array([1e-7, 0.4])
    for axes, goal in zip(figure.subplots(1, len(_GOAL_MARKS)), _GOAL_MARKS, strict=True):
        axes.fill_between(span, span / 1.5, span * 1.5, color="0.88", label="within a factor of 1.5")
        for game in (name for name in PRESETS if is_measurable(load_rules(name))):
            checkpoint = shipped_checkpoint(game)
            risks, outcomes = grouped(
                *kept_log(checkpoint, goal).risks_and_outcomes(risk_discount(checkpoint))
            )
            axes.loglog(risks, outcomes, marker=".", linewidth=1, label=game)
            print(f"{game}, {goal}: outcome ÷ risk by group {np.round(outcomes / risks, 2)}")
        axes.set(title=goal, xlabel="risk", ylabel="chance of a loss that followed", xlim=span, ylim=span)
        axes.legend(frameon=False)
    return figure


def main() -> None:
    """Write both pictures."""
    draw_goals().savefig(IMAGES / "goals.png", dpi=100)
    draw_risk().savefig(IMAGES / "risk.png", dpi=100)


if __name__ == "__main__":
    main()
