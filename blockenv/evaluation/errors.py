"""The two ways in which a measurement ends early. Both keep what was finished."""

import sys
import traceback
from types import FrameType
from typing import Any, Self

from blockenv.validation import printable


class AgentError(RuntimeError):
    """The agent raised an exception or answered with something that is no move, or its process died.

    Attributes:
        result: what was finished before: a `Result`, or from `measure_survival` a `Survival`.
    """

    result: Any = None

    @classmethod
    def caused_by(cls, error: BaseException, place: str) -> Self:
        """The error for an exception in the agent's code, at a place such as "board 3, move 7"."""
        failure = cls(f"the agent failed on {place}: {describe_exception(error)}")
        failure.__cause__ = error
        return failure


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a measurement.

    Attributes:
        result: as on `AgentError`.
    """

    result: Any = None


def describe_exception(error: BaseException) -> str:
    """One line for an exception in a user's code, with the place where it was raised."""
    text = " ".join(f"{type(error).__name__}: {error}".removesuffix(": ").split())
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _is_users(frame)
    ]
    return printable(f"{text:.400}{places[-1] if places else ''}")


def _is_users(frame: FrameType) -> bool:
    file, package = frame.f_code.co_filename, str(frame.f_globals.get("__name__")).partition(".")[0]
    libraries = ("blockenv", *sys.stdlib_module_names - {"builtins"})  # A file may run under that name.
    return package not in libraries and "site-packages" not in file and not file.startswith("<")
