"""What a run shows on standard error: a bar on a terminal, and a line for each save in a log."""

from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from blockenv.training.runs.state import Row


class ProgressBar:
    """The progress of one stage."""

    def __init__(self, stage: str) -> None:
        self._stage = stage
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._bar = Progress(
            TextColumn(f"{stage:6}"),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}"),
            console=self._console,
            disable=not self._console.is_terminal,
            refresh_per_second=2,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("starting", total=1)

    def __enter__(self) -> Self:
        self._bar.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.__exit__(None, None, None)

    def advance_to(self, progress: float) -> None:
        """Move the bar to a fraction of the stage's budget."""
        self._bar.update(self._task, completed=progress)

    def report(self, progress: float, row: Row) -> None:
        """Tell of a row of the progress table that has just been saved."""
        note = f"{row['steps']:,} steps" if self._stage == "ppo" else f"round {row['rounds']:,}"
        if "moves_per_death" in row:
            note += (
                f", {row['moves_per_death']:,.0f} moves per death, median score {row['median_score']:,.0f}"
            )
        if "estimated_moves_per_death" in row:
            note += f", about {row['estimated_moves_per_death']:,.0f} moves per death"
        if not self._console.is_terminal:
            self._console.print(f"{self._stage} {progress:.0%}, {row['minutes']:.1f} min: {note}")
        elif self._stage != "ppo" or "moves_per_death" in row:
            self._bar.update(self._task, description=note)
