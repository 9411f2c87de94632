"""Tables in Markdown, as the manual shows them. Print each row when its figures are ready."""

from blockenv.evaluation import Estimate


def heading(*names: str, words: int = 1) -> str:
    """Return a table's first two lines. The first `words` columns hold text, and the others figures."""
    return row(*names) + "\n|" + "---|" * words + "--:|" * (len(names) - words)


def row(*cells: object) -> str:
    """Return a line of a table. Numbers get thousands separators, and a float three significant digits."""
    return f"| {' | '.join(map(_cell, cells))} |"


def verdict(met: bool) -> str:
    """Return the word that says whether a figure met its target."""
    return "met" if met else "MISSED"


def rounded(figure: float) -> str:
    """Return the figure to three significant digits, with no exponent."""
    return f"{float(f'{figure:.3g}'):,.10g}"


def _cell(value: object) -> str:
    if isinstance(value, Estimate):
        centre, low, high = map(rounded, value)
        return f"over {low}" if centre == "inf" else f"{centre} ({low}–{high})"
    return (
        rounded(value) if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else str(value)
    )
