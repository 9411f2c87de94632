"""The eight ways to turn and mirror a board, and what each does to observations, actions and masks."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from blockenv.envs.layouts import Observation, layout_of, to_layout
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
        """The same position, turned. Pieces stay at the top left of their slots."""
        parts = to_layout(observation, "dict")
        heights, widths = _extents(parts["tray"])
        size = np.full(parts["board"].shape[:-2], parts["board"].shape[-1])
        parts["board"] = self._turn(parts["board"], size - 1, size - 1)
        parts["tray"] = self._turn(parts["tray"], heights - 1, widths - 1)
        return to_layout(parts, layout_of(observation))

    def action_map(self, observation: Observation) -> NDArray[np.int64]:
        """What each action becomes: a permutation, shape `(..., 3·n·n)`.

        It depends on the tray, because an action names the corner of its piece's bounding box.
        """
        size, last_rows, last_columns = _last_places(observation)
        rows = _order(size, last_rows, self.flip_rows)[..., :, np.newaxis]
        columns = _order(size, last_columns, self.flip_columns)[..., np.newaxis, :]
        cells = columns * size + rows if self.transpose else rows * size + columns
        actions = cells + size * size * np.arange(3)[:, np.newaxis, np.newaxis]
        return np.asarray(actions.reshape(*actions.shape[:-3], 3 * size * size))

    def action(self, observation: Observation, action: ArrayLike) -> Any:
        """The action that makes the same move on the turned position; one for each observation."""
        mapped, given = self.action_map(observation), np.asarray(action)
        batch, count = mapped.shape[:-1], mapped.shape[-1]
        if given.shape != batch or given.dtype.kind not in "iu" or ((given < 0) | (given >= count)).any():
            raise ValueError(f"give one action from 0 to {count - 1} for each observation, in shape {batch}")
        return np.take_along_axis(mapped, given.astype(np.int64)[..., np.newaxis], -1)[..., 0][()]

    def mask(self, observation: Observation, mask: ArrayLike) -> NDArray[Any]:
        """The turned position's mask. It takes any array with a value for each action, such as a policy."""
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
    """Those that leave a game's regions and its pieces' weights as they are, the identity first.

    Every preset has all eight.
    """
    rules = load_rules(game)
    candidates = itertools.starmap(Symmetry, itertools.product((False, True), repeat=3))
    return tuple(symmetry for symmetry in candidates if _keeps(rules, symmetry))


def _keeps(rules: Rules, symmetry: Symmetry) -> bool:
    if symmetry.transpose and {tile[::-1] for tile in rules.tiles} != set(rules.tiles):
        return False
    pictures = rules.bag["picture"][: len(rules.pieces), : LARGEST**2].reshape(-1, LARGEST, LARGEST)
    heights, widths = _extents(pictures)
    before, after = (
        {picture.tobytes(): weight for picture, weight in zip(bag, rules.weights, strict=True)}
        for bag in (pictures, symmetry._turn(pictures, heights - 1, widths - 1))
    )
    return before == after


def _extents(pictures: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each piece's height and width. A used slot counts as 1×1."""
    counts = np.arange(1, LARGEST + 1)
    return (pictures.any(-1) * counts).max(-1, initial=1), (pictures.any(-2) * counts).max(-1, initial=1)


def _last_places(observation: Observation) -> tuple[int, NDArray[Any], NDArray[Any]]:
    """The board's side, and the last row and column where each piece stays inside it."""
    parts = to_layout(observation, "dict")
    size, (heights, widths) = parts["board"].shape[-1], _extents(parts["tray"])
    return size, size - heights, size - widths


def _order(size: int, last: NDArray[Any], flip: bool) -> NDArray[Any]:
    """0 to `size - 1` for each of `last`. A flip reverses those up to `last`, and also those after it."""
    last, steps = last[..., np.newaxis], np.arange(size)
    return np.asarray((last - steps) % size if flip else np.zeros_like(last) + steps)
