"""`IllegalEnds`: noticing an agent that ignores the mask."""

import traceback
import warnings

_FEWEST_ENDS = 100
_FEWEST_ENDS_A_GAME = 20  # Checkers play a few random steps in every game of a batch.


class IllegalEnds:
    """Counts an environment's illegal ends, and warns once there are many.

    Environments that exist when a warning is given share it, so a `DummyVecEnv` of eight warns once.
    """

    _warnings_given = 0

    def __init__(self, games: int) -> None:
        self._count, self._many = 0, max(_FEWEST_ENDS, _FEWEST_ENDS_A_GAME * games)
        self._warnings_before = IllegalEnds._warnings_given

    def add(self, count: int) -> None:
        """Count this many more."""
        self._count += count
        if not count or IllegalEnds._warnings_given > self._warnings_before:
            return
        if _inside_sb3s_evaluation():
            self._warn(
                "An episode has ended on an illegal action, because Stable-Baselines3's evaluate_policy and "
                "EvalCallback ignore the mask. Use sb3_contrib.common.maskable.evaluation.evaluate_policy, "
                "or MaskableEvalCallback."
            )
        elif self._count >= self._many:
            self._warn(
                "Many episodes have ended on an illegal action. Most actions are illegal in most positions, "
                "so an agent that ignores the mask learns very little. Choose among info['action_mask'], or "
                "train with sb3-contrib's MaskablePPO in place of PPO."
            )

    def _warn(self, message: str) -> None:
        IllegalEnds._warnings_given = self._warnings_before + 1
        warnings.warn(message, stacklevel=3)


def _inside_sb3s_evaluation() -> bool:
    """It plays ten episodes, no more than a checker does, so counting cannot tell the two apart."""
    callers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    return "stable_baselines3.common.evaluation" in callers
