"""Long work: showing its progress on standard error, and stopping it cleanly on a signal."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LOG_LINES = 30


@contextlib.contextmanager
def progress_bar(title: str, *, lasting: bool = False) -> Iterator[Callable[[float, str | None], None]]:
    """Show a bar, and yield a function that takes the share of the work done and a new note, or None.

    Outside a terminal, a note is printed now and then instead. A `lasting` bar stays on the screen
    afterwards, or prints every note.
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


_REPEAT_SECONDS = 1.0
"""`timeout` and some launchers pass a signal on twice, so one that follows this closely is the same one."""


class StopRequest:
    """A context that records the first SIGINT or SIGTERM in `signal`. A second one has its usual effect.

    With `interrupt`, the first also raises `KeyboardInterrupt`, for work that does not poll `signal`.
    """

    def __init__(self, *, interrupt: bool = False) -> None:
        self.signal: int | None = None
        self._interrupt = interrupt
        self._received_at = 0.0
        self._previous_handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGINT, signal.SIGTERM:
                self._previous_handlers[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self.signal is None:
            self.signal, self._received_at = number, time.monotonic()
            if self._interrupt:
                raise KeyboardInterrupt
        elif time.monotonic() - self._received_at > _REPEAT_SECONDS:
            self.__exit__()
            signal.raise_signal(number)
