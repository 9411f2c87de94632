"""Checking a position that a user gives: as Python values, as text or as JSON."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from blockenv.files import decode_text
from blockenv.formats import keys
from blockenv.formats.cells import listed, normalised, read_rows, read_slot
from blockenv.formats.text import split_slots, text_entries
from blockenv.piece import Piece
from blockenv.rules import PRESETS, Rules, RulesSource, load_rules, preset_named
from blockenv.validation import error_prefix, shown, whole_number

LARGEST_POSITION = 64 * 1024
"""The most bytes that a position's text may have."""
OWN_RULES = " (own rules)"
"""What a drawing adds to the title of rules that have a preset's title, but play differently."""

_GAME_BY_SIZE = {8: "fit", 10: "puzzle"}

Tray = tuple[Piece | None, ...]
Preview = tuple[Piece, ...]
Parts = tuple[Rules, int, Tray, int, int, Preview]
"""What a `Position` holds: its rules, board, tray, streak, grace and preview."""


def check_parts(
    rules: Rules, board: Any, tray: object, streak: object, grace: object, preview: object
) -> Parts:
    """Return the arguments of `Position` in the form that it holds them. Raise if the rules forbid them."""
    bits, slots = rules.board_bits(board), _checked_tray(rules, tray, board)
    count = whole_number("streak", streak, 0, rules.highest_streak)
    grace_left = _checked_grace(rules, count, grace)
    return rules, bits, slots, count, grace_left, _checked_preview(rules, preview, slots, board)


def read_parts(
    source: object, game: RulesSource | None, extra_keys: Collection[str], in_log: bool
) -> tuple[Parts, dict[str, Any], tuple[str, ...]]:
    """Return the position in text, bytes or parsed JSON, the values of `extra_keys`, and what was skipped.

    The arguments are those of `position.read_position`.
    """
    if isinstance(source, str | bytes | bytearray):
        text = decode_text(source, limit=LARGEST_POSITION, what="position")
        entries = text_entries(text, lambda name: preset_named(name) is not None)
    else:
        entries = [*keys.json_entries(keys.as_object(source))]
    found, others = keys.sort_entries(entries, known := {*keys.KEYS, *extra_keys})
    checked = [entry for entry in others if not in_log or _may_rename_key(entry)]
    missing = known - found.keys() - {"id"}
    for entry in checked:
        keys.check_skippable(entry, missing - {"preview"})  # Whether that is missing depends on the rules.
    for key, example in (
        ("board", "each row on a line, with # filled and . empty"),
        ("tray", "'tray: ##/#. - #'"),
    ):
        if key not in found:
            remedy = (
                f"its keys are {', '.join(keys.KEYS)}" if isinstance(source, Mapping) else f"write {example}"
            )
            raise ValueError(f"the position has no {key}; {remedy}")
    rules = _rules_of(found, None if game is None else load_rules(game))
    if rules.preview:
        for entry in checked:
            keys.check_skippable(entry, missing)
    elif "preview" in found:
        others.append(found.pop("preview"))
    for entry in () if in_log else others:
        keys.check_agrees(entry, turning=rules.turning, preview=rules.preview > 0)
    extras = {key: found[key].value for key in extra_keys if key in found}
    skipped = tuple(keys.describe(entry) for entry in others if not entry.nested)
    return _from_entries(found, rules), extras, skipped


def _may_rename_key(entry: keys.Entry) -> bool:
    """Return whether an unknown key of a game log may hold the game, the streak or the preview."""
    names_game = isinstance(entry.value, str) and entry.value in PRESETS
    ours = keys.OTHER_NAMES.get(keys.key_name(entry.key))
    return not entry.nested and (names_game or ours in ("streak", "preview"))


def _rules_of(found: Mapping[str, keys.Entry], default: Rules | None) -> Rules:
    game, board = found.get("game", keys.Entry("game", None)), found["board"]
    with error_prefix(game.place or board.place):
        return _named_rules(game.value, default) or default or _rules_by_size(board.value)


def _from_entries(found: Mapping[str, keys.Entry], rules: Rules) -> Parts:
    """Return the position that these keys give. An error names the line of its key, if that has one."""
    _, board, tray, preview, streak, grace = (found.get(key, keys.Entry(key, None)) for key in keys.KEYS)
    with error_prefix(board.place):
        bits = rules.board_bits(board.value)
    with error_prefix(tray.place):
        slots = _checked_tray(rules, _slots_in(tray, rules.tray_size), board.value)
    with error_prefix(preview.place):
        coming = _checked_preview(rules, _slots_in(preview, rules.preview), slots, board.value)
    with error_prefix(streak.place):
        given = 0 if streak.value is None else keys.read_count(streak.value)
        count = whole_number("streak", given, 0, rules.highest_streak)
    with error_prefix(grace.place):
        grace_left = _checked_grace(rules, count, keys.read_count(grace.value))
    return rules, bits, slots, count, grace_left, coming


def _slots_in(entry: keys.Entry, size: int) -> object:
    """Return the value of a tray or a preview, split into slots if it is a line of text."""
    is_line = entry.place and isinstance(entry.value, str)
    return split_slots(entry.value, keys.key_name(entry.key), size) if is_line else entry.value


def _named_rules(game: Any, default: Rules | None) -> Rules | None:
    """Return the rules that a position names: a preset, the caller's own, a rules file, or rules in full."""
    if not isinstance(game, str):
        return None if game is None else load_rules(game)
    name = normalised(game).strip().lower()
    if preset := preset_named(name):
        return load_rules(preset)
    if default and name.removesuffix(OWN_RULES) in (
        normalised(each).lower() for each in (default.name, default.title)
    ):
        return default
    if not name.endswith(".toml"):  # A position may come from anyone, and errors quote the file.
        raise ValueError(
            f"unknown game {shown(game)}; choose from {', '.join(PRESETS)}, "
            "or give its .toml rules file, here or with --game"
        )
    return load_rules(game)


def _rules_by_size(board: object) -> Rules:
    if (size := len(read_rows(board))) not in _GAME_BY_SIZE:
        presets = [name for name in PRESETS if load_rules(name).size == size]
        remedy = (
            f"if it is {presets[0]}, give its game as that" if presets else "any other size needs its game"
        )
        raise ValueError(
            f"the board has {size} rows and no game is named; 8×8 means fit and 10×10 puzzle; {remedy}"
        )
    return load_rules(_GAME_BY_SIZE[size])


def _checked_tray(rules: Rules, tray: object, board: Any) -> Tray:
    """Return a user's slots as pieces. `board` is as the user gave it, and shows which marks they use."""
    if not any(pieces := _checked_slots(rules, "tray", rules.tray_size, tray, board)):
        raise ValueError("the tray is empty; at least one of its slots must hold a piece")
    return (*pieces, *[None] * (rules.tray_size - len(pieces)))


def _checked_preview(rules: Rules, preview: object, tray: Tray, board: Any) -> Preview:
    """Return a user's preview as pieces. It may be shorter than the rules', and may end in empty places."""
    if preview is None:
        return ()
    if not rules.preview and listed(preview):
        raise ValueError(f"{rules.name} has no preview; leave it out")
    slots = _checked_slots(rules, "preview", rules.preview, preview, board)
    pieces = tuple(piece for piece in slots if piece)
    if not all(slots[: len(pieces)]):
        raise ValueError("the preview has a gap; list its pieces in order, from the next one")
    if pieces and not all(tray):
        raise ValueError("a slot of the tray is used, but the preview's first piece would have refilled it")
    return pieces


def _checked_slots(rules: Rules, what: str, most: int, given: object, board: Any) -> list[Piece | None]:
    if not isinstance(slots := listed(given), list):
        raise ValueError(f"the {what} must be a list of slots, such as ['##', None, '#'], not {shown(given)}")
    if len(slots) > most:
        room = "1 slot" if most == 1 else f"{most} slots"
        raise ValueError(f"a {what} has {room}, not {len(slots)}; a piece has no spaces inside it")
    _refuse_ids_as_text(rules, [slot.strip() for slot in slots if isinstance(slot, str)], board)
    pieces: list[Piece | None] = [None] * len(slots)
    for number, slot in enumerate(slots):
        with error_prefix(f"slot {number} of the {what}"):
            read = slot.picture if isinstance(slot, Piece) else read_slot(slot)
            if isinstance(read, str):
                pieces[number] = rules.piece(read)
            elif read is not None:
                pieces[number] = rules.pieces[whole_number("a piece's id", read, 0, len(rules.pieces) - 1)]
    return pieces


def _refuse_ids_as_text(rules: Rules, texts: list[str], board: Any) -> None:
    """Raise for a slot such as `"11"`, an id or a domino, unless other things are drawn in digits too."""
    ids = [text for text in texts if re.fullmatch("[0-9]{1,3}", text) and int(text) < len(rules.pieces)]
    for text in ids:
        drawn = [each for each in (*texts, *board) if isinstance(each, str) and each not in ids]
        in_digits = any(re.search("[01]", each) for each in drawn)
        is_picture = re.fullmatch("1|1[01]?1", text)
        if not (is_picture and (in_digits or rules.piece(read_slot(text)).id == int(text))):
            raise ValueError(f"{text} could be a piece's id or its picture; draw the piece, as in ##/#.")


def _checked_grace(rules: Rules, streak: int, grace: object) -> int:
    """Return a user's grace. Left out, it is the rules' `streak_grace`, or 0 with no streak."""
    if grace is None:
        return rules.streak_grace if streak else 0
    if grace != 0 and not rules.highest_grace:
        raise ValueError(f"a streak has no grace in {rules.name}; leave the grace out")
    grace = whole_number("grace", grace, 0, rules.highest_grace)
    if grace and not streak:
        raise ValueError(f"grace is {grace}, but with no streak it is 0; give the streak too")
    return grace
