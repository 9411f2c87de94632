"""Stopping early. Ctrl-C and SIGTERM become a request to stop, which a run honours between rounds."""

import signal
import threading
from types import FrameType
from typing import Any, Self


class TrainingStopped(Exception):
    """A run ended before its budget did: by a signal, a failed save or a loss that was not finite.

    Its folder holds the last good save. The message says what happened and how to go on.
    """

    def __init__(self, message: str, exit_status: int = 1) -> None:
        super().__init__(message)
        self.exit_status = exit_status


class StopRequest:
    """While this is entered, a first signal is only noted. A second one does what it usually does."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self._usual: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._usual = {each: signal.signal(each, self._note) for each in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def _note(self, number: int, frame: FrameType | None) -> None:
        self.signal = number
        self.__exit__()
