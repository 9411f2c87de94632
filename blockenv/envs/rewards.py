"""`Rewards`: what an environment pays for a move, when that is not simply its points."""

import math
import numbers
from typing import Any

from blockenv.validation import check_choice, shown


class Rewards:
    """The settings `reward` and `death_penalty`.

    Attributes:
        shaped: whether a reward can differ from the move's points.
    """

    def __init__(self, reward: str, death_penalty: float) -> None:
        check_choice("reward", reward, ("points", "survival"))
        is_number = isinstance(death_penalty, numbers.Real) and not isinstance(death_penalty, bool)
        if not (is_number and 0 <= death_penalty < math.inf):
            raise ValueError(
                f"death_penalty is subtracted, so it must be a number from 0 up, not {shown(death_penalty)}"
            )
        self._survival, self._death_penalty = reward == "survival", float(death_penalty)
        self.shaped = self._survival or self._death_penalty > 0

    def of(self, points: Any, terminated: Any) -> Any:
        """The reward of one step, or of each in arrays. Every move scores, so 0 points mean no move."""
        return (points > 0 if self._survival else points) - self._death_penalty * terminated
