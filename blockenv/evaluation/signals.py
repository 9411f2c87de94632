"""Ctrl-C and SIGTERM as a request to stop, so that long work can save what it has."""

import signal
import threading
import time
from types import FrameType
from typing import Any, Self

_ECHO_SECONDS = 1.0
"""`timeout` and some launchers pass a signal on twice, so one that follows this closely is the same one."""


class StopRequest:
    """While this is entered, the first signal is noted in `signal`. A later one does what it usually does.

    With `interrupt`, the first also raises `KeyboardInterrupt`, for work that cannot look now and then.
    """

    def __init__(self, *, interrupt: bool = False) -> None:
        self.signal: int | None = None
        self._interrupt = interrupt
        self._noted_at = 0.0
        self._usual: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._usual = {each: signal.signal(each, self._note) for each in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def _note(self, number: int, frame: FrameType | None) -> None:
        if self.signal is None:
            self.signal, self._noted_at = number, time.monotonic()
            if self._interrupt:
                raise KeyboardInterrupt
        elif time.monotonic() - self._noted_at > _ECHO_SECONDS:
            self.__exit__()
            signal.raise_signal(number)
