"""The hint's estimated risk against the deaths that followed, from the logs of `benchmarks.hint_survival`.

Run it from the project's folder: python -m benchmarks.hint_risk
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from benchmarks.hint_survival import LOGS
from blockenv.agents.checkpoint import shipped_checkpoint

PICTURE = Path("docs/images/risk.png")
GROUPS = 4
FEWEST_DEATHS = 10


def read(path: Path) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """For each board of the games that ended: its risk, what the death after it counts for, and its game."""
    log, checkpoint = np.load(path), shipped_checkpoint(path.stem)
    if log["weights"] != checkpoint.digest:
        sys.exit(f"{path} is from other weights; run benchmarks.hint_survival again")
    discount, trays = checkpoint.training["settings"]["search"]["discount"], log["trays"]
    games = np.repeat(np.arange(len(trays)), trays)
    trays_left = np.concatenate([np.arange(count)[::-1] for count in trays])
    return log["risks"], discount**trays_left * (games < log["deaths"]), games


def groups(risks: NDArray[Any], outcomes: NDArray[Any], games: NDArray[Any]) -> NDArray[Any]:
    """Sort boards into groups of equal total risk. A row for each: its mean risk, and its mean outcome with
    a 95% interval, from resampling whole games."""
    order = np.argsort(risks)
    group = np.empty(len(risks), int)
    group[order] = np.minimum(np.cumsum(risks[order]) / risks.sum() * GROUPS, GROUPS - 1)
    count = games.max() + 1
    draws, rows = np.random.default_rng(0).integers(count, size=(2000, count)), []
    for chosen in (group == each for each in range(GROUPS)):
        expected, followed = (np.bincount(games, values * chosen, count) for values in (risks, outcomes))
        low, high = np.quantile(followed[draws].sum(1) / expected[draws].sum(1), [0.025, 0.975])
        rows.append(risks[chosen].mean() * np.array([1, followed.sum() / expected.sum(), low, high]))
    return np.array(rows)


def main() -> None:
    """Draw the picture, and print how many times the estimate the deaths were."""
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes, span = figure.subplots(), np.array([1e-5, 1])
    axes.fill_between(span, span / 2, span * 2, color="0.9", label="within a factor of two")
    axes.loglog(span, span, color="0.6", linewidth=1)
    for path, marker in zip(sorted(LOGS.glob("*.npz")), "os^Dv", strict=False):
        risks, outcomes, games = read(path)
        if np.count_nonzero(outcomes == 1) < FEWEST_DEATHS:
            continue
        estimated, real, low, high = groups(risks, outcomes, games).T
        axes.errorbar(estimated, real, (real - low, high - real), marker=marker, linewidth=1, label=path.stem)
        overall, by_group = outcomes.sum() / risks.sum(), np.round(real / estimated, 2)
        print(f"{path.stem}: {overall:.2f} in all, and {by_group} by group")
    axes.set(xlabel="estimated risk", ylabel="deaths that followed, discounted", xlim=span, ylim=span)
    axes.legend(frameon=False)
    figure.savefig(PICTURE, dpi=110)


if __name__ == "__main__":
    main()
