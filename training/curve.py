"""The picture of a run's learning curve."""

import io
import math

from blockenv.training.state import Row

_BOOKKEEPING = ("stage", "rounds", "steps", "minutes", "cpu_minutes", "memory_mb")
_COLUMNS = 2


def draw_curve(title: str, history: list[Row]) -> bytes:
    """A PNG with a panel for each result of the PPO stage's checks and each metric of the search stage."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, MaxNLocator

    searched = {name: None for row in history if row["stage"] == "search" for name in row}
    panels: list[tuple[str, str]] = []
    panels += [("ppo", name) for name in ("moves_per_death", "median_score") if name in history[0]]
    results_first = sorted(searched, key=lambda name: name.endswith("loss"))
    panels += [("search", name) for name in results_first if name not in _BOOKKEEPING]
    rows = math.ceil(len(panels) / _COLUMNS)
    height = 3.2 * rows + 0.4
    figure = Figure(figsize=(5.5 * _COLUMNS, height))
    # Fixed margins, because a layout engine would draw everything twice.
    figure.subplots_adjust(left=0.08, right=0.97, bottom=0.55 / height, top=1 - 0.8 / height, hspace=0.45)
    figure.suptitle(title, y=1 - 0.15 / height, parse_math=False)
    for number, (stage, name) in enumerate(panels, 1):
        counted = "steps" if stage == "ppo" else "rounds"
        points = [(row[counted], row[name]) for row in history if row["stage"] == stage and name in row]
        axes = figure.add_subplot(rows, _COLUMNS, number)
        axes.plot(*zip(*points, strict=True), marker=".", color="C0" if stage == "ppo" else "C1")
        heading = "PPO stage, validation boards" if stage == "ppo" else "Search stage"
        axes.set(title=f"{heading}: {name.replace('_', ' ')}", xlabel=counted)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
