"""The progress of long work, on standard error: a bar on a terminal, and lines in a log."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LOG_LINES = 30


@contextlib.contextmanager
def progress_bar(title: str, *, lasting: bool = False) -> Iterator[Callable[[float, str | None], None]]:
    """Gives a function to call with the share of the work that is done, and a new note or None.

    A `lasting` bar stays on the screen, and a log gets each of its notes. Otherwise it gets one now and then.
    """
    console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
    name, note = (TextColumn(f"{{task.fields[{field}]}}", markup=False) for field in ("title", "note"))
    columns = name, BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), note
    bar = Progress(*columns, console=console, transient=not lasting, refresh_per_second=4)
    task = bar.add_task("", total=1, title=title, note="")
    logged_at = time.monotonic()

    def update(share: float, note: str | None) -> None:
        nonlocal logged_at
        bar.update(task, completed=share)
        if note is None:
            return
        bar.update(task, note=note)
        if not console.is_terminal and (lasting or time.monotonic() > logged_at + _SECONDS_BETWEEN_LOG_LINES):
            console.print(f"{title}: {share:.0%}, {note}")
            logged_at = time.monotonic()

    with bar if console.is_terminal else contextlib.nullcontext():
        yield update
