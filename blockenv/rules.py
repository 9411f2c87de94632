"""`Rules`: everything that sets one block puzzle apart from another, and `load_rules`, which finds them."""

import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from blockenv.compiler.bitboard import to_words
from blockenv.engine.records import Records, cell_bits, rules_table
from blockenv.formats.bag import read_bag
from blockenv.formats.inexpressible import refuse_the_inexpressible
from blockenv.formats.rule_keys import KEYS, LIMITS, OPTIONAL_KEYS, checked_keys, tiles_of
from blockenv.formats.rules_file import preset_file, read_rules_file
from blockenv.formats.scoring_keys import DEFAULT_LINE_BONUS, bonus_pays, most_lines
from blockenv.piece import Piece
from blockenv.validation import known_keys, shown

FORMAT = 1
_SHIPPED = sorted(path.stem for path in Path(__file__).with_name("games").glob("*.toml"))
PRESETS = tuple(dict.fromkeys(["fit", "puzzle", *_SHIPPED]))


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
        line_bonus: `k` regions cleared at once pay this times `k(k+1)/2`.
        line_points: what 1, 2, 3… regions pay instead, or None if `line_bonus` can say it. See `line_pays`.
        streak_multiplies: whether that pay is multiplied by the streak.
        streak_bonus: what a clear pays besides, for each earlier step of its streak.
        streak_grace: how many moves with no clear a streak survives.
        grace_per_piece: more of them, for each piece left in the tray by the clearing move.
        redeals: how often a tray with no legal move is dealt again, before a piece is swapped.
        redeal_until: "one-fits", or "all-fit" to look first for a tray that can be placed whole.
        start: the rows of the first board, or None for an empty one.
    """

    name: str
    title: str
    size: int
    pieces: tuple[Piece, ...]
    weights: tuple[int, ...]
    clears: tuple[str, ...] = ("rows", "columns")
    box: tuple[int, int] | None = None
    highest_streak: int = 1
    line_bonus: int = DEFAULT_LINE_BONUS
    all_clear_bonus: int = 0
    redeals: int = 0
    par: int | None = None
    line_points: tuple[int, ...] | None = None
    streak_multiplies: bool = True
    streak_bonus: int = 0
    streak_grace: int = 0
    grace_per_piece: int = 0
    redeal_until: str = "one-fits"
    start: tuple[str, ...] | None = None

    tray_size: ClassVar[int] = 3
    """The number of slots in the tray."""

    def __post_init__(self) -> None:
        for key, value in checked_keys(vars(self)).items():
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
        return self.tray_size * self.size * self.size

    @cached_property
    def tiles(self) -> tuple[tuple[int, int], ...]:
        """The height and width of each kind of region in `clears`. Each kind tiles the board."""
        return tuple(tiles_of(self.size, self.clears, self.box).values())

    @cached_property
    def line_pays(self) -> tuple[int, ...]:
        """What 1, 2, 3… lines pay before the streak, up to the most that one move can clear."""
        return self.line_points or bonus_pays(self.line_bonus, most_lines(self.size, self.tiles, self.pieces))

    @cached_property
    def highest_grace(self) -> int:
        """The most grace that a position can have. Where it is 0, nothing shows a grace."""
        return self.streak_grace + 2 * self.grace_per_piece

    @cached_property
    def start_bits(self) -> int:
        """The first board, as `Position.bits` holds one."""
        return sum(1 << cell for cell, mark in enumerate("".join(self.start or ())) if mark == "#")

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
        """These rules as compiled code reads them: an array of one `records.RULES` record."""
        plain = {key: getattr(self, key) for key in (*LIMITS, "streak_multiplies")}
        plain |= {"all_fit": self.redeal_until == "all-fit", "start": to_words(self.start_bits)}
        plain["box"] = self.box or 0
        return rules_table(plain, self.line_points or (), self.clears, self.pieces, self.weights)

    @cached_property
    def bag(self) -> Records:
        """The table's `records.PIECE` records, by id."""
        records: Records = self.table["bag"][0]
        return records

    @cached_property
    def by_id(self) -> tuple[Piece | None, ...]:
        """What a slot with each id holds: a piece, or None for `records.NO_PIECE`."""
        return self.pieces + (None,) * (len(self.bag) - len(self.pieces))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that decides how a game is played and scored."""
        play = {key: value for key, value in self.to_dict().items() if key not in ("name", "title", "par")}
        return hashlib.sha256(json.dumps(play, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def preset(self) -> str | None:
        """The name of the shipped game that plays like this one, if there is one."""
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
        optional = {
            key: value for key in OPTIONAL_KEYS if (value := getattr(self, key)) != getattr(Rules, key)
        }
        return {
            "format": FORMAT,
            "name": self.name,
            "title": self.title,
            "clears": list(self.clears),
            **({"box": list(self.box)} if self.box else {}),
            **{key: getattr(self, key) for key in LIMITS if key not in OPTIONAL_KEYS},
            **{key: list(value) if isinstance(value, tuple) else value for key, value in optional.items()},
            "par": self.par,
            "pieces": [
                {"picture": piece.picture, "weight": weight}
                for piece, weight in zip(self.pieces, self.weights, strict=True)
            ],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Rules":
        """The reverse of `to_dict`. It also takes all that a rules file may say, such as `ways`."""
        if not isinstance(data, Mapping):
            raise ValueError(f"rules are a table with keys such as size and pieces, not {shown(data)}")
        if type(version := data.get("format", FORMAT)) is not int or version != FORMAT:
            raise ValueError(f"format is {shown(version)}; this version of blockenv reads format {FORMAT}")
        if data.keys() == {each.name for each in fields(cls)}:  # As Gymnasium writes a spec to JSON.
            with contextlib.suppress(TypeError, KeyError):
                return cls(**{**data, "pieces": [piece["picture"] for piece in data["pieces"]]})
        refuse_the_inexpressible(data)
        known_keys(data, KEYS)
        for key, example in ("size", "size = 8"), ("pieces", 'pieces = [{ picture = "##" }]'):
            if key not in data:
                raise ValueError(f"{key} is missing; add it, as in {example}")
        settings = {key: value for key, value in data.items() if key != "format"}
        settings.setdefault("title", settings.setdefault("name", "custom"))
        settings["pieces"], settings["weights"] = read_bag(data["pieces"])
        return cls(**settings)


RulesSource = str | os.PathLike[str] | Mapping[str, Any] | Rules
"""A preset's name, the path of a rules file, the result of `Rules.to_dict`, or the rules themselves."""


def load_rules(game: RulesSource) -> Rules:
    """The rules that `game` stands for."""
    if isinstance(game, Rules):
        return game
    if isinstance(game, str) and game in PRESETS:
        return _preset(game)
    if isinstance(game, Mapping):
        return Rules.from_dict(game)
    if isinstance(game, str | os.PathLike):
        game = os.fspath(game)
        if os.path.isfile(path := os.path.expanduser(game)):  # noqa: PTH111, PTH113 (these never raise)
            return read_rules_file(Path(path), Rules.from_dict)
    problem = "there is no rules file" if str(game).lower().endswith(".toml") else "unknown game"
    raise ValueError(f"{problem} {shown(game)}; choose from {', '.join(PRESETS)}, or give a rules file")


@cache
def _preset(name: str) -> Rules:
    return read_rules_file(preset_file(name), Rules.from_dict)
