"""Reading a reason as a player would, and checking each of its claims by playing the plan."""

import re

import numpy as np

from blockenv import Position

NUMBERS = {"a": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
MULTIPLES = {"a double": 2, "a triple": 3, "a quadruple": 4}
SLOTS = {
    1: [],
    2: ["left", "right"],
    3: ["left", "middle", "right"],
    4: ["first", "second", "third", "fourth"],
}

SHAPE = r"single|domino|bar of \d|\d×\d"
IN_TRAY = rf"the ((?:(?:left|middle|right|first|second|third|fourth) )?(?:{SHAPE}|piece))"
IN_BAG = rf"(a (?:{SHAPE})|the bag's largest piece)"
REGIONS = r"(\w+ (?:lines?|box(?:es)?)(?: and \w+ box(?:es)?)?)"
MULTIPLE = r"(a double|a triple|a quadruple|\d+ at once)"


def is_called(piece, name):
    short, long = sorted((piece.height, piece.width))
    names = {(1, 1): "single", (1, 2): "domino"}
    solid = names.get((short, long), f"bar of {long}" if short == 1 else f"{short}×{long}")
    return name == "piece" or (name == solid and len(piece.cells) == short * long)


def slot_named(position, name):
    """The one piece of the tray that a player would take the name to mean."""
    side, _, rest = name.partition(" ")
    sides = SLOTS[len(position.tray)]
    slots, shape = ([sides.index(side)], rest) if side in sides else (range(len(position.tray)), name)
    meant = [slot for slot in slots if position.tray[slot] and is_called(position.tray[slot], shape)]
    assert len(meant) == 1, f"{name} may be any of {meant}"
    return meant[0]


def has_place(position, slot):
    return any(move.slot == slot for move in position.legal_moves())


def has_room(position, name):
    largest = max(position.rules.pieces, key=lambda piece: len(piece.cells))
    assert name.startswith("the") or is_called(largest, name.removeprefix("a "))
    return has_place(Position(position.rules, position.board, [largest]), 0)


def regions(words):
    """How many lines, and how many boxes."""
    counts = {
        kind: NUMBERS.get(count) or int(count) for count, kind in re.findall(r"(\w+) (line|box)", words)
    }
    return counts.get("line", 0), counts.get("box", 0)


def cleared(outcome):
    return len(outcome.rows) + len(outcome.columns), len(outcome.boxes)


def multiple(words):
    return MULTIPLES.get(words) or int(words.split()[0])


def nearly_full(position):
    lines = {"rows": position.board, "columns": position.board.T}
    return sum(((~lines[kind]).sum(axis=1) <= 2).sum() for kind in position.rules.clears if kind in lines)


def touching(position, cells):
    """For each side of the cells' outline, whether a wall or a filled cell is there."""
    walled = np.pad(position.board, 1, constant_values=True)
    around = [(r + down, c + across) for r, c in cells for down, across in ((0, 1), (0, -1), (1, 0), (-1, 0))]
    return [walled[r + 1, c + 1] for r, c in around if (r, c) not in cells]


def check_reason(position, plan, reason):
    """Raise unless the reason is made of known claims, and all of them are true."""
    positions, outcomes = [position], []
    for move in plan:
        after, outcome = positions[-1].after(move)
        positions.append(after)
        outcomes.append(outcome)
    now, end, slots, cells = (
        positions[1],
        positions[-1],
        [move.slot for move in plan],
        position.cells(plan[0]),
    )
    subject = [outcomes[0]]  # The clear that ", for a double" speaks of.

    def sets_up(name, words):
        step = slots.index(slot_named(position, name))
        subject.append(outcomes[step])
        kept = [all(each.board[cell] for cell in cells) for each in positions[step : step + 2]]
        return step > 0 and cleared(outcomes[step]) == regions(words) and kept == [True, False]

    def makes_room(name):
        return not has_place(position, slot_named(position, name)) and has_place(
            now, slot_named(position, name)
        )

    def is_only_place(name):
        moves = [move for move in position.legal_moves() if move.slot == slot_named(position, name)]
        return moves == [plan[0]]

    def passes_up(number):
        best = max((position.after(move)[1] for move in position.legal_moves()), key=lambda o: o.points)
        return best.lines > outcomes[0].lines and best.points - outcomes[0].points == int(number)

    clears_later = any(each.lines for each in outcomes[1:])
    empties_later, pays = any(not each.bits for each in positions[2:]), position.rules.all_clear_bonus > 0
    claims = {
        "the tray cannot be placed whole, and this scores the most": lambda: any(end.tray),
        "the pieces in view cannot all be placed, so this plays for points": lambda: any(end.tray),
        "the pieces in view cannot all be placed yet, so this plays for the next one": lambda: any(end.tray),
        "clears the whole board": lambda: not now.bits,
        "for an all clear": lambda: not now.bits and pays,
        "leads to clearing the whole board with this tray": lambda: empties_later,
        "on the way to an all clear with this tray": lambda: empties_later and pays,
        f"clears {REGIONS}": lambda words: cleared(outcomes[0]) == regions(words),
        f"which makes room for {IN_TRAY}": makes_room,
        "keeps the streak going": lambda: position.streak and outcomes[0].lines and now.streak > 1,
        f"sets up {IN_TRAY} to clear {REGIONS}": sets_up,
        f"is the only place for {IN_TRAY}": is_only_place,
        f"places {IN_TRAY}": lambda name: slot_named(position, name) == slots[0],
        "fills a gap exactly": lambda: all(touching(position, cells)),
        "fits snugly": lambda: np.mean(touching(position, cells)) >= 0.5,
        f"leaves room for {IN_BAG}": lambda name: has_room(now, name) and has_room(end, name),
        f"(?:the tray ends|lets the tray end) with room for {IN_BAG}": lambda name: has_room(end, name),
        "leaves room for the rest of the tray": lambda: (
            slots[1:] and all(has_place(now, s) for s in slots[1:])
        ),
        "lets the whole tray be placed": lambda: not any(end.tray),
        "finishes the tray": lambda: not any(now.tray),
        rf"passing up (\d+) points? for {MULTIPLE} later": lambda number, words: (
            passes_up(number) and multiple(words) in [o.lines for o in outcomes[1:]]
        ),
        r"passing up (\d+) points? for an all clear": lambda n: passes_up(n) and empties_later and pays,
        r"passing up (\d+) points? to end on a streak of (\d+)": lambda number, streak: (
            passes_up(number) and clears_later and end.streak == int(streak)
        ),
        r"passing up (\d+) points? for a clear later in the tray": lambda n: passes_up(n) and clears_later,
        r"passing up (\d+) points? to build for (?:the next tray|later)": lambda n: (
            passes_up(n) and not clears_later
        ),
        f"for {MULTIPLE}": lambda words: subject[-1].lines == multiple(words),
        r"(?:for )?a streak of (\d+)": lambda number: outcomes[0].lines and now.streak == int(number),
        f"with {MULTIPLE} to come in this tray": lambda words: (
            multiple(words) in [o.lines for o in outcomes[1:]]
        ),
        r"the tray ends on a streak of (\d+)": lambda number: end.streak == int(number),
        "the tray ends with a streak to build on": lambda: 0 < end.streak < position.rules.highest_streak,
        f"the tray ends with {REGIONS} nearly full": lambda words: regions(words) == (nearly_full(end), 0),
        r"the tray scores (\d+) points?": lambda number: sum(each.points for each in outcomes) == int(number),
    }
    rest = reason.replace("plan", "tray") if position.rules.refill == "move" else reason
    while rest:
        matches = (
            (re.match(rf"{words}(?:,? and |, |$)", rest), is_true) for words, is_true in claims.items()
        )
        match, is_true = next((pair for pair in matches if pair[0]), (None, None))
        assert match and is_true(*match.groups()), f"{rest!r} in {reason!r}, for {plan} from\n{position}"
        rest = rest[match.end() :]
