"""`Rules`: everything that sets one block puzzle apart from another."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from blockenv.piece import Piece
from blockenv.tables import MOST_PIECES, Records, rules_table

FORMAT = 1
PRESETS = ("fit", "puzzle", "blast", "boxes", "tenten")
_LIMITS = {
    "size": (5, 11),
    "highest_streak": (1, 100),
    "line_bonus": (0, 1000),
    "all_clear_bonus": (0, 1_000_000),
    "redeals": (0, 25),
}


@dataclass(frozen=True, kw_only=True, repr=False)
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

    name: str = field(compare=False)
    title: str = field(compare=False)
    size: int
    pieces: tuple[Piece, ...]
    weights: tuple[int, ...]
    clears: tuple[str, ...] = ("rows", "columns")
    box: tuple[int, int] | None = None
    highest_streak: int = 1
    line_bonus: int = 10
    all_clear_bonus: int = 0
    redeals: int = 0
    par: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        for key, (lowest, highest) in _LIMITS.items():
            value = getattr(self, key)
            if type(value) is not int or not lowest <= value <= highest:
                raise ValueError(f"{key} must be a whole number from {lowest} to {highest}, not {value!r}")
        if not 1 <= len(self.pieces) <= MOST_PIECES:
            raise ValueError(f"pieces: a bag holds 1 to {MOST_PIECES} pieces, not {len(self.pieces)}")

    def __repr__(self) -> str:
        return f"<Rules {self.name!r}>"

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def action_count(self) -> int:
        """The size of the action space."""
        return 3 * self.size * self.size

    @cached_property
    def tiles(self) -> tuple[tuple[int, int], ...]:
        """The height and width of each kind of region in `clears`. Each kind tiles the board."""
        shapes = {"rows": (1, self.size), "columns": (self.size, 1), "boxes": self.box or (0, 0)}
        return tuple(shapes[kind] for kind in self.clears)

    @cached_property
    def table(self) -> Records:
        """These rules as compiled code reads them: an array of one `tables.RULES` record."""
        return rules_table(self)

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
        """The reverse of `to_dict`."""
        settings = {key: data[key] for key in ("name", "title", "par", *_LIMITS) if key in data}
        settings |= {key: tuple(data[key]) for key in ("clears", "box") if key in data}
        return cls(
            pieces=tuple(Piece(entry["picture"], number) for number, entry in enumerate(data["pieces"])),
            weights=tuple(entry["weight"] for entry in data["pieces"]),
            **settings,
        )
