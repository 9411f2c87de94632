"""Measuring a par for new rules."""

from typing import NamedTuple

from blockenv.evaluation.benchmark import evaluate
from blockenv.rules import RulesSource


class Par(NamedTuple):
    """A par, and the median score of `classic` on boards 1 to 200 that it comes from."""

    par: int
    median: float

    def __str__(self) -> str:
        return f"par = {self.par}  # classic's median score on boards 1 to 200 is {self.median:,}"


def measure_par(game: RulesSource) -> Par:
    """The median to the nearest hundred, halves going up. Where that would be 0, to the nearest point."""
    median = float(evaluate("classic", game).median)
    return Par(int(median + 50) // 100 * 100 or int(median + 0.5), median)
