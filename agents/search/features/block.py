"""A block: a position in each SIMD lane, whose features and ratings are computed together."""

import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from blockenv.agents.search.features.patterns import MOST_PATTERNS
from blockenv.compiler.bitboard import (
    Bitboard,
    clear_lsb,
    high_word,
    join_words,
    load,
    load_boards,
    low_word,
    lsb,
    popcount,
    store_boards,
)
from blockenv.compiler.floats import LANES, Floats, floats, load_floats, store_floats
from blockenv.compiler.jit import inline, routine
from blockenv.engine.moves import clear_and_score, footprint, held_pieces, piece_count
from blockenv.engine.records import MOST_PIECES, MOST_PLANNED, PIECE, Record, Records
from blockenv.engine.records import STATE as STATE
from blockenv.piece import LARGEST

MOST_INPUTS = 384
"""No layer of a network is wider, the inputs included."""
MOST_FEATURES = 1024
MOST_OUTPUTS = 4

BLOCK = np.dtype(
    [
        ("low", np.uint64, LANES),  # the boards' words
        ("high", np.uint64, LANES),
        ("streak", np.float32, LANES),
        ("grace", np.float32, LANES),
        ("points", np.float32, LANES),
        ("rating", np.float32, LANES),
        # The rows, then the columns, that lack 1 to 5 cells: on these boards, then on those looked ahead to.
        ("short_low", np.uint64, 4 * LARGEST * LANES),
        ("short_high", np.uint64, 4 * LARGEST * LANES),
        ("features", np.float32, MOST_FEATURES * LANES),  # feature by feature, each for every lane
        ("inputs", np.float32, MOST_INPUTS * LANES),  # those that one network reads
        ("cells", np.float32, 128 * LANES),  # 1 if filled
        ("rows", np.float32, MOST_PATTERNS * LANES),  # see `write_patterns`
        ("hidden", np.float32, (2, MOST_INPUTS * LANES)),
        ("outputs", np.float32, MOST_OUTPUTS * LANES),
        ("tray", PIECE, MOST_PLANNED),  # the same in every lane
        ("left", np.int64),  # a bit for each piece of the tray that is not yet placed
        ("wanted", np.int64),  # a bit for each group of features to write
        ("padding", np.int64, 7),  # fills up the cache line
    ]
)

_SMALL_FIELDS: Any = {
    name: ((np.uint64, 0) if "high" in name else field[0], field[1])
    for name, field in (BLOCK.fields or {}).items()
}
SMALL_BLOCK = np.dtype(_SMALL_FIELDS)
"""The same memory without the boards' high words. Code compiled for it is faster, and suits up to 8×8."""

_local = threading.local()


def thread_record(dtype: np.dtype[np.void]) -> Records:
    """Return this thread's array of one such record, aligned to a cache line."""
    records: dict[int, Records] = vars(_local).setdefault("records", {})
    if id(dtype) not in records:
        memory = np.zeros(dtype.itemsize + 64, np.uint8)
        records[id(dtype)] = memory[-memory.ctypes.data % 64 :][: dtype.itemsize].view(dtype)
    return records[id(dtype)]


@inline
def set_lane(block: Record, lane: int, board: Bitboard, state: Record, points: int) -> None:
    """Put a board in the block, with the streak and grace of `state`."""
    block.low[lane], block.high[lane] = low_word(board), high_word(board)
    block.streak[lane], block.grace[lane], block.points[lane] = state.streak, state.grace, points


@inline
def set_tray(block: Record, tray: Records) -> int:
    """Give the block its tray of `PIECE` records, none of them placed yet. Return `block.left`."""
    for index in range(min(len(tray), MOST_PLANNED)):
        block.tray[index] = tray[index]
    block.left = held_pieces(tray)
    return int(block.left)


@inline
def lane_board(block: Record, lane: int) -> Bitboard:
    """Return one of the block's boards."""
    return join_words(block.low[lane], block.high[lane])


@inline
def boards_of(block: Record) -> Bitboard:
    """Return the block's boards."""
    return load_boards(block.low, block.high, 0)


@inline
def score_block(rules: Record, block: Record, cells: int) -> None:
    """Finish the moves whose cells are filled: clear, and update the streaks and points."""
    streak, grace = load_floats(block.streak, 0), load_floats(block.grace, 0)
    boards, streak, grace, _, points = clear_and_score(
        rules, boards_of(block), cells, streak, grace, piece_count(block.left)
    )
    store_boards(block.low, block.high, 0, boards)
    store_floats(block.streak, 0, streak)
    store_floats(block.grace, 0, grace)
    store_floats(block.points, 0, load_floats(block.points, 0) + points)


@inline
def fill_block(rules: Record, block: Record, state: Record, turned: Record, legal: Bitboard) -> None:
    """Put in the block the afterstates of a piece at the first `LANES` of these places."""
    for lane in range(min(popcount(legal), LANES)):
        set_lane(block, lane, load(state.board) | footprint(turned, lsb(legal)), state, 0)
        legal = clear_lsb(legal)
    score_block(rules, block, turned.cells)


@inline
def copy_inputs(block: Record, lane: int, row: Any) -> None:
    """Copy one lane's network inputs, as `write_inputs` last wrote them, into a row."""
    for index in range(len(row)):
        row[index] = block.inputs[index * LANES + lane]


@inline
def put_zeros(block: Record, index: int, length: int) -> None:
    """Make features ready for `add`."""
    for each in range(index, index + length):
        store_floats(block.features, each * LANES, floats(0))


@inline
def put(block: Record, index: int, values: Any) -> int:
    """Write a tuple of features from `index` on. Return the index after them."""
    for value in values:
        store_floats(block.features, index * LANES, value)
        index += 1
    return index


@inline
def feature(block: Record, index: int) -> Floats:
    """Return a feature that is already written."""
    return load_floats(block.features, index * LANES)


@inline
def add(block: Record, index: int, value: Floats) -> None:
    """Add to a feature that is already written."""
    store_floats(block.features, index * LANES, feature(block, index) + value)


@inline
def scarcity(amount: Floats) -> Floats:
    """Return 1 for none, 1/2 for one, 1/3 for two: the last few places of a piece matter most."""
    return 1 / (amount + 1)


Descriptions = Mapping[str, str]
"""Features' names, and what each measures. The scarcity of `n` things is `1 / (1 + n)`."""

LARGE_SHAPES = 4
"""So many of a bag's shapes, those with the most cells, count as large."""


class Group(NamedTuple):
    """`write(rules, geometry, block, index)` writes the features from `index` on, in the order given here.

    Attributes:
        each_large_shape, each_shape: features that are written once for each shape of the bag, as a mean
            over its turns and mirror images. Their names end in a space and the shape's picture.
        uses_lines: whether it reads the short lines, which the group `lines` notes.
    """

    write: Callable[..., None]
    features: Descriptions
    each_large_shape: Descriptions
    each_shape: Descriptions
    uses_lines: bool

    @property
    def room(self) -> int:
        """The most features that it writes, for any bag."""
        shapes = LARGE_SHAPES * len(self.each_large_shape) + MOST_PIECES * len(self.each_shape)
        return len(self.features) + shapes


def feature_group(
    features: Descriptions | None = None,
    *,
    each_large_shape: Descriptions | None = None,
    each_shape: Descriptions | None = None,
    uses_lines: bool = False,
) -> Callable[[Callable[..., Any]], Group]:
    """Make a function into the group that writes these features. `catalog.GROUPS` must list it."""
    return lambda write: Group(
        routine(write), features or {}, each_large_shape or {}, each_shape or {}, uses_lines
    )
