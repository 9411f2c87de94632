"""The eight ways to turn and mirror a board, and what each does to observations, actions and masks."""

import dataclasses
import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from blockenv.engine.records import TURNS
from blockenv.observations import PICTURE_CELLS, Observation, layout_of, to_layout
from blockenv.piece import LARGEST
from blockenv.rules import Rules, RulesSource, load_rules


@dataclasses.dataclass(frozen=True)
class Symmetry:
    """Reverse the order of the rows, then that of the columns, then swap rows with columns; each if set.

    Pieces turn with the board and keep their slots. Every method takes one observation or a batch, in any
    layout, as it was before the symmetry.

    Attributes:
        rules: they tell what an observation does not show: whether pieces may be turned, and the slots of a
            "flat" or "planes" array. `symmetries` sets them. None means the default tray and no turning.
    """

    flip_rows: bool = False
    flip_columns: bool = False
    transpose: bool = False
    rules: Rules | None = dataclasses.field(default=None, compare=False, repr=False)

    @property
    def inverse(self) -> "Symmetry":
        """The symmetry that undoes this one."""
        return Symmetry(self.flip_columns, self.flip_rows, True, self.rules) if self.transpose else self

    def observation(self, observation: Observation) -> Observation:
        """Return the same position, turned. Pieces stay at the top left of their slots."""
        layout, shapes = layout_of(observation, self.rules)
        parts = to_layout(observation, "dict", self.rules)
        last = np.full(parts["board"].shape[:-2], shapes.size - 1)
        parts["board"] = self._turn(parts["board"], last, last)
        for key in shapes.pictures:
            parts[key] = self._turn_pieces(parts[key])
        return to_layout(parts, layout)

    def action_map(self, observation: Observation) -> NDArray[np.int64]:
        """Return what each action becomes: a permutation, of shape `(..., actions)`.

        It depends on the tray, because an action names the corner of its piece's bounding box.
        """
        parts = to_layout(observation, "dict", self.rules)
        tray, size = parts["tray"], parts["board"].shape[-1]
        shape = (TURNS if self.rules and self.rules.turning else 1, tray.shape[-3], size, size)
        turns, slots, rows, columns = np.indices(shape).reshape(len(shape), -1)
        heights, widths = _extents(tray)
        upright_then_sideways = np.stack([heights, widths], -2)
        heights, widths = upright_then_sideways, upright_then_sideways[..., ::-1, :]
        rows = _order(size, size - heights, self.flip_rows)[..., turns % 2, slots, rows]
        columns = _order(size, size - widths, self.flip_columns)[..., turns % 2, slots, columns]
        if self.flip_rows ^ self.flip_columns ^ self.transpose:
            # In a mirror, clockwise is anticlockwise. If a half turn keeps the shape, the two ways give one
            # shape, and the turn stays the lowest, which is the legal one.
            repeats = (Symmetry(True, True)._turn_pieces(tray) == tray).all((-2, -1))
            turns = np.where(repeats[..., slots], turns, -turns % TURNS)
        corners = (columns, rows) if self.transpose else (rows, columns)
        return np.ascontiguousarray(np.ravel_multi_index((turns, slots, *corners), shape))

    def action(self, observation: Observation, action: ArrayLike) -> Any:
        """Return the action that makes the same move on the turned position, for each observation."""
        mapped, given = self.action_map(observation), np.asarray(action)
        batch, count = mapped.shape[:-1], mapped.shape[-1]
        if given.shape != batch or given.dtype.kind not in "iu" or ((given < 0) | (given >= count)).any():
            raise ValueError(f"give one action from 0 to {count - 1} for each observation, in shape {batch}")
        return np.take_along_axis(mapped, given.astype(np.int64)[..., np.newaxis], -1)[..., 0][()]

    def mask(self, observation: Observation, mask: ArrayLike) -> NDArray[Any]:
        """Return the turned position's mask. It also takes logits, or any other array over the actions."""
        mapped, given = self.action_map(observation), np.asarray(mask)
        if given.shape != mapped.shape:
            raise ValueError(f"the mask must have shape {mapped.shape}, not {given.shape}")
        turned = np.empty_like(given)
        np.put_along_axis(turned, mapped, given, -1)
        return turned

    def _turn_pieces(self, pictures: NDArray[Any]) -> NDArray[Any]:
        heights, widths = _extents(pictures)
        return self._turn(pictures, heights - 1, widths - 1)

    def _turn(self, grids: NDArray[Any], last_rows: NDArray[Any], last_columns: NDArray[Any]) -> NDArray[Any]:
        """Turn each square grid, whose contents reach as far as these rows and columns."""
        size = grids.shape[-1]
        grids = np.take_along_axis(grids, _order(size, last_rows, self.flip_rows)[..., :, np.newaxis], -2)
        grids = np.take_along_axis(
            grids, _order(size, last_columns, self.flip_columns)[..., np.newaxis, :], -1
        )
        return np.ascontiguousarray(grids.swapaxes(-1, -2) if self.transpose else grids)


def symmetries(game: RulesSource) -> tuple[Symmetry, ...]:
    """Return the symmetries that keep a game's regions and its pieces' weights, the identity first.

    Every preset has all eight.
    """
    rules = load_rules(game)
    candidates = itertools.starmap(Symmetry, itertools.product(*[(False, True)] * 3, [rules]))
    return tuple(symmetry for symmetry in candidates if _keeps(rules, symmetry))


def _keeps(rules: Rules, symmetry: Symmetry) -> bool:
    if symmetry.transpose and {tile[::-1] for tile in rules.tiles} != set(rules.tiles):
        return False
    pictures = rules.bag["picture"][: len(rules.pieces), :PICTURE_CELLS].reshape(-1, LARGEST, LARGEST)
    before, after = (
        {picture.tobytes(): weight for picture, weight in zip(bag, rules.weights, strict=True)}
        for bag in (pictures, symmetry._turn_pieces(pictures))
    )
    return before == after


def _extents(pictures: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return each piece's height and width. A used slot counts as 1×1."""
    counts = np.arange(1, LARGEST + 1)
    return (pictures.any(-1) * counts).max(-1, initial=1), (pictures.any(-2) * counts).max(-1, initial=1)


def _order(size: int, last: NDArray[Any], flip: bool) -> NDArray[Any]:
    """Return 0 to `size - 1` for each of `last`. A flip reverses those up to `last`, and those after it."""
    last, steps = last[..., np.newaxis], np.arange(size)
    return np.asarray((last - steps) % size if flip else np.zeros_like(last) + steps)
