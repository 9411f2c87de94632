"""The eight ways to turn and mirror a board, and what each does to observations, actions and masks."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from blockenv.move import Move
from blockenv.observations import PICTURE_CELLS, Observation, layout_of, to_layout
from blockenv.piece import LARGEST
from blockenv.rules import Rules, RulesSource, load_rules


class Symmetry(NamedTuple):
    """Reverse the order of the rows, then that of the columns, then swap rows with columns; each if set.

    Pieces turn with the board and keep their slots. Every method takes one observation or a batch, in any
    layout, as it was before the symmetry.
    """

    flip_rows: bool = False
    flip_columns: bool = False
    transpose: bool = False

    @property
    def inverse(self) -> "Symmetry":
        """The symmetry that undoes this one."""
        return Symmetry(self.flip_columns, self.flip_rows, True) if self.transpose else self

    def observation(self, observation: Observation) -> Observation:
        """Return the same position, turned. Pieces stay at the top left of their slots."""
        parts = to_layout(observation, "dict")
        heights, widths = _extents(parts["tray"])
        size = np.full(parts["board"].shape[:-2], parts["board"].shape[-1])
        parts["board"] = self._turn(parts["board"], size - 1, size - 1)
        parts["tray"] = self._turn(parts["tray"], heights - 1, widths - 1)
        return to_layout(parts, layout_of(observation)[0])

    def action_map(self, observation: Observation) -> NDArray[np.int64]:
        """Return what each action becomes: a permutation, of shape `(..., actions)`.

        It depends on the tray, because an action names the corner of its piece's bounding box.
        """
        _, (size, tray_size, _) = layout_of(observation)
        heights, widths = _extents(to_layout(observation, "dict")["tray"])
        actions: Any = np.arange(tray_size * size * size)
        slots, rows, columns = Move.from_action(actions, size)
        new_rows: Any = _order(size, size - heights, self.flip_rows)[..., slots, rows]
        new_columns: Any = _order(size, size - widths, self.flip_columns)[..., slots, columns]
        corners = (new_columns, new_rows) if self.transpose else (new_rows, new_columns)
        return np.ascontiguousarray(Move(slots, *corners).action(size))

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
    candidates = itertools.starmap(Symmetry, itertools.product((False, True), repeat=3))
    return tuple(symmetry for symmetry in candidates if _keeps(rules, symmetry))


def _keeps(rules: Rules, symmetry: Symmetry) -> bool:
    if symmetry.transpose and {tile[::-1] for tile in rules.tiles} != set(rules.tiles):
        return False
    pictures = rules.bag["picture"][: len(rules.pieces), :PICTURE_CELLS].reshape(-1, LARGEST, LARGEST)
    heights, widths = _extents(pictures)
    before, after = (
        {picture.tobytes(): weight for picture, weight in zip(bag, rules.weights, strict=True)}
        for bag in (pictures, symmetry._turn(pictures, heights - 1, widths - 1))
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
