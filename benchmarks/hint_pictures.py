"""Draw the hint's two pictures, from endless games of the shipped weights.

Run it from the project's folder: python -m benchmarks.hint_pictures
It measures what `benchmarks.hint_survival` has not, which can take half an hour.
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.hint_survival import kept_means
from benchmarks.long_games import is_measurable
from blockenv.agents.checkpoint import shipped_checkpoint
from blockenv.cli.benchmark import DEFAULT_GAMES
from blockenv.rules import PRESETS, load_rules

IMAGES = Path("docs/images")
_GOAL_MARKS = {"safe": "o", "points": "D"}
_OTHER_PRICE, _OTHER_TRAYS = 0.2, 12_000
_LEAST_SHARE = 0.02  # A bin with less of the total risk is too thin to draw.


def draw_goals() -> Figure:
    """Points a move against moves per death. Each goal's networks play at their own price and at others."""
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, game in zip(figure.subplots(1, len(DEFAULT_GAMES)), DEFAULT_GAMES, strict=True):
        checkpoint = shipped_checkpoint(game)
        own = {goal: kept_means(checkpoint, goal) for goal in _GOAL_MARKS}
        others = [kept_means(checkpoint, goal, _OTHER_TRAYS, _OTHER_PRICE) for goal in _GOAL_MARKS]
        measured = sorted(
            (*each.moves_per_death, each.points.mean() / 3) for each in (*own.values(), *others)
        )
        lives, lows, highs, points = np.array(measured).T
        axes.errorbar(
            lives, points, xerr=(lives - lows, highs - lives), color="0.55", marker=".", linewidth=1
        )
        for goal, means in own.items():
            place = means.moves_per_death.value, means.points.mean() / 3
            axes.plot(*place, _GOAL_MARKS[goal], markersize=9, zorder=3)
            axes.annotate(goal, place, xytext=(7, 7), textcoords="offset points")
        axes.set(title=load_rules(game).title, xlabel="moves per death", ylabel="points a move", xscale="log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.margins(0.12)
        axes.grid(alpha=0.3, which="both")
    return figure


def draw_risk() -> Figure:
    """The risk against what followed it, for each goal's own games."""
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    span = np.array([1e-7, 0.4])
    for axes, goal in zip(figure.subplots(1, len(_GOAL_MARKS)), _GOAL_MARKS, strict=True):
        axes.fill_between(span, span / 1.25, span * 1.25, color="0.88", label="within a quarter")
        for game in (name for name in PRESETS if is_measurable(load_rules(name))):
            means = kept_means(shipped_checkpoint(game), goal)
            trays, risks, outcomes = (each.sum(axis=0) for each in (means.trays, means.risks, means.outcomes))
            shown = risks > _LEAST_SHARE * risks.sum()
            axes.loglog(
                risks[shown] / trays[shown],
                outcomes[shown] / trays[shown],
                marker=".",
                linewidth=1,
                label=game,
            )
        axes.set(title=goal, xlabel="risk", ylabel="chance of a loss that followed", xlim=span, ylim=span)
        axes.legend(frameon=False)
    return figure


def main() -> None:
    """Write both pictures."""
    draw_goals().savefig(IMAGES / "goals.png", dpi=100)
    draw_risk().savefig(IMAGES / "risk.png", dpi=100)


if __name__ == "__main__":
    main()
