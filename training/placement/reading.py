"""`Reader`: a batch of observations in any layout, as the tensors that the network takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from blockenv.envs.layouts import TRAY_SHAPE, parts_of


class Reader(nn.Module):
    """Has no weights.

    Attributes:
        size: the board's side.
        counters: those of "grace" and "streak" that the observations hold.
    """

    def __init__(self, space: spaces.Space[Any]) -> None:
        super().__init__()
        if isinstance(space, spaces.Dict):
            shapes = {key: part.shape for key, part in space.items()}
        else:
            numbers = np.arange(spaces.flatdim(space)).reshape(space.shape or -1)
            self._places = {key: part.tolist() for key, part in parts_of(numbers).items()}
            shapes = {key: np.shape(part) for key, part in self._places.items()}
        self.counters = sorted(shapes.keys() - {"board", "tray"})
        board = shapes.get("board")
        if not board or shapes.get("tray") != TRAY_SHAPE or not {*self.counters} <= {"grace", "streak"}:
            raise ValueError(f"the observation must be in one of blockenv's layouts, unwrapped, not {space}")
        self.size: int = board[0]

    def forward(self, observations: Mapping[str, Tensor] | Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The board `(games, n, n)`, the tray `(games, 3, 5, 5)`, and the counters' logarithms, as floats."""
        if isinstance(observations, Tensor):
            flat = observations.flatten(1)
            observations = {
                key: flat[:, torch.tensor(places, device=flat.device)] for key, places in self._places.items()
            }
        counters = torch.cat([observations[key].float() for key in self.counters], 1)
        return observations["board"].float(), observations["tray"].float(), counters.log1p()
