"""A tray of three slots, from users' values and to arrays."""

import functools
import numbers
import re

import numpy as np
from numpy.typing import NDArray

from blockenv.engine.records import PIECE, Records, piece_record
from blockenv.formats.piece_text import matrix_picture, read_picture
from blockenv.piece import LARGEST, Piece
from blockenv.rules import Rules
from blockenv.validation import shown, whole_number

Tray = tuple[Piece | None, ...]

_USED_RECORD = bytes(PIECE.itemsize)
_USED_PICTURE = bytes(LARGEST * LARGEST)


def read_tray(rules: Rules, slots: object, *, board_in_digits: bool = False) -> Tray:
    """Check a user's tray of pieces, ids, pictures, matrices and None."""
    if isinstance(slots, np.ndarray):
        slots = slots.tolist()
    if not isinstance(slots, list | tuple):
        raise ValueError(
            f"the tray must be a list of three slots, such as ['##', None, '#'], not {shown(slots)}"
        )
    slots = [None if re.fullmatch(r"\.[./]*", matrix_picture(slot) or "") else slot for slot in slots]
    if all(slot is None for slot in slots):
        raise ValueError("the tray is empty; at least one of its three slots must hold a piece")
    if len(slots) != 3:
        raise ValueError(f"a tray has 3 slots, not {len(slots)}; a used slot is None, or null in JSON")
    _refuse_ids_as_text(rules, [slot.strip() for slot in slots if isinstance(slot, str)], board_in_digits)
    return tuple(_read_slot(rules, number, slot) for number, slot in enumerate(slots))


def _refuse_ids_as_text(rules: Rules, texts: list[str], board_in_digits: bool) -> None:
    """`11` is both an id and a domino. It is a picture only where other things are drawn in digits too."""
    ids = [text for text in texts if re.fullmatch("[0-9]{1,3}", text) and int(text) < len(rules.pieces)]
    in_digits = board_in_digits or any(re.fullmatch("[01/]+", text) for text in texts if text not in ids)
    for text in ids:
        if not (
            re.fullmatch("1|1[01]?1", text) and (in_digits or rules.piece(read_picture(text)).id == int(text))
        ):
            raise ValueError(f"{text} could be a piece's id or its picture; draw the piece, as in ##/#.")


def _read_slot(rules: Rules, number: int, slot: object) -> Piece | None:
    if slot is None:
        return None
    try:
        if isinstance(slot, numbers.Number):
            return rules.pieces[whole_number("a piece's id", slot, 0, len(rules.pieces) - 1)]
        return rules.piece(slot.picture if isinstance(slot, Piece) else read_picture(slot))
    except ValueError as error:
        raise ValueError(f"slot {number} of the tray: {error}") from None


def tray_records(rules: Rules, tray: Tray) -> Records:
    """A new array with a `records.PIECE` record for each slot. A used slot has no cells and no places."""
    size, weights = rules.size, rules.weights
    records = [
        _record(piece.picture, size, 0 if piece.id is None else weights[piece.id]) if piece else _USED_RECORD
        for piece in tray
    ]
    return np.frombuffer(bytearray().join(records), PIECE)  # Far quicker than indexing an array of records.


def tray_pictures(tray: Tray) -> NDArray[np.int8]:
    """A new array of shape `(3, 5, 5)`, with each piece at the top left."""
    pictures = [_picture(piece.picture) if piece else _USED_PICTURE for piece in tray]
    return np.ndarray((3, LARGEST, LARGEST), np.int8, bytearray().join(pictures))


@functools.lru_cache(maxsize=1024)
def _record(picture: str, size: int, weight: int) -> bytes:
    record = piece_record(Piece(picture), size).copy()
    record["weight"] = weight
    return bytes(record.tobytes())


@functools.lru_cache(maxsize=1024)
def _picture(picture: str) -> bytes:
    return bytes(piece_record(Piece(picture), LARGEST)["picture"][: LARGEST * LARGEST])
