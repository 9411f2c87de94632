"""Observations: their spaces and layouts, and how a position is written as one and read back.

With a board of side `n`, a tray of `t` slots and a preview of `p` pieces, the layouts are:

- "dict": `board` `(n, n)`, `streak` `(1,)`, and `tray` `(t, 5, 5)` with each piece at the top left. Rules
  that have them add `grace` `(1,)` and `preview` `(p, 5, 5)`.
- "flat": the same arrays in the order of their keys, as Gymnasium would flatten the dict.
- "planes": `(planes, n, n)`: the board, a plane for each of the `t + p` pieces, the streak in every cell, and
  any grace likewise.

Arrays are int8. A streak that may pass 127 is int32, and so is a "flat" or "planes" array that holds one.
A single environment gives the arrays of its `Box` spaces as float32 instead; `FloatBox` says why.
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

from blockenv.engine.records import NO_PIECE, Records
from blockenv.piece import LARGEST, Piece
from blockenv.rules import Rules, RulesSource, load_rules
from blockenv.validation import check_choice, shown

LAYOUTS = ("dict", "flat", "planes")
DICT, FLAT, PLANES = range(len(LAYOUTS))
PICTURE_CELLS = LARGEST * LARGEST
_BOARD_SIDES = range(LARGEST, 12)

Observation = Any
"""A dict of arrays or one array, with or without leading batch axes."""


class Shapes(NamedTuple):
    """The shapes of one game's observations. They depend on only these four things in the rules."""

    size: int
    tray_size: int
    preview: int
    has_grace: bool

    @staticmethod
    def of(rules: Rules) -> "Shapes":
        """Return the shapes under these rules."""
        return Shapes(rules.size, rules.tray_size, rules.preview, rules.highest_grace > 0)

    @property
    def pictures(self) -> dict[str, slice]:
        """The keys that hold pieces, with their planes."""
        end = 1 + self.tray_size
        return {
            "tray": slice(1, end),
            **({"preview": slice(end, end + self.preview)} if self.preview else {}),
        }

    @property
    def counters(self) -> dict[str, int]:
        """The keys that hold one number each, with their planes."""
        first = 1 + self.tray_size + self.preview
        return {"streak": first, **({"grace": first + 1} if self.has_grace else {})}

    @property
    def parts(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array of the "dict" layout, in the order in which "flat" holds them."""
        parts: dict[str, tuple[int, ...]] = {"board": (self.size, self.size)}
        parts |= {
            key: (planes.stop - planes.start, LARGEST, LARGEST) for key, planes in self.pictures.items()
        }
        return dict(sorted((parts | dict.fromkeys(self.counters, (1,))).items()))

    @property
    def flat(self) -> tuple[int]:
        """The shape of the "flat" layout."""
        return (sum(map(math.prod, self.parts.values())),)

    @property
    def planes(self) -> tuple[int, int, int]:
        """The shape of the "planes" layout."""
        return 1 + max(self.counters.values()), self.size, self.size


def streak_type(rules: Rules) -> type[np.signedinteger[Any]]:
    """Return the dtype of an observation's streak, which a whole "flat" or "planes" array shares."""
    return np.int8 if rules.highest_streak <= np.iinfo(np.int8).max else np.int32


class FloatBox(spaces.Box):
    """A float32 `Box` of whole numbers. It equals, and takes the arrays of, an integer one with its bounds.

    SB3's `VecNormalize` returns floats but keeps the space, and SB3's buffers take the space's dtype.
    With an integer dtype, a model would act on normalized observations and learn from them cut to integers.
    The equality lets a model that was saved with either kind of space load onto the other.

    Saved models name this class, so it must stay in this module.
    """

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, spaces.Box):
            return False
        return np.array_equal(self.low, other.low) and np.array_equal(self.high, other.high)

    def contains(self, x: Any) -> bool:
        """Return whether an array of floats or of integers is within the bounds."""
        is_whole = isinstance(x, np.ndarray) and x.dtype.kind == "i"
        return super().contains(x.astype(np.float32) if is_whole else x)


def observation_space(rules: Rules, layout: str = "dict", *, floats: bool = False) -> spaces.Space[Any]:
    """Return the space of one game's observations, with `FloatBox`es if asked. It records the rules."""

    def box(high: NDArray[Any]) -> spaces.Box:
        return FloatBox(0, high.astype(np.float32)) if floats else spaces.Box(0, high, dtype=high.dtype)

    shapes = Shapes.of(rules)
    highest: dict[str, Any] = {key: np.ones(shape, np.int8) for key, shape in shapes.parts.items()}
    highest["streak"] = np.array([rules.highest_streak], streak_type(rules))
    if rules.highest_grace:
        highest["grace"][0] = rules.highest_grace
    if layout == "dict":
        parts: dict[str, spaces.Space[Any]] = {
            key: box(high) if key in shapes.counters else spaces.MultiBinary(high.shape)
            for key, high in highest.items()
        }
        return _recording(rules, spaces.Dict(parts))
    high = to_layout(highest, layout)
    if layout == "planes":
        high[: shapes.counters["streak"]] = 1
    return _recording(rules, box(high))


def action_space(rules: Rules) -> spaces.Space[Any]:
    """Return one game's action space. It records the rules, and observation wrappers leave it alone."""
    return _recording(rules, spaces.Discrete(rules.action_count))


def _recording(rules: Rules, space: spaces.Space[Any]) -> spaces.Space[Any]:
    """Record the rules on a space, for `recorded_rules`.

    Stable-Baselines3 hands a policy only the spaces, and saves them with a model. Two games can have equal
    spaces, so this record is all that tells them apart.
    """
    vars(space)["blockenv_rules"] = json.dumps(rules.to_dict())
    return space


def recorded_rules(space: spaces.Space[Any]) -> Rules | None:
    """Return the rules of the environment that a space came from, or None if it records none."""
    text = getattr(space, "blockenv_rules", None)
    return None if text is None else Rules.from_dict(json.loads(text))


def layout_of(observation: Observation, rules: Rules | None = None) -> tuple[str, Shapes]:
    """Return the layout and the shapes of an observation or a batch.

    A lone array does not show which of its pieces are the preview. The rules say, or else the default ones.
    """
    if isinstance(observation, Mapping):
        size, tray_size = np.shape(observation["board"])[-1], np.shape(observation["tray"])[-3]
        preview = np.shape(observation["preview"])[-3] if "preview" in observation else 0
        return "dict", Shapes(size, tray_size, preview, "grace" in observation)
    dealing = rules or Rules
    return _array_layout(np.shape(observation)[-3:], dealing.tray_size, dealing.preview)


@functools.lru_cache(maxsize=64)
def _array_layout(shape: tuple[int, ...], tray_size: int, preview: int) -> tuple[str, Shapes]:
    for size, has_grace in itertools.product(_BOARD_SIDES, [False, True]):
        shapes = Shapes(size, tray_size, preview, has_grace)
        if shape == shapes.planes:
            return "planes", shapes
        if shape[-1:] == shapes.flat:
            return "flat", shapes
    example = Shapes(8, tray_size, preview, False)
    raise ValueError(
        f"no observation has shape {shape} with {tray_size} slots and a preview of {preview}; on an 8×8 "
        f"board, flat ones are {example.flat} and planes {example.planes}. For another tray, give its game"
    )


def split(observation: Observation, layout: str, shapes: Shapes) -> Mapping[str, Any]:
    """Return views of the parts of an observation or a batch, by their keys in the "dict" layout."""
    if isinstance(observation, Mapping):
        return observation
    array = np.asarray(observation)
    if layout == "planes":
        counters = {key: array[..., plane, 0, :1] for key, plane in shapes.counters.items()}
        pictures = {key: array[..., planes, :LARGEST, :LARGEST] for key, planes in shapes.pictures.items()}
        return {"board": array[..., 0, :, :], **counters, **pictures}
    parts, start = {}, 0
    for key, shape in shapes.parts.items():
        stop = start + math.prod(shape)
        parts[key], start = array[..., start:stop].reshape(*array.shape[:-1], *shape), stop
    return parts


def to_layout(observation: Observation, layout: str, game: RulesSource | None = None) -> Observation:
    """Return a copy of an observation, or of a batch of them, in the layout "dict", "flat" or "planes".

    Args:
        observation: in any layout. If it is in float32, as from a single environment, so is the result.
        layout: the one to return.
        game: needed to take "flat" or "planes" apart, unless the rules have three slots and no preview.
    """
    check_choice("observation", layout, LAYOUTS)
    given_layout, shapes = layout_of(observation, None if game is None else load_rules(game))
    given = split(observation, given_layout, shapes)
    if given_layout == "planes" and game is None:
        streak_row = np.asarray(observation)[..., shapes.counters["streak"], 0, :]
        if (streak_row != given["streak"]).any():
            raise ValueError("these planes hold more than three pieces; give their game")
    streak = np.asarray(given["streak"])
    kinds: dict[str, np.dtype[Any]] = dict.fromkeys(shapes.parts, np.dtype(np.int8))
    if streak.dtype == np.float32:
        kinds |= dict.fromkeys(shapes.counters, streak.dtype)
    elif streak.dtype == np.int32 or streak.max(initial=0) > 127:
        kinds["streak"] = np.dtype(np.int32)
    parts = {key: np.array(given[key], kind) for key, kind in kinds.items()}
    if layout == "dict":
        return parts
    batch = parts["board"].shape[:-2]
    if layout == "flat":
        rows = [parts[key].reshape(*batch, math.prod(shape)) for key, shape in shapes.parts.items()]
        return np.concatenate(rows, axis=-1)
    planes = np.zeros((*batch, *shapes.planes), kinds["streak"])
    planes[..., 0, :, :] = parts["board"]
    for key, chosen in shapes.pictures.items():
        planes[..., chosen, :LARGEST, :LARGEST] = parts[key]
    for key, plane in shapes.counters.items():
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
    def preview(self) -> Sequence[Piece]: ...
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
    parts = {"board": cells.view(np.int8).reshape(count, rules.size, rules.size)}
    if rules.highest_grace:
        parts["grace"] = np.array([[each.grace] for each in positions], np.int8)
    if rules.preview:  # After a move, and before the next deal, its last places are empty.
        parts["preview"] = _pictures(
            [(*each.preview, *[None] * rules.preview) for each in positions], rules.preview
        )
    parts["streak"] = np.array([each.streak for each in positions], streak_type(rules))[:, np.newaxis]
    parts["tray"] = _pictures([each.tray for each in positions], rules.tray_size)
    return parts


def _pictures(rows: Sequence[Sequence[Piece | None]], length: int) -> NDArray[np.int8]:
    """Return the pictures of each row's first pieces, in shape `(rows, length, 5, 5)`."""
    cells = bytearray().join([_picture_bytes(piece) for row in rows for piece in row[:length]])
    return np.ndarray((len(rows), length, LARGEST, LARGEST), np.int8, cells)


@functools.lru_cache(maxsize=1024)
def _picture_bytes(piece: Piece | None) -> bytes:
    cells = piece.cells if piece else ()
    return bytes(divmod(cell, LARGEST) in cells for cell in range(PICTURE_CELLS))


class ObservedGames(NamedTuple):
    """A batch of observations in the engine's terms.

    Attributes:
        boards: `(games, 2)` uint64, each bitboard's low and high word.
        trays: `PIECE` records, with a row for each game: its slots, and then its preview.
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
    seen = _picture_keys(parts["pieces"].reshape(count, rules.tray_size + rules.preview, PICTURE_CELLS))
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
) -> tuple[NDArray[np.bool_], list[Any], int, int, list[Any]]:
    """Return the board, tray, streak, grace and preview in one observation. A piece is a picture or None."""
    parts = _checked_parts(rules, observation, batched=False)
    pieces = [
        "/".join("".join(".#"[cell] for cell in row) for row in slot.tolist()) if slot.any() else None
        for slot in parts["pieces"]
    ]
    tray, preview = pieces[: rules.tray_size], pieces[rules.tray_size :]
    return parts["board"], tray, int(parts["streak"]), int(parts["grace"]), preview


NORMALIZED = (
    "is it normalized? This needs observations as the environment gives them: "
    "pass norm_obs=False to VecNormalize, and use no wrapper that rescales them"
)
"""The end of each error about an observation's values."""


def _checked_parts(rules: Rules, observation: Observation, *, batched: bool) -> dict[str, NDArray[Any]]:
    """Return the `board` and all `pieces` as bools, and the `streak` and `grace` without their last axis."""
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
        *others, last = "board", *shapes.pictures, *shapes.counters
        keys = f"{', '.join(others)} and {last}"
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
    return parts | {"pieces": np.concatenate([parts[key] for key in shapes.pictures], axis=-3)}
