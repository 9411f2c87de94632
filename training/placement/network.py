"""`PlacementNetwork`: from raw observations to a rating of every action and a value."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn
from torch.nn.functional import pad

from blockenv.engine.records import TURNS
from blockenv.observations import NORMALIZED, PICTURE_CELLS, layout_of, recorded_rules, split
from blockenv.piece import LARGEST
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.training.policy import ILLEGAL
from blockenv.validation import whole_number

_FILTERS = 6
_WALL = 2 * PICTURE_CELLS  # Overlapping a wall is worse than any overlap on the board.


class PlacementNetwork(nn.Module):
    """A plain torch module that rates a move by the cells and lines that its piece would cover.

    It makes two passes. The first rates each piece's moves as if it were alone in the tray, which gives a map
    of the cells that each piece needs. The second rates the moves again, given the other pieces' maps.
    A preview's pieces need cells too, though they have no moves yet.

    Only geometry is built in. It is not told that full lines clear, what scores, or what a good board is.

    Args:
        observation_space: one game's, in any layout.
        width: the size of a cell's or a line's embedding. A move's is twice as large.
        game: by default the one whose environment made the space. Give it if a wrapper made the space, unless
            the rules have three slots, no preview and no turning.
    """

    def __init__(
        self, observation_space: spaces.Space[Any], width: int = 16, game: RulesSource | None = None
    ) -> None:
        super().__init__()
        width = whole_number("width", width, 1, 1024)
        rules = recorded_rules(observation_space) if game is None else load_rules(game)
        self.read = Reader(observation_space, rules)
        self.turns = TURNS if rules and rules.turning else 1
        size, wide = self.read.shapes.size, 2 * width
        # Saved models hold the weights under these attributes' names.
        self.cells = CellLayer(size, width)
        self.line_fills = nn.Embedding(size + 1, width)
        self.lines = linear(width, width, 0.5)
        self.glance = MoveLayer(width, 1, 0.05)

        self.slots = linear(PICTURE_CELLS + 4, width)
        self.cell_needs, self.line_needs = linear(2, width), linear(4, width, 0.5)
        self.cell_lines = linear(width, width, 0.5)
        self.whole = linear(3 * width + len(self.read.shapes.counters), wide)
        self.look = MoveLayer(width, wide, 0.5)
        self.context, self.rivalry = linear(width + wide, wide, 0.5), linear(3, wide, 0.5)
        self.deeper = linear(wide, wide)
        self.rate = linear(wide, 1, 0.1)
        self.value = nn.Sequential(linear(2 * wide, 2 * wide), nn.ReLU(), linear(2 * wide, 1, 0.1))
        preview = self.read.shapes.preview
        # What tells the preview's pieces from the slots', and from each other.
        self.order = nn.Parameter(torch.randn(preview, width) / 2) if preview else None

    def forward(self, observations: Mapping[str, Tensor] | Tensor) -> tuple[Tensor, Tensor]:
        """Return a batch's ratings `(games, actions)` and values `(games, 1)`. Illegal moves rate -1e8."""
        board, pieces, counters = self.read(observations)
        size, tray_size, preview, _ = self.read.shapes
        placements = Placements(board, each_turn(pieces, self.turns).flatten(1, 2))
        filled = board.flatten(1)[..., None]
        cells = self.cells(board)
        fills = self.line_fills(line_sums(filled, size)[..., 0].long())
        lines = (fills + self.lines(line_sums(cells, size) / size)).relu()
        first_ratings = self.glance(placements, cells, lines)

        needs, slots = self._needs(placements, first_ratings[:, 0], pieces)
        needed = needs.sum(1)
        needed_in_lines = line_sums(torch.cat([needed * filled, needed * (1 - filled)], 2), size)
        lines = (lines + self.line_needs(needed_in_lines)).relu()
        rows, columns = self.cell_lines(lines).unbind(1)
        cells = (
            cells + self.cell_needs(needed) + (rows[:, :, None] + columns[:, None]).flatten(1, 2)
        ).relu_()
        pooled = [cells.sum(1) / size**2, lines.mean((1, 2)), slots.mean(1), counters]
        whole = self.whole(torch.cat(pooled, 1)).relu()

        context = self.context(torch.cat([slots, whole[:, None].expand(-1, pieces.shape[1], -1)], 2))
        context = self._for_each_turn(context).flatten(0, 1)
        taken_from_others = placements.over_own_cells(self._for_each_turn(needed[:, None] - needs))
        moves = self.look(placements, cells, lines) + context.index_select(0, placements.slots)
        moves = (moves + self.rivalry(torch.cat([taken_from_others, first_ratings / 4], 1))).relu_()
        moves = moves + self.deeper(moves).relu_()
        ratings = placements.by_action((first_ratings + self.rate(moves))[:, 0], ILLEGAL)
        ratings = ratings.where(placements.fits, ILLEGAL)[:, : tray_size * self.turns]

        probs = placements.listed(
            pad(ratings.detach().flatten(1).softmax(1), (0, preview * self.turns * size**2))
        )
        likely_move = sum_into(board.shape[0], placements.games, probs[:, None] * moves)
        by_action = ratings.unflatten(1, (tray_size, self.turns)).transpose(1, 2).flatten(1)
        return by_action, self.value(torch.cat([whole, likely_move], 1))

    def _for_each_turn(self, by_piece: Tensor) -> Tensor:
        return by_piece[:, :, None].expand(-1, -1, self.turns, *by_piece.shape[2:]).flatten(1, 2)

    def _needs(self, placements: "Placements", ratings: Tensor, pieces: Tensor) -> tuple[Tensor, Tensor]:
        """Return each piece's attention over the board, and its embedding, `(games, pieces, width)`.

        The attention, `(games, pieces, n·n, 2)`, is the probability that the piece covers a cell: under a
        uniform choice among its moves, and under the softmax of their ratings.
        """
        pictures, logits = pieces.flatten(2), [torch.zeros_like(ratings), ratings]
        held, by_piece = pictures.amax(2, keepdim=True), (pieces.shape[1], self.turns)
        heads = [placements.by_action(each, ILLEGAL).unflatten(1, by_piece).flatten(2) for each in logits]
        attention = torch.stack([placements.listed(head.softmax(2)) for head in heads], 1)
        room = [head.logsumexp(2, keepdim=True) * held / 4 for head in heads]
        fits = placements.fits.float().unflatten(1, by_piece).flatten(2).amax(2, keepdim=True)
        embedded = self.slots(torch.cat([pictures / 2, pictures.sum(2, keepdim=True) / 4, fits, *room], 2))
        if self.order is not None:
            embedded = embedded + pad(self.order, (0, 0, self.read.shapes.tray_size, 0))
        return placements.onto_cells(attention).unflatten(1, by_piece).sum(2), embedded.relu() * held


def each_turn(pieces: Tensor, turns: int) -> Tensor:
    """Map `(games, pieces, 5, 5)` to `(games, pieces, turns, 5, 5)`. A turn that repeats a shape is empty."""
    steps, turned, found = torch.arange(LARGEST, device=pieces.device), pieces, [pieces]
    for _ in range(1, turns):
        last_rows = (turned.amax(3) * steps).amax(2, keepdim=True).long()
        turned = turned.gather(2, ((last_rows - steps) % LARGEST)[..., None].expand_as(turned)).mT
        turned = turned * (turned - pieces).abs().amax((2, 3), keepdim=True)
        found.append(turned)
    return torch.stack(found, 2)


class Reader(nn.Module):
    """A module with no weights that takes a batch of observations apart, whatever their layout."""

    def __init__(self, space: spaces.Space[Any], rules: Rules | None) -> None:
        super().__init__()
        if not isinstance(space, spaces.Dict):
            indexes = np.arange(spaces.flatdim(space)).reshape(space.shape or -1)
            layout, self.shapes = layout_of(indexes, rules)
            self._indexes = {key: part.tolist() for key, part in split(indexes, layout, self.shapes).items()}
            return
        if {"board", "tray"} <= space.keys():
            _, self.shapes = layout_of(dict(space.items()))
            if self.shapes.parts == {key: part.shape for key, part in space.items()}:
                return
        raise ValueError(f"the observation must be in one of blockenv's layouts, unwrapped, not {space}")

    def forward(self, observations: Mapping[str, Tensor] | Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the boards, all pieces in view, and the logarithms of any grace and the streak."""
        if isinstance(observations, Tensor):
            flat = observations.flatten(1)
            observations = {
                key: flat[:, torch.tensor(each, device=flat.device)] for key, each in self._indexes.items()
            }
        board = observations["board"].float()
        pieces = torch.cat([observations[key].float() for key in self.shapes.pictures], 1)
        counters = torch.cat([observations[key].float() for key in sorted(self.shapes.counters)], 1)
        if not torch.compiler.is_compiling():  # An exported graph cannot branch on values.
            is_binary = all(cells.equal(cells * cells) for cells in (board, pieces))
            if not (is_binary and counters.equal(counters.abs().round())):
                raise ValueError(f"an observation holds numbers that no game gives; {NORMALIZED}")
        return board, pieces, counters.log1p()


class Placements:
    """A batch's legal moves and, for a piece that has none, the places where it overlaps least.

    They are kept as one list, since most actions are illegal. SB3 gives the critic no mask, so they are
    found from the observation. Each picture that it is given counts as a slot, turned or still to come.

    Attributes:
        fits: the mask, `(games, slots, n·n)`.
        games, slots: for each placement, its game, and its slot counted through the batch.
    """

    def __init__(self, board: Tensor, tray: Tensor) -> None:
        self._size = size = board.shape[-1]
        self._tray_size = tray_size = tray.shape[1]
        cells, pictures = size * size, tray.flatten(2)
        overlaps = pictures @ windows(board, 0, _WALL).mT
        chosen = (overlaps == overlaps.amin(2, keepdim=True)) & (pictures.sum(2, keepdim=True) > 0)
        self.fits = chosen & (overlaps == 0)
        self.slots, corners = chosen.flatten(0, 1).nonzero().unbind(1)
        self.games, self._actions = self.slots // tray_size, self.slots * cells + corners
        self._rows, self._columns = self.slots * size + corners // size, self.slots * size + corners % size

        # One entry for each cell of each placement.
        self._owners, parts = pictures.flatten(0, 1).index_select(0, self.slots).nonzero().unbind(1)
        offsets = _square(LARGEST, size, board.device).index_select(0, parts)
        self._cells = (self.games * cells + corners).index_select(0, self._owners) + offsets
        self._slot_cells = self._actions.index_select(0, self._owners) + offsets

        # Whether a piece with its corner in one line puts 1 to 5 cells in another: (games, 2, slots·n, n·5).
        steps = torch.arange(size, device=board.device)
        profiles = pad(torch.stack([tray.sum(3), tray.sum(2)], 1), (0, 2 * size - LARGEST))
        counts = torch.arange(1, LARGEST + 1, device=board.device)
        shifts = ((steps - steps[:, None]) % (2 * size)).flatten()
        crossings = (profiles[..., None] == counts).float().index_select(3, shifts)
        self._crossings = crossings.reshape(-1, 2, tray_size * size, size * LARGEST)

    def over_cells(self, maps: Tensor) -> Tensor:
        """Sum `(games, n·n, k)` over each placement's cells."""
        return self._cover(maps.flatten(0, 1), self._cells)

    def over_own_cells(self, maps: Tensor) -> Tensor:
        """Do the same with a map for each slot, `(games, slots, n·n, k)`."""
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
        """Add each placement's numbers to the cells that it covers: the transpose of `over_own_cells`."""
        sums = sum_into(self.fits.numel(), self._slot_cells, weights.index_select(0, self._owners))
        return sums.view(-1, self._tray_size, self._size**2, weights.shape[1])

    def by_action(self, values: Tensor, others: float) -> Tensor:
        """Lay one number for each placement out as `(games, slots, n·n)`."""
        return (
            values.new_full((self.fits.numel(),), others).scatter(0, self._actions, values).view_as(self.fits)
        )

    def listed(self, by_action: Tensor) -> Tensor:
        """Pick each placement's number out of an array over the actions."""
        return by_action.flatten().index_select(0, self._actions)

    def _cover(self, maps: Tensor, cells: Tensor) -> Tensor:
        return sum_into(self.slots.shape[0], self._owners, maps.index_select(0, cells))


class CellLayer(nn.Module):
    """A 5×5 convolution that embeds each cell. Each filter is applied in all eight symmetries."""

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
        """Map `(games, n, n)` to `(games, n·n, width)`. Walls look like filled cells."""
        around = windows(1 - 2 * board, LARGEST // 2, -1).flatten(0, 1)
        filters = self.filters[:, self.turns].transpose(0, 1).flatten(0, 1)
        found = torch.addmm(self.thresholds.repeat(8, 1), filters, around.T).relu_()
        inputs = torch.cat([found.unflatten(0, (8, -1)).sum(0) / 4, 1 - board.reshape(1, -1)])
        cells: Tensor = self.mix(inputs.T).view(-1, *self.places.shape) + self.places
        return cells.relu_()


def line_sums(cells: Tensor, size: int) -> Tensor:
    """Sum `(games, n·n, k)` to `(games, 2, n, k)`: the rows, and then the columns."""
    grid = cells.unflatten(1, (size, size))
    return torch.stack([grid.sum(2), grid.sum(1)], 1)


class MoveLayer(nn.Module):
    """A layer that embeds each placement from the cells that it covers and the lines that it crosses."""

    def __init__(self, width: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.cells, self.lines = linear(width, outputs, gain / 2), linear(width, LARGEST * outputs, gain)

    def forward(self, placements: Placements, cells: Tensor, lines: Tensor) -> Tensor:
        """Return the embeddings, `(placements, outputs)`."""
        by_lines = placements.over_lines(self.lines(lines))
        if self.cells.out_features < self.cells.in_features:  # The narrower is quicker to sum.
            return by_lines + placements.over_cells(self.cells(cells))
        return torch.add(by_lines, self.cells(placements.over_cells(cells)))


def linear(inputs: int, outputs: int, gain: float = 1.4) -> nn.Linear:
    """Return a layer whose outputs start about `gain` times as large as its inputs."""
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=gain / inputs**0.5)
    nn.init.zeros_(layer.bias)
    return layer


def windows(grids: Tensor, before: int, outside: float) -> Tensor:
    """Return each cell's 5×5 window, `(games, n·n, 25)`, starting `before` rows and columns before it."""
    size, after = grids.shape[-1], LARGEST - 1 - before
    padded = pad(grids, (before, after, before, after), value=outside).flatten(1)
    corners, offsets = (_square(side, size + LARGEST - 1, grids.device) for side in (size, LARGEST))
    return padded.index_select(1, (corners[:, None] + offsets).flatten()).view(-1, size * size, PICTURE_CELLS)


def _square(side: int, stride: int, device: torch.device) -> Tensor:
    """Return the cell numbers of the top left square of a grid that is `stride` wide."""
    steps = torch.arange(side, device=device)
    return (steps[:, None] * stride + steps).flatten()


def sum_into(rows: int, index: Tensor, values: Tensor) -> Tensor:
    """Add each row of `values` to the row that `index` names."""
    return values.new_zeros(rows, values.shape[1]).scatter_add_(0, index[:, None].expand_as(values), values)
