"""`Rules`: everything that sets one block puzzle apart from another, and `load_rules`, which finds them."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from blockenv.compiler.bitboard import to_words
from blockenv.engine.records import (
    HIGHEST_TOTAL_WEIGHT,
    MOST_PIECES,
    MOST_PREVIEW,
    MOST_SLOTS,
    REGION_KINDS,
    Records,
    cell_bits,
    rules_table,
)
from blockenv.files import parse_toml, read_text
from blockenv.formats.cells import read_rows
from blockenv.formats.rules_file import LARGEST_FILE, check_keys, orientations, preset_file, read_bag
from blockenv.formats.rules_file import PRESETS as PRESETS
from blockenv.move import Actions
from blockenv.piece import Piece
from blockenv.validation import error_prefix, printable, shown, whole_number

FORMAT = 1
_LONGEST_NAME = 80
_HIGHEST_LINE_BONUS = 1000
_HIGHEST_GRACE = 127  # An observation holds it as an int8.
_RICHEST_MOVE = 9_000_000_000
"""A million such moves, with any points for cells, stay below 2^53, up to which JavaScript counts exactly."""

_ALWAYS_WRITTEN = (
    *("name", "title", "size", "clears", "par"),
    *("highest_streak", "line_bonus", "all_clear_bonus", "redeals"),
)
"""Never extend this. Other keys are written only when not at their defaults, so old fingerprints hold."""


def _number(lowest: int, highest: int, default: Any = MISSING) -> Any:
    """Declare a whole-number key. Its check, `to_dict`, the fingerprint and `table` follow from this."""
    return field(default=default, metadata={"range": (lowest, highest)})


class Region(NamedTuple):
    """A row, column or box. Those of one kind are numbered from 0, in reading order."""

    kind: str
    number: int
    bits: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Rules:
    """A game's settings. Two rules are equal when they play alike, whatever their names and pars."""

    name: str
    """The game's name in tables, of up to 80 characters. It defaults to its file's name."""
    title: str
    """The game's name in headings. It defaults to `name`."""
    size: int = _number(5, 11)
    """The board's side, from 5 to 11."""
    pieces: tuple[Piece, ...]
    """The bag of 1 to 128 pieces, in the order that fixes the deals."""
    weights: tuple[int, ...]
    """How often each piece is dealt, relative to the others."""
    clears: tuple[str, ...] = ("rows", "columns")
    """The lines that are emptied when full: any of "rows", "columns" and "boxes"."""
    box: tuple[int, int] | None = None
    """The height and width of a box, if boxes clear. Each divides `size`, and is from 2 to half of it."""
    highest_streak: int = _number(1, 1_000_000, default=1)
    """The cap on the streak, up to 1,000,000. At 1, a streak never pays."""
    line_bonus: int = _number(0, _HIGHEST_LINE_BONUS, default=10)
    """`k` lines cleared at once pay this times `k(k+1)/2`. Up to 1,000."""
    all_clear_bonus: int = _number(0, 1_000_000, default=0)
    """The points for a move that empties the board, up to 1,000,000."""
    redeals: int = _number(0, 25, default=0)
    """How often a tray with no legal move is dealt again before a piece is swapped, up to 25."""
    par: int | None = None
    """The score to reach, if there is one."""
    line_points: tuple[int, ...] | None = None
    """What 1, 2, 3… lines pay in place of `line_bonus`, each up to 1,000,000. See `line_pays`."""
    streak_multiplies: bool = True
    """Whether the pay for lines is multiplied by the streak."""
    streak_bonus: int = _number(0, 1_000_000, default=0)
    """What a clear also pays for each earlier step of its streak, up to 1,000,000."""
    streak_grace: int = _number(0, 100, default=0)
    """How many moves with no clear a streak survives, up to 100."""
    grace_per_piece: int = _number(0, 10, default=0)
    """More such moves for each piece left in the tray after the clear, up to 10."""
    redeal_until: str = "one-fits"
    """With "all-fit", re-deals look first for a tray that can be placed whole."""
    start: tuple[str, ...] | None = None
    """The rows of the first board, or None for an empty one."""
    tray_size: int = _number(1, MOST_SLOTS, default=3)
    """The number of slots in the tray, from 1 to 4."""
    refill: str = "tray"
    """With "tray", a whole tray is dealt once the last is used. With "move", a slot is refilled at once."""
    preview: int = _number(0, MOST_PREVIEW, default=0)
    """How many of the pieces that will refill the tray the player sees, up to 4."""
    turning: bool = False
    """Whether the player may turn a piece by quarter turns before placing it."""
    cell_points: int = _number(0, 1000, default=1)
    """The points for each cell placed, up to 1,000."""
    cleared_cell_points: int = _number(0, 1000, default=0)
    """The points for each cell emptied, up to 1,000. No streak multiplies them."""

    def __post_init__(self) -> None:
        # Each check returns its fields in their one canonical form, and may rely on those before it.
        for check in _check_simple_keys, _check_regions, _check_bag, _check_dealing, _check_scoring:
            vars(self).update(check(self))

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
    def actions(self) -> Actions:
        """The conversions between moves and action numbers."""
        return Actions(self.size, self.tray_size, self.turning)

    @cached_property
    def action_count(self) -> int:
        """The size of the action space."""
        return len(self.actions.moves)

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
    def line_pays(self) -> tuple[int, ...]:
        """What 1, 2, 3… lines pay before the streak, up to the most that one move can clear."""
        return self.line_points or _triangular(self.line_bonus, _most_lines(self))

    @cached_property
    def highest_grace(self) -> int:
        """The most grace that a position can have. Where it is 0, nothing shows a grace."""
        return self.streak_grace + (self.tray_size - 1) * self.grace_per_piece

    @cached_property
    def start_bits(self) -> int:
        """The first board, in the form of `Position.bits`."""
        return self.board_bits(self.start) if self.start else 0

    @cached_property
    def table(self) -> Records:
        """These rules as compiled code reads them: an array of one `records.RULES` record."""
        numbers = {each.name: getattr(self, each.name) for each in fields(self) if each.type in (int, bool)}
        numbers |= {"all_fit": self.redeal_until == "all-fit", "start": to_words(self.start_bits)}
        numbers |= {"refills": self.refill == "move", "box": self.box or 0}
        return rules_table(numbers, self.line_points or (), self.clears, self.pieces, self.weights)

    @cached_property
    def bag(self) -> Records:
        """The table's `records.PIECE` records, by id."""
        records: Records = self.table["bag"][0]
        return records

    @cached_property
    def by_id(self) -> tuple[Piece | None, ...]:
        """The piece with each id, and None for `records.NO_PIECE`."""
        return self.pieces + (None,) * (len(self.bag) - len(self.pieces))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that decides how a game is played and scored."""
        play = {key: value for key, value in self.to_dict().items() if key not in ("name", "title", "par")}
        return hashlib.sha256(json.dumps(play, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def preset(self) -> str | None:
        """The name of the preset that plays like these rules, if there is one."""
        return next((name for name in PRESETS if load_rules(name) == self), None)

    @cached_property
    def _by_picture(self) -> dict[str, Piece]:
        return {piece.picture: piece for piece in self.pieces}

    def piece(self, picture: str) -> Piece:
        """Return the bag's piece with this picture, or else a piece with no id."""
        piece = self._by_picture.get(picture) or Piece(picture)
        return self._by_picture.get(piece.picture, piece)

    def board_bits(self, board: object) -> int:
        """Return an array or rows of text as `Position.bits`. Raise if these rules have no such board."""
        size, wanted = self.size, f"but {self.name} is {self.size}×{self.size}"
        if len(shape := tuple(getattr(board, "shape", ()))) > 1 and shape != (size, size):
            raise ValueError(f"the board has shape {shape}, {wanted}")
        if len(rows := read_rows(board)) != size:
            raise ValueError(f"the board has {len(rows)} rows, {wanted}")
        for number, row in enumerate(rows):
            if len(row) != size:
                raise ValueError(f"row {number} of the board has {len(row)} cells, {wanted}")
        if "." not in (cells := "".join(rows)):
            raise ValueError("the board is full; ⬛ counts as filled, so write ⬜, . or 0 for an empty cell")
        bits = int(cells[::-1].replace("#", "1").replace(".", "0"), 2)
        for kind, number, region in self.regions:
            if bits & region == region:
                name = "box" if kind == "boxes" else kind.removesuffix("s")
                raise ValueError(
                    f"{name} {number} of the board (counted from 0) is full, and would have cleared"
                )
        return bits

    def to_dict(self) -> dict[str, Any]:
        """Return the rules in full, as game records, checkpoints and the browser hold them."""
        written: dict[str, Any] = {"format": FORMAT}
        for each in fields(self):
            value = getattr(self, each.name)
            if each.name in _ALWAYS_WRITTEN or each.default not in (MISSING, value):
                written[each.name] = list(value) if isinstance(value, tuple) else value
        bag = zip(self.pieces, self.weights, strict=True)
        return written | {"pieces": [{"picture": piece.picture, "weight": weight} for piece, weight in bag]}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Rules":
        """Return the rules in a result of `to_dict`, or in a parsed rules file."""
        if not isinstance(data, Mapping):
            raise ValueError(f"rules are a table with keys such as size and pieces, not {shown(data)}")
        if type(version := data.get("format", FORMAT)) is not int or version != FORMAT:
            raise ValueError(f"format is {shown(version)}; this version of blockenv reads format {FORMAT}")
        with contextlib.suppress(TypeError, KeyError):  # Gymnasium's JSON of a spec is `dataclasses.asdict`.
            if "weights" in data and all("cells" in piece for piece in data["pieces"]):
                return cls(**{**data, "pieces": [piece["picture"] for piece in data["pieces"]]})
        check_keys(data, KEYS)
        settings = {key: value for key, value in data.items() if key != "format"}
        settings.setdefault("title", settings.setdefault("name", "custom"))
        settings["pieces"], settings["weights"] = read_bag(data["pieces"], KEYS)
        return cls(**settings)


KEYS = ("format", *(each.name for each in fields(Rules) if each.name != "weights"))
"""The keys of a rules file."""

RulesSource = str | os.PathLike[str] | Mapping[str, Any] | Rules
"""A preset's name, the path of a rules file, the result of `Rules.to_dict`, or the rules themselves."""


def load_rules(game: RulesSource) -> Rules:
    """Return the rules that `game` stands for."""
    if isinstance(game, Rules):
        return game
    if isinstance(game, str) and game in PRESETS:
        return _preset(game)
    if isinstance(game, Mapping):
        return Rules.from_dict(game)
    if isinstance(game, str | os.PathLike):
        game = os.fspath(game)
        if os.path.isfile(path := os.path.expanduser(game)):  # noqa: PTH111, PTH113 (these never raise)
            text = read_text(Path(path), limit=LARGEST_FILE, what="rules file")
            with error_prefix(path):
                return _parse(text, Path(path).stem[:_LONGEST_NAME])
    problem = "there is no rules file" if str(game).lower().endswith(".toml") else "unknown game"
    raise ValueError(f"{problem} {shown(game)}; choose from {', '.join(PRESETS)}, or give a rules file")


def preset_named(text: str) -> str | None:
    """Return the preset with this name or title, in any letter case, if there is one."""
    name = " ".join(text.lower().split())
    titled = (preset for preset in PRESETS if _preset(preset).title.lower() == name)
    return name if name in PRESETS else next(titled, None)


@cache
def _preset(name: str) -> Rules:
    return _parse(preset_file(name).read_text(encoding="utf-8"), name)


@lru_cache(maxsize=32)
def _parse(text: str, name: str) -> Rules:
    """The cache is by content, so that many games of one file share their tables, and an edit is noticed."""
    return Rules.from_dict({"name": name, **parse_toml(text)})


def _check_simple_keys(rules: Rules) -> dict[str, Any]:
    checked: dict[str, Any] = {}
    for each in fields(rules):
        key, value = each.name, getattr(rules, each.name)
        if "range" in each.metadata:
            checked[key] = whole_number(key, value, *each.metadata["range"])
        elif each.type is bool and type(value) is not bool:
            raise ValueError(f"{key} must be true or false, not {shown(value)}")
    for key, name in ("name", rules.name), ("title", rules.title):
        checked[key] = " ".join(name.split()) if isinstance(name, str) and len(name) <= _LONGEST_NAME else ""
        if not checked[key] or checked[key] != printable(checked[key]):
            raise ValueError(
                f"{key} must be text of 1 to {_LONGEST_NAME} printable characters, not {shown(name)}"
            )
    return checked | {"par": None if rules.par is None else whole_number("par", rules.par, 1, 10**15)}


def _check_regions(rules: Rules) -> dict[str, Any]:
    size, box = rules.size, rules.box
    given = [rules.clears] if isinstance(rules.clears, str) else rules.clears
    clears = tuple(kind for kind in REGION_KINDS if isinstance(given, list | tuple) and kind in given)
    if not clears or len(clears) != len(given):
        raise ValueError(
            f'clears must list one or more of "rows", "columns" and "boxes", each once, not {shown(given)}'
        )
    if "boxes" not in clears:
        if box is not None:
            raise ValueError('box is set, but boxes do not clear; add "boxes" to clears, or remove box')
        return {"clears": clears}
    if not (sides := [side for side in range(2, size) if size % side == 0]):
        raise ValueError(f"clears has boxes, but none tile a board of size {size}; use size 6, 8, 9 or 10")
    if isinstance(box, list | tuple) and len(box) == 2 and all(type(n) is int and n in sides for n in box):
        return {"clears": clears, "box": tuple(box)}
    found = "it is missing" if box is None else f"not {shown(box)}"
    raise ValueError(
        f"box must be [height, width], each {' or '.join(map(str, sides))} to tile the board; {found}"
    )


def _check_bag(rules: Rules) -> dict[str, Any]:
    if not 1 <= (count := len(rules.pieces)) <= MOST_PIECES:
        raise ValueError(f"pieces: a bag holds 1 to {MOST_PIECES} pieces, not {count}")
    if len(rules.weights) != count:
        raise ValueError(f"weights: {count} pieces need as many weights, not {len(rules.weights)}")
    weights = tuple(whole_number("weight", weight, 1, HIGHEST_TOTAL_WEIGHT) for weight in rules.weights)
    if sum(weights) > HIGHEST_TOTAL_WEIGHT:
        raise ValueError(f"pieces: the weights sum to over {HIGHEST_TOTAL_WEIGHT:,}; scale them down")
    pieces = tuple(Piece(str(piece), number) for number, piece in enumerate(rules.pieces))
    if len(set(pieces)) < count:
        raise ValueError(f"pieces: {max(pieces, key=pieces.count).picture!r} is given twice")
    return {"pieces": pieces, "weights": weights}


def _check_dealing(rules: Rules) -> dict[str, Any]:
    if rules.refill not in ("tray", "move"):
        raise ValueError(f'refill must be "tray" or "move", not {shown(rules.refill)}')
    if rules.preview and rules.refill != "move":
        raise ValueError('preview shows the pieces that will refill the tray, so it needs refill = "move"')
    for key in "redeals", "grace_per_piece":
        if getattr(rules, key) and rules.refill == "move":
            raise ValueError(f'{key} is a rule about whole trays, so it cannot go with refill = "move"')
    if rules.redeal_until not in ("one-fits", "all-fit"):
        raise ValueError(f'redeal_until must be "one-fits" or "all-fit", not {shown(rules.redeal_until)}')
    if rules.redeal_until == "all-fit" and not rules.redeals:
        raise ValueError('redeal_until = "all-fit" needs redeals of 1 or more; add redeals = 25')
    with error_prefix("start"):
        is_blank = rules.start is None or (isinstance(rules.start, str) and not rules.start.strip())
        rows = [] if is_blank else read_rows(rules.start)
        if not (bits := rules.board_bits(rows) if rows else 0):
            return {"start": None}
        size = rules.size
        if all(
            bits >> top * size + left & cell_bits(size, piece.cells)
            for piece in _placeable_pieces(rules)
            for top, left in product(range(size - piece.height + 1), range(size - piece.width + 1))
        ):
            raise ValueError("no piece of the bag fits on this board; empty some of its cells")
    return {"start": tuple(rows)}


def _check_scoring(rules: Rules) -> dict[str, Any]:
    """Rules that pay alike get the same values here, and so the same fingerprint."""
    bonus, points = rules.line_bonus, rules.line_points
    most, steps = _most_lines(rules), rules.highest_streak - 1
    for key in "streak_bonus", "streak_grace", "grace_per_piece":
        if getattr(rules, key) and not steps:
            raise ValueError(f"{key} does nothing while highest_streak is 1; raise that, or remove {key}")
    if rules.highest_grace > _HIGHEST_GRACE:
        raise ValueError(
            f"a streak's grace could pass {_HIGHEST_GRACE}; lower streak_grace or grace_per_piece"
        )
    if points is not None:
        if bonus != Rules.line_bonus:
            raise ValueError("line_points and line_bonus both say what lines pay; remove one of them")
        if not isinstance(points, list | tuple):
            raise ValueError(f"line_points must be a list such as [10, 30, 60], not {shown(points)}")
        points = tuple(whole_number("each of line_points", each, 0, 1_000_000) for each in points)[:most]
        if len(points) < most:
            raise ValueError(
                f"line_points is too short: it has {len(points)} of the {most} numbers needed, "
                f"since one piece of this bag can touch {most} lines"
            )
        if points[0] <= _HIGHEST_LINE_BONUS and points == _triangular(points[0], most):
            bonus, points = points[0], None
    best = max(points or _triangular(bonus, most))
    richest = best + steps * (best * rules.streak_multiplies + rules.streak_bonus) + rules.all_clear_bonus
    if richest > _RICHEST_MOVE:
        raise ValueError(
            f"highest_streak is too high for these points: one move could pay {richest:,}, "
            f"and the limit is {_RICHEST_MOVE:,}; lower it, or what a clear pays"
        )
    multiplies = rules.streak_multiplies or not steps * best
    return {"line_bonus": bonus, "line_points": points, "streak_multiplies": multiplies}


def _placeable_pieces(rules: Rules) -> Iterator[Piece]:
    """Yield each way in which a piece of the bag may be placed."""
    for piece in rules.pieces:
        yield from orientations(piece, "turns" if rules.turning else "drawn")


def _most_lines(rules: Rules) -> int:
    """Return the most regions that one piece can touch, and so the most that one move clears."""
    box_height, box_width = rules.box or (1, 1)
    return max(
        sum(len({((top + row) // h, (left + col) // w) for row, col in piece.cells}) for h, w in rules.tiles)
        for piece in _placeable_pieces(rules)
        for top, left in product(range(box_height), range(box_width))
        if top + piece.height <= rules.size and left + piece.width <= rules.size
    )


def _triangular(line_bonus: int, most: int) -> tuple[int, ...]:
    """Return what 1 to `most` lines pay under a `line_bonus`."""
    return tuple(line_bonus * lines * (lines + 1) // 2 for lines in range(1, most + 1))
