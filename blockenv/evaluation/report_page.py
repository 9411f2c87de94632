"""A report as one HTML page, with its charts. It needs no other file and runs no script."""

import base64
import io
import itertools
import warnings
from collections.abc import Callable, Sequence
from importlib import resources
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter
from scipy import stats

from blockenv.evaluation.results import Result
from blockenv.evaluation.tables import benchmark_section, by_game

# With these escaped, nothing inside the JSON can end its element.
_JSON_IN_HTML = {ord(character): f"\\u{ord(character):04x}" for character in "<>&'"}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
_MAX_DOTS = 200
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "blockenv",
    "text.parse_math": False,  # A $ in an agent's name is only a $.
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def report_page(results: Sequence[Result], report_json: str) -> str:
    """Return the page. It also holds the JSON report, so that `read_report` can read it."""
    games = [
        {
            "section": benchmark_section(group),
            "results": group,
            "survival_chart": _chart(_draw_survival, group),
            "score_chart": _chart(_draw_scores, group),
        }
        for group in by_game(results)
    ]
    source = resources.files("blockenv.evaluation").joinpath("page.html.jinja").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(games=games, report_json=report_json.translate(_JSON_IN_HTML))


def survival_curve(result: Result) -> tuple[list[float], list[float]]:
    """Return the Kaplan–Meier curve: moves, and the share alive after them. Only a death lowers it."""
    lengths = [game.moves for game in result.games]
    games = stats.CensoredData.right_censored(lengths, [game.end != "dead" for game in result.games])
    alive = stats.ecdf(games).sf
    return [0, *alive.quantiles.tolist()], [1, *alive.probabilities.tolist()]


def _chart(draw: Callable[[Axes, Sequence[Result]], None], results: Sequence[Result]) -> str:
    """Return a chart as SVG, in base 64."""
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
    return base64.b64encode(svg.getvalue()).decode()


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
        dots = scores[np.linspace(0, len(scores) - 1, min(len(scores), _MAX_DOTS)).round().astype(int)]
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
