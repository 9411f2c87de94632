"""The two ways in which a measurement ends early. Both keep what was finished."""

import traceback
from typing import Any, Self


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
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if "site-packages" not in frame.filename and frame.filename[0] != "<"]
    return f"{text:.400} ({own[-1].filename}, line {own[-1].lineno})" if own else f"{text:.400}"
