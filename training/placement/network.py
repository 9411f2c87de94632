"""`PlacementNetwork`: from raw observations to a rating of every action and a value."""

from collections.abc import Mapping
from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor, nn

from blockenv.training.placement.layers import CellLayer, MoveLayer, line_sums, linear
from blockenv.training.placement.placements import PICTURE_CELLS, Placements, sum_into
from blockenv.training.placement.reading import Reader
from blockenv.training.rating_policy import ILLEGAL
from blockenv.validation import whole_number


class PlacementNetwork(nn.Module):
    """A plain torch module that rates a move by the cells and lines that its piece would cover.

    It looks twice. A glance rates each piece's places as if it were alone, which shows where each piece can
    go and where it would like to. The second look rates the moves again, knowing what the other pieces need.

    Only geometry is built in. It is not told that full lines clear, what scores, or what a good board is.

    Args:
        observation_space: one game's, in any layout.
        width: how many numbers describe a cell or a line. Twice as many describe a move.
    """

    def __init__(self, observation_space: spaces.Space[Any], width: int = 16) -> None:
        super().__init__()
        width = whole_number("width", width, 1, 1024)
        self.read = Reader(observation_space)
        size, wide = self.read.size, 2 * width
        self.cells = CellLayer(size, width)
        self.line_fills = nn.Embedding(size + 1, width)
        self.lines = linear(width, width, 0.5)
        self.glance = MoveLayer(width, 1, 0.05)

        self.slots = linear(PICTURE_CELLS + 4, width)
        self.cell_needs, self.line_needs = linear(2, width), linear(4, width, 0.5)
        self.cell_lines = linear(width, width, 0.5)
        self.whole = linear(3 * width + len(self.read.counters), wide)
        self.look = MoveLayer(width, wide, 0.5)
        self.context, self.rivalry = linear(width + wide, wide, 0.5), linear(3, wide, 0.5)
        self.deeper = linear(wide, wide)
        self.rate = linear(wide, 1, 0.1)
        self.value = nn.Sequential(linear(2 * wide, 2 * wide), nn.ReLU(), linear(2 * wide, 1, 0.1))

    def forward(self, observations: Mapping[str, Tensor] | Tensor) -> tuple[Tensor, Tensor]:
        """For a batch, the ratings `(games, actions)` and values `(games, 1)`. An illegal move rates -1e8."""
        board, tray, counters = self.read(observations)
        placements, size, filled = Placements(board, tray), self.read.size, board.flatten(1)[..., None]
        cells = self.cells(board)
        fills = self.line_fills(line_sums(filled, size)[..., 0].long())
        lines = (fills + self.lines(line_sums(cells, size) / size)).relu()
        first_ratings = self.glance(placements, cells, lines)

        needs, slots = self._needs(placements, first_ratings[:, 0], tray)
        needed = needs.sum(1)
        needed_in_lines = line_sums(torch.cat([needed * filled, needed * (1 - filled)], 2), size)
        lines = (lines + self.line_needs(needed_in_lines)).relu()
        rows, columns = self.cell_lines(lines).unbind(1)
        cells = (
            cells + self.cell_needs(needed) + (rows[:, :, None] + columns[:, None]).flatten(1, 2)
        ).relu_()
        pooled = [cells.sum(1) / size**2, lines.mean((1, 2)), slots.mean(1), counters]
        whole = self.whole(torch.cat(pooled, 1)).relu()

        context = self.context(torch.cat([slots, whole[:, None].expand(-1, 3, -1)], 2)).flatten(0, 1)
        taken_from_others = placements.over_own_cells(needed[:, None] - needs)
        moves = self.look(placements, cells, lines) + context.index_select(0, placements.slots)
        moves = (moves + self.rivalry(torch.cat([taken_from_others, first_ratings / 4], 1))).relu_()
        moves = moves + self.deeper(moves).relu_()
        ratings = placements.by_action((first_ratings + self.rate(moves))[:, 0], ILLEGAL)
        ratings = ratings.where(placements.fits, ILLEGAL).flatten(1)

        chances = placements.listed(ratings.detach().softmax(1))
        likely_move = sum_into(board.shape[0], placements.games, chances[:, None] * moves)
        return ratings, self.value(torch.cat([whole, likely_move], 1))

    def _needs(self, placements: Placements, ratings: Tensor, tray: Tensor) -> tuple[Tensor, Tensor]:
        """Attention from each piece to the board, and a description of each slot, `(games, 3, width)`.

        The attention, `(games, 3, n·n, 2)`, is the chance that the piece covers a cell: if it takes any of
        its places, and if it chooses by the ratings.
        """
        pictures, logits = tray.flatten(2), [torch.zeros_like(ratings), ratings]
        held = pictures.amax(2, keepdim=True)
        heads = [placements.by_action(each, ILLEGAL) for each in logits]
        attention = torch.stack([placements.listed(head.softmax(2)) for head in heads], 1)
        room = [head.logsumexp(2, keepdim=True) * held / 4 for head in heads]
        fits = placements.fits.float().amax(2, keepdim=True)
        inputs = torch.cat([pictures / 2, pictures.sum(2, keepdim=True) / 4, fits, *room], 2)
        return placements.onto_cells(attention), self.slots(inputs).relu() * held
