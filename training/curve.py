"""The picture of a run's learning curve."""

import io
import math

from blockenv.training.run_state import Row

_BOOKKEEPING = ("stage", "rounds", "steps", "minutes", "cpu_minutes", "memory_mb")
_COLUMNS = 2


def draw_curve(title: str, history: list[Row]) -> bytes:
    """A PNG with a panel for each result of the PPO stage's checks, and for each of the search stage's metrics."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    searched = {name: None for row in history if row["stage"] == "search" for name in row}
    panels = [("ppo", name) for name in ("moves_per_death", "median_score") if name in history[0]]
    panels += [("search", name) for name in searched if name not in _BOOKKEEPING]
    rows = math.ceil(len(panels) / _COLUMNS)
    figure = Figure(figsize=(5 * _COLUMNS, 3 * rows + 0.4), layout="constrained")
    figure.suptitle(title, parse_math=False)
    for number, (stage, name) in enumerate(panels, 1):
        counted = "steps" if stage == "ppo" else "rounds"
        points = [(row[counted], row[name]) for row in history if row["stage"] == stage and name in row]
        axes = figure.add_subplot(rows, _COLUMNS, number)
        axes.plot(*zip(*points, strict=True), marker=".", color="C0" if stage == "ppo" else "C1")
        heading = "PPO stage, validation boards" if stage == "ppo" else "Search stage"
        axes.set(title=f"{heading}: {name.replace('_', ' ')}", xlabel=counted)
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
