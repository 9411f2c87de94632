"""How a run says that it ended early."""


class TrainingStopped(Exception):
    """A run ended early: by a signal, a failed save or cluster, or a loss that was not finite.

    Its folder holds the last good save. The message says what happened and how to go on.
    """

    def __init__(self, message: str, exit_status: int = 1) -> None:
        super().__init__(message)
        self.exit_status = exit_status
