"""`SearchTrainer`: the second stage of a run, which trains the goals side by side."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.training.search_settings import FEWEST_BOARDS, SearchSettings
from blockenv.training.value.goal import GoalTrainer

_METRIC_PREFIXES = {"safe": "", "points": "points_goal_"}


class SearchTrainer:
    """Trains a PPO agent for search, a round at a time. The results do not depend on the executor."""

    def __init__(
        self, start: Checkpoint, settings: SearchSettings, seed: int, device: str, executor: Executor
    ) -> None:
        self.rounds, self._start, self._seed = 0, start, seed
        shares = {"safe": 1 - settings.points_share, "points": settings.points_share}
        self._goals = {
            goal: GoalTrainer(start, goal, _share_of(settings, share), seed, device, executor)
            for goal, share in shares.items()
            if share
        }

    def step(self, progress: float) -> dict[str, float]:
        """Do a round for each goal."""
        rng = np.random.default_rng([self._seed, 1 + self.rounds])
        metrics: dict[str, float] = {}
        for goal, trainer in self._goals.items():
            metrics |= {
                _METRIC_PREFIXES[goal] + key: value for key, value in trainer.step(progress, rng).items()
            }
        self.rounds += 1
        return metrics

    def checkpoint(self) -> Checkpoint:
        """The agent as it is now. A goal that is not trained keeps any networks that it had."""
        goals = self._start.goals | {goal: trainer.networks() for goal, trainer in self._goals.items()}
        return replace(self._start, search=goals.get("safe"), points=goals.get("points"))

    def state(self) -> dict[str, NDArray[Any]]:
        """All that `restore` needs."""
        states = {goal: trainer.state() for goal, trainer in self._goals.items()}
        arrays = {f"{goal}.{name}": array for goal in states for name, array in states[goal].items()}
        return arrays | {"rounds": np.array(self.rounds)}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`. A goal that it lacks stays as it started."""
        self.rounds = int(state["rounds"])
        for goal, trainer in self._goals.items():
            if own := {name.partition(".")[2]: each for name, each in state.items() if name.startswith(goal)}:
                trainer.restore(own)


def _share_of(settings: SearchSettings, share: float) -> SearchSettings:
    boards, memory = (
        max(round(whole * share), FEWEST_BOARDS) for whole in (settings.boards, settings.memory)
    )
    return replace(settings, boards=boards, memory=memory)
