"""The core's interface: the functions that it exports, their records, and the tables that describe both.

Callers write a record's plain fields, call a function, and read another record. Boards cross as one byte a
cell, so that a caller needs no bitboards.
"""

import dataclasses
import hashlib
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from blockenv.agents.advice import ANSWER, SCRATCH, TASKS, answer
from blockenv.agents.checkpoint import FORMAT
from blockenv.agents.search.beam import SEARCH
from blockenv.agents.search.features.block import LARGE_SHAPES
from blockenv.agents.search.features.catalog import GROUPS, STARTS, wanted_bits
from blockenv.agents.search.features.geometry import GEOMETRY, complete_geometry
from blockenv.agents.search.features.patterns import EMBEDDING_ROWS
from blockenv.agents.search.network import EMBEDDING_WIDTH
from blockenv.agents.search.planner import EFFORTS, EXPECTIMAX_EFFORTS, UNORDERED_EFFORTS
from blockenv.compiler.bitboard import (
    Bitboard,
    clear_lsb,
    has_cell,
    join_words,
    load,
    lsb_mask,
    moved_to,
    store,
)
from blockenv.compiler.jit import routine
from blockenv.engine.actions import decode_action
from blockenv.engine.dealing import deal
from blockenv.engine.moves import (
    full_corners,
    held_pieces,
    piece_count,
    placements,
    play_piece,
    tray_fits,
    whole_regions,
)
from blockenv.engine.records import (
    GAME,
    MOST_PREVIEW,
    MOST_SLOTS,
    NO_PIECE,
    PIECE,
    REGION_KINDS,
    RULES,
    STATE,
    Record,
    complete_piece,
    complete_rules,
)
from blockenv.rules import Rules

_CELLS, _MOST_REGIONS = 128, 64

_FIELDS: dict[str, Any] = {
    "game": [("rules", RULES), ("geometry", GEOMETRY)],
    "position": [
        ("board", np.uint8, _CELLS),
        ("state", STATE),  # the caller sets its streak and grace
        (
            "tray",
            PIECE,
            MOST_SLOTS + MOST_PREVIEW,
        ),  # with the preview; the caller sets each `picture`
        ("action", np.int64),
        ("task", np.int64),  # an index into `TASKS`
    ],
    "result": [("board", np.uint8, _CELLS), ("points", np.int64), ("count", np.int64)],
    "regions": [("cells", np.uint8, (_MOST_REGIONS, _CELLS))],
    "dealer": GAME,
    "search": SEARCH,
    "scratch": SCRATCH,
    "reply": ANSWER,
}
RECORDS = {name: np.dtype(fields, align=True) for name, fields in _FIELDS.items()}


def prepare(game: Record) -> None:
    """Derive the rest of the rules, and their geometry."""
    complete_rules(game.rules)
    complete_geometry(game.rules, game.geometry)


def find_placements(game: Record, position: Record, result: Record) -> None:
    """Mark in `result.board` where the piece in slot 0 may go, after the turn of `position.action`."""
    turned = position.tray[0].turns[decode_action(game.rules, position.action)[1]]
    _to_bytes(placements(turned, _unpack(game.rules, position)), result.board)


def find_full_regions(game: Record, position: Record, result: Record, regions: Record) -> None:
    """List the cells of each full row, column and box, and set `result.count`."""
    board, result.count = _unpack(game.rules, position), 0
    for kind in game.rules.regions[: game.rules.region_kinds]:
        corners = full_corners(kind, board)
        while corners:
            _to_bytes(whole_regions(kind, lsb_mask(corners)), regions.cells[result.count])
            corners, result.count = clear_lsb(corners), result.count + 1


def fits_whole(game: Record, position: Record, result: Record) -> None:
    """Set `result.count` to 1 if the tray can be placed whole, and else to 0."""
    board, tray = _unpack(game.rules, position), position.tray[:]
    result.count = tray_fits(game.rules, board, tray, held_pieces(tray))


def play(game: Record, position: Record, result: Record) -> None:
    """Play a legal action. It changes `position.state`, and sets the result's board and points."""
    _unpack(game.rules, position)
    slot, turn, cell = decode_action(game.rules, position.action)
    left = piece_count(held_pieces(position.tray)) - 1
    result.points = play_piece(game.rules, position.state, position.tray[slot].turns[turn], cell, left)[0]
    _to_bytes(load(position.state.board), result.board)


def deal_tray(game: Record, position: Record, dealer: Record) -> None:
    """Deal to `dealer`, given its `board_number`, its count of `trays`, and the ids that it holds."""
    store(dealer.board, _unpack(game.rules, position))
    deal(game.rules, dealer)


def ask(game: Record, search: Record, scratch: Record, position: Record, reply: Record) -> None:
    """Fill in a zeroed reply, as `advice.answer` does."""
    _unpack(game.rules, position)
    state, tray = position.state, position.tray[:]
    answer(game.rules, game.geometry, search, scratch, state, tray, position.task, position.action, reply)


@routine
def _unpack(rules: Record, position: Record) -> Bitboard:
    """Derive the position's pieces and bitboard from their bytes. Return the bitboard."""
    board = join_words(0, 0)
    for cell in range(rules.size * rules.size):
        board |= moved_to(join_words(position.board[cell] + 0, 0), cell)
    store(position.state.board, board)
    for piece in position.tray:
        complete_piece(piece, rules.size, bool(rules.turning))
    return board


@routine
def _to_bytes(board: Bitboard, cells: Any) -> None:
    for cell in range(_CELLS - 1):
        cells[cell] = has_cell(board, cell)


ENTRIES: dict[Callable[..., None], tuple[str, ...]] = {
    entry: entry.__code__.co_varnames[: entry.__code__.co_argcount]
    for entry in (prepare, find_placements, find_full_regions, fits_whole, play, deal_tray, ask)
}
"""Each function's arguments are named after their `RECORDS`."""


def tables() -> dict[str, Any]:
    """Return all that the core's JavaScript needs to know of Python, which is stored in the core as JSON."""
    return {
        "sources": _sources_hash(),
        "records": {
            name: {"size": dtype.itemsize, "layout": None if name == "scratch" else _layout(dtype)}
            for name, dtype in RECORDS.items()
        },
        "arguments": {entry.__name__: names for entry, names in ENTRIES.items()},
        "format": FORMAT,
        "defaults": {
            key.name: key.default for key in dataclasses.fields(Rules) if isinstance(key.default, int)
        },
        "no_piece": NO_PIECE,
        "region_kinds": REGION_KINDS,
        "tasks": TASKS,
        "large_shapes": LARGE_SHAPES,
        "embedding": (EMBEDDING_ROWS, EMBEDDING_WIDTH),
        "groups": [
            {
                "start": start,
                "needs": wanted_bits(group),
                **{kind: [*getattr(group, kind)] for kind in ("features", "each_large_shape", "each_shape")},
            }
            for group, start in zip(GROUPS, STARTS, strict=True)
        ],
        "efforts": EFFORTS,
        "unordered_efforts": UNORDERED_EFFORTS,
        "expectimax_efforts": EXPECTIMAX_EFFORTS,
    }


def _sources_hash() -> str:
    """Return a hash of the files that are compiled into the core, which tells when it is out of date."""
    patterns = {"agents": ["advice.py", "reasons.py", "search/**/*.py"], "engine": ["*.py"]}
    patterns["compiler"] = ["bitboard.py", "floats.py", "jit.py", "text.py", "webassembly.py"]
    folders = {name: Path(str(files(f"blockenv.{name}"))) for name in patterns}
    paths = [path for name in patterns for glob in patterns[name] for path in folders[name].glob(glob)]
    texts = sorted(path.read_text("utf-8") for path in (*paths, Path(__file__)))
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


def _layout(dtype: np.dtype[Any]) -> Any:
    """Describe a record as `records.js` reads it."""
    if dtype.subdtype:
        item, (length, *rest) = dtype.subdtype
        inner = np.dtype((item, tuple(rest)))
        return {"item": _layout(inner), "length": length, "stride": inner.itemsize}
    if dtype.fields:
        return {"fields": {name: [field[1], _layout(field[0])] for name, field in dtype.fields.items()}}
    return "Big" * (dtype.kind != "f" and dtype.itemsize == 8) + dtype.name.capitalize()
