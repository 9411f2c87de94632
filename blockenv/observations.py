"""Observations: their spaces and layouts, and how a position is written as one and read back.

With a board of side `n` and a tray of `t` slots, the layouts are:

- "dict": `board` `(n, n)`, `streak` `(1,)`, and `tray` `(t, 5, 5)` with each piece at the top left.
- "flat": `(n·n + 1 + 25·t,)`: the board, the streak and the tray, as Gymnasium would flatten the dict.
- "planes": `(t + 2, n, n)`: the board, a plane for each slot, and the streak in every cell.

Rules with a grace add it: as `grace` `(1,)`, before the streak in "flat", and as a last plane.
Arrays are int8. A streak that may pass 127 is int32, and so is a "flat" or "planes" array that holds one.
"""

import functools
import itertools
import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from blockenv.compiler.bitboard import copy_bytes, load, write_byte, write_cells
from blockenv.compiler.jit import inline
from blockenv.engine.records import NO_PIECE, Record, Records
from blockenv.piece import LARGEST, Piece
from blockenv.rules import Rules
from blockenv.validation import check_choice, shown

LAYOUTS = ("dict", "flat", "planes")
DICT, FLAT, PLANES = range(len(LAYOUTS))
PICTURE_CELLS = LARGEST * LARGEST
_BOARD_SIDES = range(LARGEST, 12)

Observation = Any
"""A dict of arrays or one array, with or without leading batch axes."""


class Shapes(NamedTuple):
    """The shapes of one game's observations. They depend on only these three things in the rules."""

    size: int
    tray_size: int
    has_grace: bool

    @staticmethod
    def of(rules: Rules) -> "Shapes":
        """Return the shapes under these rules."""
        return Shapes(rules.size, rules.tray_size, rules.highest_grace > 0)

    @property
    def counters(self) -> tuple[str, ...]:
        """The keys that hold one number each, in the order of their planes."""
        return ("streak", "grace") if self.has_grace else ("streak",)

    @property
    def parts(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array of the "dict" layout, in the order in which "flat" holds them."""
        counters = dict.fromkeys(sorted(self.counters), (1,))
        return {"board": (self.size, self.size), **counters, "tray": (self.tray_size, LARGEST, LARGEST)}

    @property
    def flat(self) -> tuple[int]:
        """The shape of the "flat" layout."""
        return (sum(map(math.prod, self.parts.values())),)

    @property
    def planes(self) -> tuple[int, int, int]:
        """The shape of the "planes" layout."""
        return 1 + self.tray_size + len(self.counters), self.size, self.size


def streak_type(rules: Rules) -> type[np.signedinteger[Any]]:
    """Return the dtype of an observation's streak, which a whole "flat" or "planes" array shares."""
    return np.int8 if rules.highest_streak <= np.iinfo(np.int8).max else np.int32


def observation_space(rules: Rules, layout: str = "dict") -> spaces.Space[Any]:
    """Return the space of one game's observations."""
    highest: dict[str, Any] = {key: np.ones(shape, np.int8) for key, shape in Shapes.of(rules).parts.items()}
    highest["streak"] = np.array([rules.highest_streak], streak_type(rules))
    if rules.highest_grace:
        highest["grace"][0] = rules.highest_grace
    if layout == "dict":
        return spaces.Dict(
            {
                key: spaces.MultiBinary(high.shape)
                if high.ndim > 1
                else spaces.Box(0, high, dtype=high.dtype)
                for key, high in highest.items()
            }
        )
    high = to_layout(highest, layout)
    if layout == "planes":
        high[: 1 + rules.tray_size] = 1
    return spaces.Box(0, high, dtype=high.dtype)


def action_space(rules: Rules) -> spaces.Space[Any]:
    """Return one game's action space, with the rules recorded on it for `recorded_rules`.

    Stable-Baselines3 hands a policy only the spaces, and saves them with a model. Two games can have equal
    spaces, so this record is all that tells them apart. Observation wrappers leave the action space alone.
    """
    space: spaces.Space[Any] = spaces.Discrete(rules.action_count)
    vars(space)["blockenv_rules"] = json.dumps(rules.to_dict())
    return space


def recorded_rules(space: spaces.Space[Any]) -> Rules | None:
    """Return the rules of the environment that an action space came from, or None if it records none."""
    text = getattr(space, "blockenv_rules", None)
    return None if text is None else Rules.from_dict(json.loads(text))


def layout_of(observation: Observation) -> tuple[str, Shapes]:
    """Return the layout and the shapes of an observation or a batch, judged by its arrays alone."""
    if isinstance(observation, Mapping):
        size, tray_size = np.shape(observation["board"])[-1], np.shape(observation["tray"])[-3]
        return "dict", Shapes(size, tray_size, "grace" in observation)
    return _array_layout(np.shape(observation)[-3:])


@functools.lru_cache(maxsize=64)
def _array_layout(shape: tuple[int, ...]) -> tuple[str, Shapes]:
    for shapes in itertools.starmap(
        Shapes, itertools.product(_BOARD_SIDES, [Rules.tray_size], [False, True])
    ):
        if shape == shapes.planes:
            return "planes", shapes
        if shape[-1:] == shapes.flat:
            return "flat", shapes
    example = Shapes(8, Rules.tray_size, False)
    raise ValueError(
        f"no observation has shape {shape}; on an 8×8 board, flat ones are {example.flat} and planes "
        f"{example.planes}"
    )


def split(observation: Observation, layout: str, shapes: Shapes) -> Mapping[str, Any]:
    """Return views of the parts of an observation or a batch, by their keys in the "dict" layout."""
    if isinstance(observation, Mapping):
        return observation
    array = np.asarray(observation)
    if layout == "planes":
        end = 1 + shapes.tray_size
        counters = {key: array[..., plane, 0, :1] for plane, key in enumerate(shapes.counters, end)}
        return {"board": array[..., 0, :, :], **counters, "tray": array[..., 1:end, :LARGEST, :LARGEST]}
    parts, start = {}, 0
    for key, shape in shapes.parts.items():
        stop = start + math.prod(shape)
        parts[key], start = array[..., start:stop].reshape(*array.shape[:-1], *shape), stop
    return parts


def to_layout(observation: Observation, layout: str) -> Observation:
    """Return a copy of an observation, or of a batch of them, in the layout "dict", "flat" or "planes"."""
    check_choice("observation", layout, LAYOUTS)
    given_layout, shapes = layout_of(observation)
    given = split(observation, given_layout, shapes)
    streak = np.asarray(given["streak"])
    kind = np.int32 if streak.dtype == np.int32 or streak.max(initial=0) > 127 else np.int8
    parts = {key: np.array(given[key], kind if key == "streak" else np.int8) for key in shapes.parts}
    if layout == "dict":
        return parts
    batch = parts["board"].shape[:-2]
    if layout == "flat":
        rows = [parts[key].reshape(*batch, math.prod(shape)) for key, shape in shapes.parts.items()]
        return np.concatenate(rows, axis=-1)
    planes, end = np.zeros((*batch, *shapes.planes), kind), 1 + shapes.tray_size
    planes[..., 0, :, :] = parts["board"]
    planes[..., 1:end, :LARGEST, :LARGEST] = parts["tray"]
    for plane, key in enumerate(shapes.counters, end):
        planes[..., plane, :, :] = parts[key][..., np.newaxis]
    return planes


class Observable(Protocol):
    """What an observation is made from. `Position` has all this, and imports this module."""

    @property
    def rules(self) -> Rules: ...
    @property
    def bits(self) -> int: ...
    @property
    def tray(self) -> Sequence[Piece | None]: ...
    @property
    def streak(self) -> int: ...
    @property
    def grace(self) -> int: ...


def observe(position: Observable) -> dict[str, NDArray[Any]]:
    """Return a position's observation in the "dict" layout."""
    return {key: part[0] for key, part in observe_batch([position]).items()}


def observe_batch(positions: Sequence[Observable]) -> dict[str, NDArray[Any]]:
    """Return the observations of positions that share their rules, as a batch in the "dict" layout."""
    count, rules = len(positions), positions[0].rules
    packed = np.frombuffer(b"".join([each.bits.to_bytes(16, "little") for each in positions]), np.uint8)
    cells = np.unpackbits(packed.reshape(count, 16), axis=1, count=rules.size**2, bitorder="little")
    pictures = bytearray().join([_picture_bytes(piece) for each in positions for piece in each.tray])
    return {
        "board": cells.view(np.int8).reshape(count, rules.size, rules.size),
        **({"grace": np.array([[each.grace] for each in positions], np.int8)} if rules.highest_grace else {}),
        "streak": np.array([each.streak for each in positions], streak_type(rules))[:, np.newaxis],
        "tray": np.ndarray((count, rules.tray_size, LARGEST, LARGEST), np.int8, pictures),
    }


@functools.lru_cache(maxsize=1024)
def _picture_bytes(piece: Piece | None) -> bytes:
    cells = piece.cells if piece else ()
    return bytes(divmod(cell, LARGEST) in cells for cell in range(PICTURE_CELLS))


@inline
def write_observation(
    rules: Record, game: Record, layout: int, index: int, board: Any, tray: Any, streak: Any
) -> None:
    """Write a `GAME` record into row `index` of a batch's int8 arrays, in compiled code. It writes no grace.

    For `FLAT` and `PLANES`, `board`, `tray` and `streak` are all the same array.
    """
    cells, tray_cells = rules.size * rules.size, rules.tray_size * PICTURE_CELLS
    if layout == PLANES:
        _write_planes(rules, game, board, index * (rules.tray_size + 2) * cells)
        return
    board_at, streak_at, tray_at = index * cells, index, index * tray_cells
    if layout == FLAT:
        board_at = index * (cells + 1 + tray_cells)
        streak_at, tray_at = board_at + cells, board_at + cells + 1
    write_cells(board, board_at, load(game.board), cells)
    write_byte(streak, streak_at, game.streak)
    for slot in range(rules.tray_size):
        copy_bytes(tray, tray_at + slot * PICTURE_CELLS, rules.bag[game.tray[slot]].picture, PICTURE_CELLS)


@inline
def _write_planes(rules: Record, game: Record, planes: Any, start: int) -> None:
    cells, streak = rules.size * rules.size, game.streak
    for plane in range(1 + rules.tray_size):
        filled = load(rules.bag[game.tray[plane - 1]].turns[0].mask) if plane else load(game.board)
        write_cells(planes, start + plane * cells, filled, cells)
    for cell in range(cells):
        write_byte(planes, start + (1 + rules.tray_size) * cells + cell, streak)


class ObservedGames(NamedTuple):
    """A batch of observations in the engine's terms.

    Attributes:
        boards: `(games, 2)` uint64, each bitboard's low and high word.
        trays: `(games, slots)` `PIECE` records.
        streaks, graces: `(games,)`.
    """

    boards: NDArray[np.uint64]
    trays: Records
    streaks: NDArray[np.int64]
    graces: NDArray[np.int64]


def read_observations(rules: Rules, observations: Observation) -> ObservedGames:
    """Return the games in a batch of any layout. Raise ValueError unless they are games of these rules."""
    parts = _checked_parts(rules, observations, batched=True)
    count, cells = len(parts["board"]), rules.size**2
    packed = np.zeros((count, 16), np.uint8)
    packed[:, : (cells + 7) // 8] = np.packbits(parts["board"].reshape(count, cells), 1, "little")
    bag = rules.bag[np.r_[: len(rules.pieces), NO_PIECE]]
    seen = _picture_keys(parts["tray"].reshape(count, rules.tray_size, PICTURE_CELLS))
    matches = seen[..., np.newaxis] == _picture_keys(bag["picture"])
    if not matches.any(axis=-1).all():
        raise ValueError(f"an observed piece is not in the bag of {rules.name}; is the game the right one?")
    trays = bag.take(matches.argmax(axis=-1))
    return ObservedGames(packed.view(np.uint64), trays, parts["streak"], parts["grace"])


def _picture_keys(pictures: NDArray[Any]) -> NDArray[np.uint32]:
    """Return each picture's cells as the bits of one number."""
    return np.packbits(pictures, axis=-1).view(np.uint32)[..., 0]


def read_observation(
    rules: Rules, observation: Observation
) -> tuple[NDArray[np.bool_], list[str | None], int, int]:
    """Return the board, the tray's pictures, the streak and the grace in one observation of any layout."""
    parts = _checked_parts(rules, observation, batched=False)
    tray = [
        "/".join("".join(".#"[cell] for cell in row) for row in slot.tolist()) if slot.any() else None
        for slot in parts["tray"]
    ]
    return parts["board"], tray, int(parts["streak"]), int(parts["grace"])


NORMALIZED = (
    "is it normalized? This needs observations as the environment gives them: "
    "pass norm_obs=False to VecNormalize, and use no wrapper that rescales them"
)
"""The end of each error about an observation's values."""


def _checked_parts(rules: Rules, observation: Observation, *, batched: bool) -> dict[str, NDArray[Any]]:
    """Return the cells as bools, and the streak and grace as integers without their last axis."""
    shapes = Shapes.of(rules)
    if not isinstance(observation, Mapping):
        shape = np.shape(observation)[batched:]
        if shape not in (shapes.flat, shapes.planes):
            raise ValueError(
                f"one observation of {rules.name} is a dictionary, or an array of shape {shapes.flat} or "
                f"{shapes.planes}, not {shape}"
            )
        observation = split(observation, "flat" if shape == shapes.flat else "planes", shapes)
    if not shapes.parts.keys() <= observation.keys():
        keys = ", ".join(["board", "tray", *shapes.counters[:-1]]) + f" and {shapes.counters[-1]}"
        raise ValueError(f"an observation has the keys {keys}, not {shown([*observation])}")

    batch = np.shape(observation["board"])[:batched]
    parts: dict[str, NDArray[Any]] = {"grace": np.zeros(batch, np.int64)}
    for key, shape in shapes.parts.items():
        array, is_counter = np.asarray(observation[key]), key in shapes.counters
        if array.shape != (*batch, *shape) and not (is_counter and array.shape == batch):
            raise ValueError(
                f"the observation's {key} has shape {array.shape}, but "
                f"{'a batch' if batched else 'one game'} of {rules.name} gives {(*batch, *shape)}"
            )
        if is_counter:
            highest = rules.highest_streak if key == "streak" else rules.highest_grace
            if not ((array >= 0) & (array <= highest) & (array == array.round())).all():
                raise ValueError(f"a {key} in {rules.name} is from 0 to {highest}, and whole; {NORMALIZED}")
            parts[key] = array.astype(np.int64).reshape(batch)
        else:
            parts[key] = array != 0
            if (parts[key] != array).any():
                raise ValueError(f"the observation's {key} must hold only 0 and 1; {NORMALIZED}")
    return parts
