"""Stopping early. Ctrl-C and SIGTERM become a request to stop, which a run honours between rounds."""

import signal
import threading
import time
from types import FrameType
from typing import Any, Self

_ECHO_SECONDS = 1.0
"""`timeout` and some launchers pass a signal on twice, so one that follows this closely is the same one."""


class TrainingStopped(Exception):
    """A run ended early: by a signal, a failed save or cluster, or a loss that was not finite.

    Its folder holds the last good save. The message says what happened and how to go on.
    """

    def __init__(self, message: str, exit_status: int = 1) -> None:
        super().__init__(message)
        self.exit_status = exit_status


class StopRequest:
    """While this is entered, a first signal is only noted. A later one does what it usually does."""

    def __init__(self) -> None:
        self.signal: int | None = None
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
        elif time.monotonic() - self._noted_at > _ECHO_SECONDS:
            self.__exit__()
            signal.raise_signal(number)
