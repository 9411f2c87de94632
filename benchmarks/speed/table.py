"""A row of the speed table, and how the table is printed."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from benchmarks.markdown import heading, rounded, row, verdict

GAMES = {"fit": "blockenv:BlockFit-v0", "puzzle": "blockenv:BlockPuzzle-v0"}

Round = Callable[[], float]
"""A short timed run, which returns a rate."""


class Row(NamedTuple):
    """One figure for each game, and the figures that they are compared with.

    Attributes:
        ours, theirs: a figure for each of `GAMES`.
        least, most: the target for `ours / theirs`, if there is one.
    """

    what: str
    ours: Sequence[float]
    against: str
    theirs: Sequence[float]
    least: float | None = None
    most: float | None = None

    @property
    def ratios(self) -> list[float]:
        """Ours over theirs, for each game."""
        return [ours / theirs for ours, theirs in zip(self.ours, self.theirs, strict=True)]

    @property
    def missed(self) -> bool:
        """Whether either game misses the target."""
        return min(self.ratios) < (self.least or 0) or max(self.ratios) > (self.most or float("inf"))


def best_rates(rounds: Mapping[str, Round], repeats: int) -> dict[str, float]:
    """Return each round's best rate. They take turns, so that a busy moment falls on all of them."""
    turns = [{name: play() for name, play in rounds.items()} for _ in range(repeats)]
    return {name: max(turn[name] for turn in turns) for name in rounds}


def for_each_game(rates: Mapping[str, float], name: str) -> list[float]:
    """Return the rate called `"GAME name"` for each game, or the one called `name` for both."""
    return [rates[name] if name in rates else rates[f"{game} {name}"] for game in GAMES]


HEADING = heading("what", *(f"`{game}`" for game in GAMES), "against", "its figure", "ratios", "target")


def markdown(measured: Row) -> str:
    """Return the row as a line under `HEADING`."""
    target = f"≥ {measured.least}" if measured.least else f"≤ {measured.most}" if measured.most else ""
    return row(
        measured.what,
        *map(rounded, measured.ours),
        measured.against,
        " / ".join(map(rounded, dict.fromkeys(measured.theirs))),
        " / ".join(map(rounded, measured.ratios)),
        target and f"{target}: {verdict(not measured.missed)}",
    )
