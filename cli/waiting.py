"""What a user sees, on standard error, while a command works: a progress bar, and a notice of compiling."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from blockenv.compiler.watching import on_first_compile

_SECONDS_BETWEEN_LOG_LINES = 30


@contextlib.contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int, str], None]]:
    """Gives a function to call with the work done and a note. A log gets a line now and then, and no bar."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[note]}", markup=False),
        TimeRemainingColumn(),
    )
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4)
    task = bar.add_task(title, total=total, note="")
    due = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES

    def update(done: int, note: str) -> None:
        nonlocal due
        bar.update(task, completed=done, note=note)
        if not console.is_terminal and time.monotonic() > due:
            print(f"{title}: {done / total:.0%}, {note}", file=sys.stderr, flush=True)
            due = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES

    with bar if console.is_terminal else contextlib.nullcontext():
        yield update


def compile_notice() -> Any:
    """A context in which the first compilation is announced."""
    notice = "Compiling, which takes a while; later runs reuse the result."
    return on_first_compile(lambda: print(notice, file=sys.stderr, flush=True))


@contextlib.contextmanager
def sigterm_as_ctrl_c() -> Iterator[list[int]]:
    """Make SIGTERM interrupt as Ctrl-C does. The list that this gives ends with the signal that came."""
    signals: list[int] = [signal.SIGINT]

    def interrupt(number: int, _: object) -> None:
        signals.append(number)
        raise KeyboardInterrupt

    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, interrupt))
        yield signals
