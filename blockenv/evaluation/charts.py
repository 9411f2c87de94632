"""A report's two charts, as SVG."""

import io
import itertools
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter
from scipy import stats

from blockenv.evaluation.result import Result

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_MOST_DOTS = 200
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "blockenv",
    "text.parse_math": False,  # A $ in an agent's name is only a $.
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def survival_chart(results: Sequence[Result]) -> bytes:
    """The share of games still alive after each move."""
    return _chart(_draw_survival, results)


def score_chart(results: Sequence[Result]) -> bytes:
    """Each agent's scores beside par."""
    return _chart(_draw_scores, results)


def survival_curve(result: Result) -> tuple[list[float], list[float]]:
    """Moves, and Kaplan and Meier's share alive after them. A game that did not end dead only drops out."""
    lengths = [game.moves for game in result.games]
    games = stats.CensoredData.right_censored(lengths, [game.end != "dead" for game in result.games])
    alive = stats.ecdf(games).sf
    return [0, *alive.quantiles.tolist()], [1, *alive.probabilities.tolist()]


def _chart(draw: Callable[[Axes, Sequence[Result]], None], results: Sequence[Result]) -> bytes:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text, with its own fonts.
        figure = Figure((5.6, max(3.6, 0.35 * len(results))), layout="constrained")
        axes = figure.add_subplot(xscale="log")
        draw(axes, results)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.grid(axis="x", alpha=0.25)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def _draw_survival(axes: Axes, results: Sequence[Result]) -> None:
    lines = [
        axes.step(*survival_curve(result), where="post", color=colour, linewidth=1.8)[0]
        for result, colour in zip(results, itertools.cycle(_COLOURS))
    ]
    axes.set(
        xlabel="moves", ylabel="games still alive", xlim=(1, max(results[0].max_moves, 10)), ylim=(0, 1.03)
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(lines, [_short(result) for result in results], loc="lower left", frameon=False)


def _draw_scores(axes: Axes, results: Sequence[Result]) -> None:
    marks = [results[0].par or 10]
    for row, (result, colour) in enumerate(zip(results, itertools.cycle(_COLOURS))):
        scores = np.sort(np.maximum(result.scores, 1))  # The axis is logarithmic.
        dots = scores[np.linspace(0, len(scores) - 1, min(len(scores), _MOST_DOTS)).round().astype(int)]
        jitter = np.random.default_rng(row).uniform(-0.3, 0.3, len(dots))
        axes.plot(dots, row + jitter, ".", color=colour, alpha=0.45, markeredgewidth=0)
        low, middle, high = np.percentile(scores, [25, 50, 75])
        axes.plot([low, high], [row, row], color="black", linewidth=1.5)
        axes.plot(middle, row, "o", color="white", markeredgecolor="black")
        marks += [scores[0], scores[-1]]
    if par := results[0].par:
        axes.axvline(par, color="black", linestyle="--", linewidth=1)
        axes.text(par, 1.01, f"par {par:,}", transform=axes.get_xaxis_transform(), ha="center")
    axes.set_yticks(range(len(results)), [_short(result) for result in results])
    axes.set(xlabel="score", xlim=(min(marks) / 3.2, max(marks) * 3.2), ylim=(len(results) - 0.5, -0.5))


def _short(result: Result) -> str:
    return result.label if len(result.label) <= 24 else f"…{result.label[-23:]}"
