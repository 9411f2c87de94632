"""Layers whose weights are shared between the cells, the lines or the turns of a board."""

import torch
from torch import Tensor, nn

from blockenv.piece import LARGEST
from blockenv.training.placement.placements import PICTURE_CELLS, Placements, windows

_FILTERS = 6


def linear(inputs: int, outputs: int, gain: float = 1.4) -> nn.Linear:
    """A layer whose outputs start about `gain` times as large as its inputs."""
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=gain / inputs**0.5)
    nn.init.zeros_(layer.bias)
    return layer


class CellLayer(nn.Module):
    """Describes each cell by the 5×5 around it. Each filter is applied in all eight turns and mirrorings."""

    turns: Tensor

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        numbers = torch.arange(PICTURE_CELLS).view(LARGEST, LARGEST)
        turns = [side.rot90(quarters).flatten() for side in (numbers, numbers.T) for quarters in range(4)]
        self.register_buffer("turns", torch.stack(turns), persistent=False)
        nearness = (-((torch.arange(LARGEST) - 2.0) ** 2) / 4).exp()
        self.filters = nn.Parameter(
            torch.randn(_FILTERS, PICTURE_CELLS) * nearness.outer(nearness).flatten() / 2
        )
        self.thresholds = nn.Parameter(torch.zeros(_FILTERS, 1))
        self.mix = linear(_FILTERS + 1, width)
        self.places = nn.Parameter(torch.zeros(size * size, width))  # Lets it learn where boxes lie.

    def forward(self, board: Tensor) -> Tensor:
        """From `(games, n, n)` to `(games, n·n, width)`. Walls look like filled cells."""
        around = windows(1 - 2 * board, LARGEST // 2, -1).flatten(0, 1)
        filters = self.filters[:, self.turns].transpose(0, 1).flatten(0, 1)
        found = torch.addmm(self.thresholds.repeat(8, 1), filters, around.T).relu_()
        inputs = torch.cat([found.unflatten(0, (8, -1)).sum(0) / 4, 1 - board.reshape(1, -1)])
        cells: Tensor = self.mix(inputs.T).view(-1, *self.places.shape) + self.places
        return cells.relu_()


def line_sums(cells: Tensor, size: int) -> Tensor:
    """From `(games, n·n, k)` to `(games, 2, n, k)`: the rows, and then the columns."""
    grid = cells.unflatten(1, (size, size))
    return torch.stack([grid.sum(2), grid.sum(1)], 1)


class MoveLayer(nn.Module):
    """Describes each placement by the cells that it covers and the lines that it crosses."""

    def __init__(self, width: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.cells, self.lines = linear(width, outputs, gain / 2), linear(width, LARGEST * outputs, gain)

    def forward(self, placements: Placements, cells: Tensor, lines: Tensor) -> Tensor:
        """Shape `(placements, outputs)`."""
        by_lines = placements.over_lines(self.lines(lines))
        if self.cells.out_features < self.cells.in_features:  # The narrower is quicker to sum.
            return by_lines + placements.over_cells(self.cells(cells))
        return torch.add(by_lines, self.cells(placements.over_cells(cells)))
