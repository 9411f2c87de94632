"""`PlacementPolicy`: an SB3 policy that sees only the observation and the mask.

Saved models name it by this module's path, so it must stay here.
"""

from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from torch import Tensor

from blockenv.observations import recorded_rules
from blockenv.training.placement.network import PlacementNetwork
from blockenv.training.policy import RatingPolicy


class PlacementPolicy(RatingPolicy):
    """A policy for `MaskablePPO` that learns from the raw observation, under any rules and in any layout.

    Args:
        width: the size of a cell's or a line's embedding.

    Attributes:
        network: the `PlacementNetwork` that holds all its weights. This is the part to export.
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        width: int = 16,
        optimizer_class: type[torch.optim.Optimizer] = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
        use_sde: bool = False,
    ) -> None:
        self.width = width
        super().__init__(
            observation_space, action_space, lr_schedule, optimizer_class, optimizer_kwargs, use_sde
        )

    def _build_networks(self) -> None:
        self.network = PlacementNetwork(self.observation_space, self.width, recorded_rules(self.action_space))

    def _rate_and_value(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        ratings, values = self.network(obs)
        return ratings, values

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"width": self.width}
