"""Train for ten minutes on one core from `fit`'s checkpoint and from nothing, and draw both curves.

Run it from the project's folder: python -m benchmarks.fine_tuning
It keeps its runs, whose checkpoints `benchmarks.borrowed --agent` measures.
"""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.training import progress_table
from blockenv.training import TrainingSettings, train

GAME = Path(__file__).parent / "games" / "seven.toml"
FOLDER, PICTURE = Path("runs/fine-tuning"), Path("docs/images/fine-tuning.png")
STARTS = {"from-fit": "fit", "fresh": None}
_PANELS = {
    "moves_per_death": "PPO stage: the policy alone, in its checks",
    "estimated_moves_per_death": "Search stage: the hint, by its running estimate",
}


def main() -> None:
    """Train what is not yet trained, and write the picture."""
    for name, start in STARTS.items():
        if not (FOLDER / name).exists():
            train(GAME, FOLDER / name, TrainingSettings(minutes=10), start=start, jobs=1)
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (column, title) in zip(figure.subplots(1, len(_PANELS)), _PANELS.items(), strict=True):
        for name in STARTS:
            saves = [save for save in progress_table(FOLDER / name) if save[column]]
            minutes, lives = ([float(save[key]) for save in saves] for key in ("minutes", column))
            axes.plot(minutes, lives, marker=".", label=name.replace("-", " "))
        axes.set(title=title, xlabel="minutes of training", ylabel="moves per death", ylim=0)
        axes.grid(alpha=0.3)
        axes.legend(frameon=False)
    figure.savefig(PICTURE, dpi=100)


if __name__ == "__main__":
    main()
