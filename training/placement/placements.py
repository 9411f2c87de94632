"""`Placements`: which cells and lines each piece covers, in each place that is worth rating."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from blockenv.piece import LARGEST

PICTURE_CELLS = LARGEST * LARGEST
_WALL = 2 * PICTURE_CELLS  # Overlapping a wall is worse than any overlap on the board.


def windows(grids: Tensor, before: int, outside: float) -> Tensor:
    """For each cell, the 5×5 cells from `before` rows and columns ahead of it: `(games, n·n, 25)`."""
    size, after = grids.shape[-1], LARGEST - 1 - before
    padded = pad(grids, (before, after, before, after), value=outside).flatten(1)
    corners, offsets = (_square(side, size + LARGEST - 1, grids.device) for side in (size, LARGEST))
    return padded.index_select(1, (corners[:, None] + offsets).flatten()).view(-1, size * size, PICTURE_CELLS)


def _square(side: int, stride: int, device: torch.device) -> Tensor:
    """The numbers of the cells in the top left square of a grid that is `stride` wide."""
    steps = torch.arange(side, device=device)
    return (steps[:, None] * stride + steps).flatten()


def sum_into(rows: int, index: Tensor, values: Tensor) -> Tensor:
    """Add each row of `values` to the row that `index` names."""
    return values.new_zeros(rows, values.shape[1]).scatter_add_(0, index[:, None].expand_as(values), values)


class Placements:
    """A batch's legal moves and, for a piece that has none, the places where it overlaps least.

    They are kept as one list, since most actions are illegal. SB3 gives the critic no mask, so they are
    found from the observation.

    Attributes:
        fits: the mask, `(games, 3, n·n)`.
        games, slots: for each placement, its game, and its slot counted through the batch.
    """

    def __init__(self, board: Tensor, tray: Tensor) -> None:
        self._size = size = board.shape[-1]
        cells, pictures = size * size, tray.flatten(2)
        overlaps = pictures @ windows(board, 0, _WALL).mT
        chosen = (overlaps == overlaps.amin(2, keepdim=True)) & (pictures.sum(2, keepdim=True) > 0)
        self.fits = chosen & (overlaps == 0)
        self.slots, corners = chosen.flatten(0, 1).nonzero().unbind(1)
        self.games, self._actions = self.slots // 3, self.slots * cells + corners
        self._rows, self._columns = self.slots * size + corners // size, self.slots * size + corners % size

        # One entry for each cell of each placement.
        self._owners, parts = pictures.flatten(0, 1).index_select(0, self.slots).nonzero().unbind(1)
        offsets = _square(LARGEST, size, board.device).index_select(0, parts)
        self._cells = (self.games * cells + corners).index_select(0, self._owners) + offsets
        self._slot_cells = self._actions.index_select(0, self._owners) + offsets

        # Whether a piece whose corner is in one line puts 1, 2, ... 5 cells in another: (games, 2, 3·n, n·5).
        steps = torch.arange(size, device=board.device)
        profiles = pad(torch.stack([tray.sum(3), tray.sum(2)], 1), (0, 2 * size - LARGEST))
        counts = torch.arange(1, LARGEST + 1, device=board.device)
        shifts = ((steps - steps[:, None]) % (2 * size)).flatten()
        crossings = (profiles[..., None] == counts).float().index_select(3, shifts)
        self._crossings = crossings.reshape(-1, 2, 3 * size, size * LARGEST)

    def over_cells(self, maps: Tensor) -> Tensor:
        """Sum `(games, n·n, k)` over each placement's cells."""
        return self._cover(maps.flatten(0, 1), self._cells)

    def over_own_cells(self, maps: Tensor) -> Tensor:
        """The same with a map for each slot, `(games, 3, n·n, k)`."""
        return self._cover(maps.flatten(0, 2), self._slot_cells)

    def over_lines(self, maps: Tensor) -> Tensor:
        """Sum `(games, 2, n, 5·k)` over each placement's rows and columns.

        A line has five vectors, and gives the one for the number of cells that the piece puts in it.
        """
        by_counts: Tensor = maps.unflatten(3, (LARGEST, -1)).flatten(2, 3)
        rows, columns = (self._crossings @ by_counts).unbind(1)
        by_rows = rows.flatten(0, 1).index_select(0, self._rows)
        return by_rows + columns.flatten(0, 1).index_select(0, self._columns)

    def onto_cells(self, weights: Tensor) -> Tensor:
        """The reverse of `over_own_cells`: add each placement's numbers to the cells that it covers."""
        sums = sum_into(self.fits.numel(), self._slot_cells, weights.index_select(0, self._owners))
        return sums.view(-1, 3, self._size**2, weights.shape[1])

    def by_action(self, values: Tensor, others: float) -> Tensor:
        """Lay one number for each placement out as `(games, 3, n·n)`."""
        return (
            values.new_full((self.fits.numel(),), others).scatter(0, self._actions, values).view_as(self.fits)
        )

    def listed(self, by_action: Tensor) -> Tensor:
        """The reverse of `by_action`."""
        return by_action.flatten().index_select(0, self._actions)

    def _cover(self, maps: Tensor, cells: Tensor) -> Tensor:
        return sum_into(self.slots.shape[0], self._owners, maps.index_select(0, cells))
