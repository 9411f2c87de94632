"""Figures: the charts of the HTML report, and the one figure for a paper."""

import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter
from scipy import stats

from blockenv.evaluation import statistics
from blockenv.evaluation.comparison import Method, Summary, across_games, pool, summarise
from blockenv.evaluation.results import Result, by_game
from blockenv.evaluation.statistics import Estimate
from blockenv.evaluation.tables import game_names

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and markers serve print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv"
_MAX_DOTS = 200
_LONGEST_ROW_NAME = 12
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",  # These two keep text as text.
    "pdf.fonttype": 42,
    "svg.hashsalt": "blockenv",
    "text.parse_math": False,  # A $ in an agent's name is only a $.
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
}
_NO_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def survival_curve(*runs: Result) -> tuple[list[float], list[float]]:
    """Return the Kaplan–Meier curve: moves, and the share alive after them. Only a death lowers it."""
    games = [game for run in runs for game in run.games]
    lengths, censored = [game.moves for game in games], [game.end != "dead" for game in games]
    alive = stats.ecdf(stats.CensoredData.right_censored(lengths, censored)).sf
    return [0, *alive.quantiles.tolist()], [1, *alive.probabilities.tolist()]


class Figures:
    """Draws a report's results. A method has the same colour, dashes and marker in every figure."""

    def __init__(self, results: Sequence[Result]) -> None:
        self._results, self._games = results, game_names(results)
        self._names = list(dict.fromkeys(result.name for result in results))

    def for_paper(self, file_format: str) -> bytes:
        """Return each game's survival curves and mean scores, and any summary, as "svg", "pdf" or "png"."""
        games, summary = [pool(group) for group in by_game(self._results)], summarise(self._results)
        rows = len(games) + bool(summary)
        with _canvas(7, rows * max(2.2, 1 + 0.2 * len(self._names)) + 0.2 * len(self._names)) as figure:
            panels = figure.subplots(rows, 2, squeeze=False)
            for (left, right), methods in zip(panels, games, strict=False):
                left.set_title(_short(self._games[methods[0].first.task], 40), loc="left", weight="bold")
                self.survival(left, methods)
                self._mean_scores(right, methods)
            if summary:
                panels[-1, 0].set_title(f"The {summary[0].games} games with a par", loc="left", weight="bold")
                self._interquartile_means(panels[-1, 0], summary)
                self._chances(panels[-1, 1], summary)
            if max(map(len, self._names)) > _LONGEST_ROW_NAME:  # The legend alone then names the rows.
                for axes in (*panels[:, 1], *panels[len(games) :, 0]):
                    axes.set_yticks([])
            self._legend(figure, self._names)
            return _saved(figure, file_format)

    def chart(self, draw: Callable[[Axes, Sequence[Method]], None], methods: Sequence[Method]) -> bytes:
        """Return `survival` or `scores` for one game's methods, as SVG."""
        with _canvas(5.6, max(3.6, 0.35 * len(methods))) as figure:
            draw(figure.add_subplot(), methods)
            if draw == self.survival:
                self._legend(figure, [method.name for method in methods])
            return _saved(figure, "svg")

    def game_lengths(self) -> bytes:
        """Return each method's mean moves in each game, as SVG."""
        rows = {task: row for row, task in enumerate(self._games)}
        with _canvas(9, 1.4 + len(rows) * max(0.45, 0.1 * len(self._names))) as figure:
            axes, across = figure.add_subplot(), across_games(self._results)
            for index, methods in enumerate(across.values()):
                for method in methods:
                    row = rows[method.first.task] + 0.7 * ((index + 0.5) / len(across) - 0.5)
                    self._interval(axes, row, method.name, statistics.mean_of_runs(method.values("moves")))
            for row in range(1, len(rows)):
                axes.axhline(row - 0.5, color="black", alpha=0.15, linewidth=0.8)
            _name_rows(axes, [*self._games.values()])
            axes.set_xlim(max(axes.dataLim.xmin / 1.5, 0.5), 1.5 * axes.dataLim.xmax + 1)
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            _label_axis(axes, "mean moves a game")
            self._legend(figure, [*across])
            return _saved(figure, "svg")

    def survival(self, axes: Axes, methods: Sequence[Method]) -> None:
        """Draw each method's survival curve, and faintly those of its runs."""
        for method in methods:
            style: dict[str, Any] = self._style(method.name) | {"marker": None, "where": "post"}
            axes.step(*survival_curve(*method.runs), **style, linewidth=1.6)
            for run in method.runs if len(method.runs) > 1 else ():
                axes.step(*survival_curve(run), **style, linewidth=0.6, alpha=0.35)
        longest = max(methods[0].first.max_moves, 10)
        axes.set(xlim=(1, longest), xscale="log", ylabel="games still alive", ylim=(0, 1.03))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        _label_axis(axes, "moves")

    def scores(self, axes: Axes, methods: Sequence[Method]) -> None:
        """Draw a dot for each game's score, with the quartiles and par."""
        marks = [methods[0].first.par or 10]
        for row, method in enumerate(methods):
            scores = np.sort(np.maximum(method.values("score").ravel(), 1))  # The axis is logarithmic.
            dots = scores[np.linspace(0, len(scores) - 1, min(len(scores), _MAX_DOTS)).round().astype(int)]
            jitter, colour = (
                np.random.default_rng(row).uniform(-0.3, 0.3, len(dots)),
                self._colour(method.name),
            )
            axes.plot(dots, row + jitter, ".", color=colour, alpha=0.45, markeredgewidth=0)
            low, middle, high = np.percentile(scores, [25, 50, 75])
            axes.plot([low, high], [row, row], color="black", linewidth=1.5)
            axes.plot(middle, row, "o", color="white", markeredgecolor="black")
            marks += [scores[0], scores[-1]]
        _mark_par(axes, methods[0].first.par)
        _name_rows(axes, [method.name for method in methods])
        axes.set(xscale="log", xlim=(min(marks) / 3.2, max(marks) * 3.2))
        _label_axis(axes, "score")

    def _mean_scores(self, axes: Axes, methods: Sequence[Method]) -> None:
        for row, method in enumerate(methods):
            self._interval(axes, row, method.name, method.estimates["mean"])
            if len(means := [run.mean for run in method.runs]) > 1:
                axes.plot(
                    means, [row + 0.25] * len(means), "|", color=self._colour(method.name), markersize=5
                )
        _mark_par(axes, methods[0].first.par)
        _name_rows(axes, [method.name for method in methods])
        _label_axis(axes, "mean score")

    def _interquartile_means(self, axes: Axes, summary: Sequence[Summary]) -> None:
        for row, each in enumerate(summary):
            self._interval(axes, row, each.label, each.interquartile_mean)
        _name_rows(axes, [each.label for each in summary])
        _label_axis(axes, "interquartile mean of score ÷ par")

    def _chances(self, axes: Axes, summary: Sequence[Summary]) -> None:
        for row, each in enumerate(summary):
            if each.chance:
                self._interval(axes, row, each.label, each.chance)
        axes.axvline(0.5, color="black", linestyle="--", linewidth=0.8)
        _name_rows(axes, [each.label for each in summary])
        axes.set(xlim=(-0.04, 1.04), visible=len(summary) > 1)
        axes.set_xlabel(textwrap.fill(f"chance that {_short(summary[0].label)} beats it", 36))
        axes.xaxis.set_major_formatter(PercentFormatter(1))

    def _interval(self, axes: Axes, row: float, name: str, estimate: Estimate) -> None:
        if math.isfinite(estimate.high):
            axes.plot([max(estimate.low, 0), estimate.high], [row, row], color=self._colour(name))
        axes.plot(estimate.value, row, **self._style(name), markersize=4.5)

    def _legend(self, figure: Figure, names: Sequence[str]) -> None:
        width = max(map(len, names))
        columns = max(1, int(13 * figure.get_figwidth()) // (width + 9))
        lines = [Line2D([], [], **self._style(name), markersize=4.5) for name in names]
        legend = figure.legend(lines, ["-"] * len(lines), loc="outside lower center", ncols=columns)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(textwrap.fill(name, 70, max_lines=2))  # Given above, a leading _ would hide a name.

    def _colour(self, name: str) -> str:
        return _COLOURS[self._names.index(name) % len(_COLOURS)]

    def _style(self, name: str) -> dict[str, Any]:
        index = self._names.index(name)
        dashes, marker = _DASHES[index % len(_DASHES)], _MARKERS[index % len(_MARKERS)]
        return {"color": self._colour(name), "linestyle": dashes, "marker": marker}


@contextlib.contextmanager
def _canvas(width: float, height: float) -> Iterator[Figure]:
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # An SVG's viewer draws the text with its own fonts.
        yield Figure((width, height), layout="constrained")


def _saved(figure: Figure, file_format: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=file_format, dpi=200, metadata=_NO_DATE[file_format])
    return file.getvalue()


def _label_axis(axes: Axes, label: str) -> None:
    """Finish the horizontal axis. Unless it is logarithmic, it starts at 0."""
    if axes.get_xscale() == "linear":
        axes.set_xlim(0, 1.08 * axes.dataLim.xmax or 1)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 4, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(axis="x", alpha=0.25)
    axes.set_xlabel(label)


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [_short(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def _mark_par(axes: Axes, par: int | None) -> None:
    if par:
        axes.axvline(par, color="black", linestyle="--", linewidth=0.8)
        axes.text(par, 1.01, f"par {par:,}", transform=axes.get_xaxis_transform(), ha="center", va="bottom")


def _short(name: str, most: int = 24) -> str:
    return name if len(name) <= most else f"…{name[1 - most :]}"
