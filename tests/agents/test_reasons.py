"""Reasons: each kind is given when it should be, and every claim in one is true."""

import random
import re
from collections import Counter

import numpy as np
import pytest

from blockenv import Move, Position, load_rules
from blockenv.agents import hint
from blockenv.agents.reasons import CLAUSES, FACTS
from blockenv.agents.reasons import explain as append_reason
from blockenv.agents.search.plan import PLAN, encode_move
from blockenv.agents.search.planner import as_records
from blockenv.agents.search.value import GOALS
from blockenv.compiler.jit import kernel
from blockenv.compiler.text import TEXT
from tests.agents.positions import drawn, random_positions
from tests.agents.reason_claims import check_reason
from tests.odd_rules import ODD_RULES

CHEQUERED = ["#.#.#.#.", ".#.#.#.#"] * 3
SQUARE = "###/###/###"

# The last rows of a board, the pieces, their places in turn, the streak, and the reasons of both goals.
CASES = [
    (["######.."], ["##"], [(7, 6)], 0, "clears the whole board", "clears the whole board, for an all clear"),
    (
        *(["#####..."], ["##", "#"], [(7, 5), (7, 7)], 0),
        "leads to clearing the whole board with this tray",
        "sets up the single to clear a line, on the way to an all clear with this tray",
    ),
    (
        *(["#.......", "######.."], ["##"], [(7, 6)], 0),
        "clears a line",
        "clears a line, and the tray ends with a streak to build on",
    ),
    (
        *(["#.......", "######.."], ["##"], [(7, 6)], 2),
        "clears a line and keeps the streak going",
        "clears a line, for a streak of 3",
    ),
    (
        *([*CHEQUERED[:5], "...#.#.#", "######..", "######.."], ["##/##", SQUARE], [(6, 6), (5, 0)], 0),
        "clears two lines, which makes room for the 3×3",
        "clears two lines, for a double",
    ),
    (
        *(["#.......", "#####...", "######.."], ["#", "##/##"], [(6, 5), (6, 6)], 0),
        "sets up the 2×2 to clear two lines",
        "sets up the 2×2 to clear two lines, passing up 13 points for a double later",
    ),
    (
        *([*CHEQUERED, "#.#.#...", ".#.#.#.."], ["##/##"], [(6, 6)], 0),
        "is the only place for the 2×2",
        "is the only place for the 2×2, and the tray scores 4 points",
    ),
    (
        *(["######..", "#..###.."], ["##"], [(7, 1)], 0),
        "fills a gap exactly",
        "fills a gap exactly, passing up 10 points to build for the next tray",
    ),
    (
        [],
        ["##/##"],
        [(0, 0)],
        0,
        "fits snugly and leaves room for a 3×3",
        "fits snugly, and the tray scores 4 points",
    ),
    ([], ["#"], [(3, 3)], 0, "leaves room for a 3×3", "places the single, and the tray scores 1 point"),
    (
        *(CHEQUERED, ["###", "##"], [(0, 1), (0, 5)], 0),
        "leaves room for the rest of the tray",
        "places the bar of 3, and the tray scores 5 points",
    ),
    (
        CHEQUERED,
        ["###"],
        [(0, 1)],
        0,
        "finishes the tray",
        "places the bar of 3, and the tray scores 3 points",
    ),
]


@kernel
def write_reason(table, states, trays, plans, goal, facts, text):
    append_reason(table[0], states[0], trays[0], plans[0], goal, facts[0], text[0])


def explain(position, plan, goal="safe"):
    """The reason that the hint would give, had it chosen this plan."""
    rules, facts, text = position.rules, np.zeros(1, FACTS), np.zeros(1, TEXT)
    plans = np.zeros(1, PLAN)
    plans["moves"][0, : len(plan)] = [encode_move(slot, 0, row * rules.size + col) for slot, row, col in plan]
    plans["length"] = len(plan)
    write_reason(rules.table, *as_records([position]), plans, GOALS.index(goal), facts, text)
    return text["bytes"].tobytes().rstrip(b"\0").decode()


@pytest.mark.parametrize(
    ("rows", "pieces", "places", "streak", "safe", "points"), CASES, ids=[c[4] for c in CASES]
)
def test_each_kind_of_reason_is_given_for_its_plan(rows, pieces, places, streak, safe, points):
    position = drawn("fit", rows, [*pieces, None, None][:3], streak)
    plan = [Move(slot, *place) for slot, place in enumerate(places)]
    assert (explain(position, plan), explain(position, plan, "points")) == (safe, points)


def test_a_box_is_not_called_a_line():
    position = drawn("boxes", ["####.....", "###......", "##.######"], ["#", None, None])
    assert explain(position, [Move(0, 8, 2)]) == "clears a line and a box"


def test_two_pieces_of_one_name_are_told_apart_by_their_slots():
    position = drawn("fit", ["#.......", "##......"], ["#", "#/#/#/#/#", "#####"])
    plan = [Move(0, 7, 2), Move(2, 7, 3), Move(1, 0, 0)]
    assert explain(position, plan) == "sets up the right bar of 5 to clear a line"


def test_room_that_only_a_later_clear_makes_is_said_to_be_at_the_end_of_the_tray():
    rows = ["##.##..#", "##.##..#", "##..##..", "##...#..", "#..##...", "........", "........", ".#.###.."]
    position = Position("fit", rows, ["#", "#/#/#", "#####"])
    plan = [Move(2, 5, 3), Move(1, 5, 0), Move(0, 2, 2)]
    assert explain(position, plan) == "lets the tray end with room for a 3×3"
    check_reason(position, hint(position).plan, hint(position).reason)


def eager_plan(position, chance):
    """A random plan that likes to clear, or None if it gets stuck."""
    plan = []
    while any(position.tray):
        moves = position.legal_moves()
        if not moves:
            return None
        plan.append(
            max(chance.sample(moves, min(len(moves), 6)), key=lambda move: position.after(move)[1].lines)
        )
        position = position.after(plan[-1])[0]
    return plan


def nearly_clear(rules, chance):
    """A few full rows less the cells of a tray, which can then clear several at once, or the whole board."""
    board, tray, plan = np.zeros((rules.size, rules.size), bool), [], []
    board[: chance.randint(1, 3)] = True
    for slot, col in enumerate(range(0, chance.randint(1, 5), 2)):
        tray.append(rules.piece("/".join(["#" * chance.randint(1, 2)] * chance.randint(1, 3))))
        plan.append(Move(slot, 0, col))
        board[: tray[-1].height, col : col + tray[-1].width] = False
    board[board.all(axis=1), -1] = False
    chance.shuffle(plan)
    return Position(
        rules, board, [*tray, None, None][:3], chance.randint(0, min(3, rules.highest_streak))
    ), plan


def test_every_claim_is_true_of_thousands_of_plans_under_both_goals():
    chance, met = random.Random(0), Counter()
    games = {"fit": 1200, "puzzle": 200, "boxes": 400, "combo": 400}
    games |= {ODD_RULES[name]: 300 for name in ("five", "six-wide-boxes")}
    for game, amount in games.items():
        rules = load_rules(game)
        cases = [
            (each, eager_plan(each, chance)) for each in random_positions(rules, amount, least_filled=0.2)
        ]
        cases += [nearly_clear(rules, chance) for _ in range(150 if game in ("fit", "combo") else 0)]
        for position, plan in cases:
            for goal in CLAUSES if plan else ():
                reason = explain(position, plan, goal)
                check_reason(position, plan, reason)
                assert len(reason) <= 110
                met[goal, reason] += 1
    assert met.total() > 4000
    for goal, tables in CLAUSES.items():
        for words in (words for table in tables for needs, words in table.items() if "refills" not in needs):
            pattern = re.sub(r"\{.*?\}", ".+", words)
            assert any(re.search(pattern, reason) for each, reason in met if each == goal), words


def test_the_hints_own_reasons_are_true():
    for position in random_positions("fit", 600, seed=1, least_filled=0.2):
        advice = hint(position, effort="quick")
        check_reason(position, advice.plan, advice.reason)


@pytest.mark.parametrize(
    "reason",
    ["clears a line", "is the only place for the single", "places the bar of 5", "fits snugly", "is good"],
)
def test_the_check_itself_refuses_a_false_vague_or_unknown_claim(reason):
    position = drawn("fit", [], ["#####", "#/#/#/#/#", "#"])
    with pytest.raises(AssertionError):
        check_reason(position, [Move(0, 3, 1), Move(1, 0, 0), Move(2, 7, 7)], reason)
