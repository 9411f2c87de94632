import re
from collections import Counter

import numpy as np
import pytest

from blockenv import Move, Position
from blockenv.agents import hint
from blockenv.agents.reasons import explain
from tests.agents.positions import drawn, random_positions

CHEQUERED = ["#.#.#.#.", ".#.#.#.#"] * 3

CASES = [
    ("clears the whole board", ["######.."], ["##"], [(7, 6)], 0),
    ("leads to clearing the whole board", ["#####..."], ["##", "#"], [(7, 5), (7, 7)], 0),
    ("clears a line", ["#.......", "######.."], ["##"], [(7, 6)], 0),
    ("clears a line and keeps the streak going", ["#.......", "######.."], ["##"], [(7, 6)], 2),
    (
        "clears two lines, which makes room for the 3×3",
        [*CHEQUERED[:5], "...#.#.#", "######..", "######.."],
        ["##/##", "###/###/###"],
        [(6, 6), (5, 0)],
        0,
    ),
    ("sets up the single to clear a line", ["#.......", "#####..."], ["##", "#"], [(7, 5), (7, 7)], 0),
    ("is the only place for the 2×2", [*CHEQUERED, "#.#.#...", ".#.#.#.."], ["##/##"], [(6, 6)], 0),
    ("fills a gap exactly", ["###.....", "#..#...."], ["##"], [(7, 1)], 0),
    ("fits snugly and leaves room for a 3×3", [], ["##/##"], [(0, 0)], 0),
    ("leaves room for a 3×3", [], ["#"], [(3, 3)], 0),
    ("leaves room for the rest of the tray", CHEQUERED, ["###", "##"], [(0, 1), (0, 5)], 0),
    ("finishes the tray", CHEQUERED, ["###"], [(0, 1)], 0),
]


@pytest.mark.parametrize(("reason", "rows", "pieces", "places", "streak"), CASES, ids=[c[0] for c in CASES])
def test_each_kind_of_reason_is_given_for_its_plan(reason, rows, pieces, places, streak):
    position = drawn("fit", rows, [*pieces, None, None][:3], streak)
    assert explain(position, [Move(slot, *place) for slot, place in enumerate(places)]) == reason


def test_a_box_is_not_called_a_line():
    position = drawn("boxes", ["###......", "###......", "##.######"], ["#", "##", None])
    assert explain(position, [Move(0, 8, 2), Move(1, 0, 0)]) == "clears the whole board"
    position = drawn("boxes", ["####.....", "###......", "##.######"], ["#", None, None])
    assert explain(position, [Move(0, 8, 2)]) == "clears a line and a box"


def claims(position, advice):
    """For each phrase that a reason may hold, whether it is true of this advice."""
    boards, outcomes, after = [], [], position
    for move in advice.plan:
        after, outcome = after.after(move)
        boards.append(after.board)
        outcomes.append(outcome)
    first = position.after(advice.move)[0]
    slots = [{move.slot for move in each.legal_moves()} for each in (position, first)]
    walled = np.pad(position.board, 1, constant_values=True)
    steps = (0, 1), (0, -1), (1, 0), (-1, 0)
    around = [(r + dr, c + dc) for r, c in advice.cells for dr, dc in steps]
    touching = [walled[r + 1, c + 1] for r, c in around if (r, c) not in advice.cells]
    return {
        "^clears a line": outcomes[0].lines == 1,
        "^clears two lines": outcomes[0].lines == 2,
        "which makes room": bool(slots[1] - slots[0]),
        "keeps the streak": position.streak > 0 and first.streak > 1,
        "^sets up": not outcomes[0].lines and not all(each[cell] for each in boards for cell in advice.cells),
        "only place": [move.slot for move in position.legal_moves()].count(advice.move.slot) == 1,
        "fills a gap": all(touching),
        "snugly": np.mean(touching) >= 0.5,
        "room for a 3×3": bool(Position("fit", boards[-1], ["###/###/###", None, None]).legal_moves()),
        "cannot be placed whole": any(after.tray),
    }


def test_the_hints_reasons_are_true_of_the_board():
    met = Counter()
    for position in random_positions("fit", 1200, least_filled=0.2):
        advice = hint(position, effort="quick")
        phrases = claims(position, advice)
        for phrase, true in phrases.items():
            if re.search(phrase, advice.reason):
                assert true, (advice.reason, str(position))
                met[phrase] += 1
    assert met.keys() == phrases.keys()
