"""From the `pieces` of a rules file to a bag. The order made here fixes the deals, so it never changes."""

from collections.abc import Iterator, Mapping

from blockenv.engine.records import HIGHEST_TOTAL_WEIGHT, MOST_PIECES
from blockenv.formats.piece_text import matrix_picture, read_picture
from blockenv.formats.rule_keys import KEYS
from blockenv.piece import Piece
from blockenv.validation import known_keys, shown, whole_number

_ENTRY_KEYS = ("picture", "pictures", "weight", "ways")
_WAYS = {"drawn": 1, "turns": 4, "all": 8}
"""How many of `_ways`' pictures each choice takes."""


def read_bag(entries: object) -> tuple[tuple[Piece, ...], tuple[int, ...]]:
    """The pieces and their weights. A mistake is reported with its entry's number, counted from 1."""
    if not isinstance(entries, list | tuple):
        raise ValueError(f'pieces must be a list such as [{{ picture = "##" }}], not {shown(entries)}')
    given_by: dict[Piece, int] = {}
    weights: list[int] = []
    for number, entry in enumerate(entries, 1):
        try:
            for piece, weight in _read_entry(entry):
                if piece in given_by:
                    raise ValueError(
                        f"piece {piece.picture!r} is given twice; entry {given_by[piece]} already gives it"
                    )
                if len(weights) == MOST_PIECES:
                    raise ValueError(f"a bag holds at most {MOST_PIECES} pieces, turns and mirrors included")
                given_by[piece] = number
                weights.append(weight)
        except ValueError as error:
            raise ValueError(f"pieces, entry {number}: {error}") from None
    return tuple(given_by), tuple(weights)


def _read_entry(entry: object) -> Iterator[tuple[Piece, int]]:
    if isinstance(entry, str) or matrix_picture(entry):
        entry = {"picture": entry}
    if not isinstance(entry, Mapping):
        raise ValueError(f'expected a table such as {{ picture = "##", weight = 2 }}, not {shown(entry)}')
    if misplaced := [key for key in KEYS if key in entry]:
        raise ValueError(f"{misplaced[0]} is not a key of a piece; a game's settings go above the pieces")
    known_keys(entry, _ENTRY_KEYS)
    if ("picture" in entry) == ("pictures" in entry):
        raise ValueError('give either picture = "##" or pictures = ["##", "#/#"]')
    pictures = entry.get("pictures", [entry.get("picture")])
    if not isinstance(pictures, list | tuple) or not pictures:
        raise ValueError(f'pictures must be a list such as ["##", "#/#"], not {shown(pictures)}')
    weight = whole_number("weight", entry.get("weight", 1), 1, HIGHEST_TOTAL_WEIGHT)
    ways = entry.get("ways", "drawn")
    if not isinstance(ways, str) or ways not in _WAYS:
        raise ValueError(f'ways must be "drawn", "turns" or "all", not {shown(ways)}')
    for picture in pictures:
        for each in dict.fromkeys(_ways(Piece(read_picture(picture)))[: _WAYS[ways]]):
            yield Piece(each), weight


def _ways(piece: Piece) -> list[str]:
    """The picture and its three clockwise quarter turns, then the same for its left-right mirror image."""
    drawn = piece.picture.split("/")
    pictures = []
    for rows in drawn, [row[::-1] for row in drawn]:
        for _ in range(4):
            pictures.append("/".join(rows))
            rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
    return pictures
