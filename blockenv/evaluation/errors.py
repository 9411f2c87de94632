"""The two ways in which a measurement ends early. Both keep what was finished."""

from typing import Any, Self

from blockenv.parallel import describe_exception as describe_exception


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
