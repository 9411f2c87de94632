"""`Rules`: everything that sets one block puzzle apart from another."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from blockenv.checking import known_keys, shown, whole_number
from blockenv.piece import Piece
from blockenv.tables import MOST_PIECES, Records, cell_bits, rules_table

FORMAT = 1
PRESETS = ("fit", "puzzle", "blast", "boxes", "tenten")
LONGEST_NAME = 80
HIGHEST_TOTAL_WEIGHT = 2**31
"""A 32-bit draw times this still fits a signed 64-bit integer."""

_REGION_KINDS = ("rows", "columns", "boxes")
_LIMITS = {
    "size": (5, 11),
    "highest_streak": (1, 100),
    "line_bonus": (0, 1000),
    "all_clear_bonus": (0, 1_000_000),
    "redeals": (0, 25),
}
KEYS = ("format", "name", "title", "clears", "box", *_LIMITS, "par", "pieces")


class Region(NamedTuple):
    """A row, column or box. Those of one kind are numbered from 0, in reading order."""

    kind: str
    number: int
    bits: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Rules:
    """A game's settings. Two rules are equal when they play alike, whatever their names and pars.

    Attributes:
        size: the board's side.
        pieces: the bag, in the order that fixes the deals.
        weights: how often each piece is dealt, relative to the others.
        clears: the regions that empty when full, out of "rows", "columns" and "boxes".
        box: the height and width of a box, if boxes clear.
        line_bonus: `k` regions cleared at once pay this times `k(k+1)/2` times the streak.
        redeals: how often a tray with no legal move is dealt again, before a piece is swapped.
    """

    name: str
    title: str
    size: int
    pieces: tuple[Piece, ...]
    weights: tuple[int, ...]
    clears: tuple[str, ...] = ("rows", "columns")
    box: tuple[int, int] | None = None
    highest_streak: int = 1
    line_bonus: int = 10
    all_clear_bonus: int = 0
    redeals: int = 0
    par: int | None = None

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            key: whole_number(key, getattr(self, key), *limits) for key, limits in _LIMITS.items()
        }
        checked |= {key: _checked_name(key, getattr(self, key)) for key in ("name", "title")}
        checked["par"] = None if self.par is None else whole_number("par", self.par, 1, 10**15)
        checked["clears"] = _checked_clears(self.clears)
        checked["box"] = _checked_box(self.box, checked["clears"], checked["size"])
        checked["pieces"], checked["weights"] = _checked_bag(self.pieces, self.weights)
        for key, value in checked.items():
            object.__setattr__(self, key, value)

    def __repr__(self) -> str:
        return f"<Rules {self.name!r}>"

    def __eq__(self, other: object) -> bool:
        return self.fingerprint == other.fingerprint if isinstance(other, Rules) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __deepcopy__(self, memo: object) -> "Rules":
        return self

    @cached_property
    def action_count(self) -> int:
        """The size of the action space."""
        return 3 * self.size * self.size

    @cached_property
    def tiles(self) -> tuple[tuple[int, int], ...]:
        """The height and width of each kind of region in `clears`. Each kind tiles the board."""
        shapes = {"rows": (1, self.size), "columns": (self.size, 1), "boxes": self.box or (0, 0)}
        return tuple(shapes[kind] for kind in self.clears)

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        """Every row, column and box that clears when it is full."""
        size, regions = self.size, []
        for kind, (height, width) in zip(self.clears, self.tiles, strict=True):
            first = cell_bits(size, product(range(height), range(width)))
            for number, (row, col) in enumerate(product(range(0, size, height), range(0, size, width))):
                regions.append(Region(kind, number, first << row * size + col))
        return tuple(regions)

    @cached_property
    def table(self) -> Records:
        """These rules as compiled code reads them: an array of one `tables.RULES` record."""
        return rules_table(self)

    @cached_property
    def bag(self) -> Records:
        """The table's `tables.PIECE` records, by id."""
        records: Records = self.table["bag"][0]
        return records

    @cached_property
    def by_id(self) -> tuple[Piece | None, ...]:
        """What a slot with each id holds: a piece, or None for `tables.NO_PIECE`."""
        return self.pieces + (None,) * (len(self.bag) - len(self.pieces))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that decides how a game is played and scored."""
        play = {key: value for key, value in self.to_dict().items() if key not in ("name", "title", "par")}
        return hashlib.sha256(json.dumps(play, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def preset(self) -> str | None:
        """The name of the shipped game that plays like this one, if there is one."""
        from blockenv.rules_file import load_rules

        return next((name for name in PRESETS if load_rules(name) == self), None)

    def piece(self, picture: str) -> Piece:
        """The bag's piece with this picture, or else a piece with no id."""
        if known := self._by_picture.get(picture):
            return known
        piece = Piece(picture)
        return self._by_picture.get(piece.picture, piece)

    @cached_property
    def _by_picture(self) -> dict[str, Piece]:
        return {piece.picture: piece for piece in self.pieces}

    def to_dict(self) -> dict[str, Any]:
        """The rules in full, as game records, checkpoints and the browser hold them."""
        return {
            "format": FORMAT,
            "name": self.name,
            "title": self.title,
            "clears": list(self.clears),
            **({"box": list(self.box)} if self.box else {}),
            **{key: getattr(self, key) for key in _LIMITS},
            "par": self.par,
            "pieces": [
                {"picture": piece.picture, "weight": weight}
                for piece, weight in zip(self.pieces, self.weights, strict=True)
            ],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Rules":
        """The reverse of `to_dict`. It also takes all that a rules file may say, such as `ways`."""
        from blockenv.bag import read_bag

        if not isinstance(data, Mapping):
            raise ValueError(f"rules are a table with keys such as size and pieces, not {shown(data)}")
        if type(version := data.get("format", FORMAT)) is not int or version != FORMAT:
            raise ValueError(f"format is {shown(version)}; this version of blockenv reads format {FORMAT}")
        known_keys(data, KEYS)
        for key, example in ("size", "size = 8"), ("pieces", 'pieces = [{ picture = "##" }]'):
            if key not in data:
                raise ValueError(f"{key} is missing; add it, as in {example}")
        settings = {key: value for key, value in data.items() if key != "format"}
        settings.setdefault("title", settings.setdefault("name", "custom"))
        settings["pieces"], settings["weights"] = read_bag(data["pieces"])
        return cls(**settings)


def _checked_name(key: str, name: object) -> str:
    if isinstance(name, str) and name.strip() and len(name) <= LONGEST_NAME:
        name = " ".join(name.split())
        if name.replace("\u200d", "").isprintable():  # Emoji are joined by U+200D.
            return name
    raise ValueError(f"{key} must be text of 1 to {LONGEST_NAME} printable characters, not {shown(name)}")


def _checked_clears(clears: object) -> tuple[str, ...]:
    if isinstance(clears, list | tuple) and clears:
        kinds = tuple(kind for kind in _REGION_KINDS if kind in clears)
        if len(kinds) == len(clears):
            return kinds
    raise ValueError(
        f'clears must list one or more of "rows", "columns" and "boxes", each once, not {shown(clears)}'
    )


def _checked_box(box: object, clears: tuple[str, ...], size: int) -> tuple[int, ...] | None:
    if "boxes" not in clears:
        if box is not None:
            raise ValueError('box is set, but boxes do not clear; add "boxes" to clears, or remove box')
        return None
    sides = [side for side in range(2, size) if size % side == 0]
    if not sides:
        raise ValueError(f"clears has boxes, but none tile a board of size {size}; use size 6, 8, 9 or 10")
    if isinstance(box, list | tuple) and len(box) == 2 and all(type(n) is int and n in sides for n in box):
        return tuple(box)
    found = "it is missing" if box is None else f"not {shown(box)}"
    raise ValueError(
        f"box must be [height, width], each {' or '.join(map(str, sides))} to tile the board; {found}"
    )


def _checked_bag(pieces: tuple[Piece, ...], weights: tuple[int, ...]) -> tuple[tuple[Any, ...], ...]:
    if not 1 <= len(pieces) <= MOST_PIECES:
        raise ValueError(f"pieces: a bag holds 1 to {MOST_PIECES} pieces, not {len(pieces)}")
    if len(weights) != len(pieces):
        raise ValueError(f"weights: {len(pieces)} pieces need as many weights, not {len(weights)}")
    weights = tuple(whole_number("weight", weight, 1, HIGHEST_TOTAL_WEIGHT) for weight in weights)
    if sum(weights) > HIGHEST_TOTAL_WEIGHT:
        raise ValueError(f"pieces: the weights sum to over {HIGHEST_TOTAL_WEIGHT:,}; scale them down")
    pieces = tuple(Piece(str(piece), number) for number, piece in enumerate(pieces))
    if len(set(pieces)) < len(pieces):
        raise ValueError(f"pieces: {max(pieces, key=pieces.count).picture!r} is given twice")
    return pieces, weights
