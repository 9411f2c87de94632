"""`BatchPolicy`: an agent made from a policy that takes batches of observations and masks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blockenv.observations import LAYOUTS, Observation, observe_batch, to_layout
from blockenv.position import Position
from blockenv.validation import check_choice, shown, whole_number


class BatchPolicy:
    """Lets a neural network, or any function over arrays, play many games at once.

    Args:
        policy: called as `policy(observations, masks)`, and returns one action for each row. The observations
            are stacked along a first axis, and `masks` is a bool array of shape `(games, actions)`.
        observation: the environments' layout that it expects: "dict", "flat" or "planes".
        transform: applied to each observation before they are stacked, as a Gymnasium wrapper would be. It
            returns an array or a dictionary of arrays.
        batch_size: the most games in one call. Batches shrink as their games end.
        name: what reports call it.
    """

    def __init__(
        self,
        policy: Callable[[Any, NDArray[np.bool_]], Any],
        observation: str = "dict",
        transform: Callable[[Observation], Any] | None = None,
        batch_size: int = 64,
        name: str | None = None,
    ) -> None:
        check_choice("observation", observation, LAYOUTS)
        if not callable(policy):
            raise ValueError(f"the policy must be a function of observations and masks, not {shown(policy)}")
        self.policy = policy
        self.observation = observation
        self.transform = transform
        self.batch_size = whole_number("batch_size", batch_size, 1, 2**20)
        self.name: str = name or str(getattr(policy, "__name__", type(policy).__name__))

    def act(self, position: Position) -> int:
        """Return the action for one position."""
        return self.act_on_batch([position])[0]

    def act_on_batch(self, positions: Sequence[Position]) -> list[int]:
        """Return the action for each position, from one call of the policy."""
        batch = to_layout(observe_batch(positions), self.observation)
        if self.transform:
            batch = _stack([self.transform(_row(batch, index)) for index in range(len(positions))])
        answer = self.policy(batch, np.array([position.action_mask for position in positions], np.bool_))
        actions = np.asarray(answer.cpu() if hasattr(answer, "cpu") else answer)
        if actions.size != len(positions) or actions.dtype.kind not in "iu":
            raise TypeError(
                f"a batch of {len(positions)} needs as many whole action numbers, "
                f"but the policy gave {actions.dtype} of shape {actions.shape}"
            )
        return [int(action) for action in actions.ravel().tolist()]


def _row(batch: Observation, index: int) -> Observation:
    return {key: part[index] for key, part in batch.items()} if isinstance(batch, Mapping) else batch[index]


def _stack(observations: Sequence[Any]) -> Any:
    first = observations[0]
    if isinstance(first, Mapping):
        return {key: _stack([each[key] for each in observations]) for key in first}
    return np.array([np.asarray(each) for each in observations])
