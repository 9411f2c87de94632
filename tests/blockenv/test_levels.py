"""Fair deals, first boards, and trays dealt so that a search cannot peek."""

import dataclasses
import re
from collections import Counter

import numpy as np
import pytest

from blockenv import Game, Position, Rules, load_rules
from blockenv.agents import can_place_whole
from tests.reference_engine import ReferenceGame

START = ["#.#.#.#.", ".#.#.#.#", "#.#.#.#.", ".#.#.#.#", "#.#.#...", ".#.#.#..", "#.#.#.#.", ".#.#.#.#"]
LEVEL = dataclasses.replace(load_rules("blast"), start=START)


def test_a_game_starts_on_its_level_and_its_record_replays():
    game = next(game for number in range(1, 99) if not (game := Game(LEVEL, number)).over)
    assert game.position.to_dict()["board"] == START
    game.play(game.legal_moves()[0])
    record = game.record()
    again = Game(record["game"], record["board_number"])
    again.play(*record["actions"])
    assert again.position == game.position


def test_a_dead_first_tray_is_a_loss_in_no_moves():
    game = next(game for number in range(1, 99) if (game := Game(LEVEL, number)).over)
    assert (game.moves, game.score, game.legal_moves()) == (0, 0, [])


def test_all_fit_takes_the_first_whole_tray_and_else_deals_as_one_fits_does():
    usual = dataclasses.replace(LEVEL, redeals=6)
    fair, seen = dataclasses.replace(usual, redeal_until="all-fit"), Counter()
    for number in range(1, 80):
        game = Game(fair, number)
        assert list(map(str, game.tray)) == ReferenceGame(fair.to_dict(), number).tray
        seen[can_place_whole(game.position), game.tray == Game(usual, number).tray] += 1
    assert seen.keys() == {(True, True), (True, False), (False, True)}


def test_a_start_may_be_drawn_on_lines_or_on_one_line_in_any_marks():
    drawn = "\n".join(f"  {' '.join(row.replace('#', 'X'))}" for row in START)
    assert dataclasses.replace(LEVEL, start=f"\n{drawn}\n") == LEVEL
    assert dataclasses.replace(LEVEL, start="/".join(START)) == LEVEL


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"start": START[1:]}, "start: the board has 7 rows"),
        ({"start": ["#.#", *START[1:]]}, "start: row 0 of the board has 3 cells"),
        ({"start": ["#.#.o...", *START[1:]]}, "start: row 0 of the board holds 'o'"),
        ({"start": [*START[:7], "########"]}, "start: row 7 of the board (counted from 0) is full"),
        ({"start": ["..#....."] * 8}, "start: column 2"),
        ({"start": ["..##...."] * 2 + ["." * 8] * 6, "clears": ["boxes"], "box": [2, 2]}, "start: box 1"),
        ({"start": 5}, "start: the board must be an array or a list of rows"),
        ({"pieces": ["###/###"]}, "start: no piece of the bag fits"),
        ({"redeal_until": "all-fit"}, "needs redeals of 1 or more"),
        ({"redeal_until": "all", "redeals": 1}, 'redeal_until must be "one-fits" or "all-fit"'),
        ({"tray_size": 5}, "tray_size must be"),
        ({"width": 9}, "a board is always square"),
        ({"size": [8, 10]}, "a board is always square"),
        ({"size": "8x10"}, "a board is always square"),
        ({"size": 12}, "size must be a whole number from 5 to 11"),
        ({"allow_rotation": True}, "did you mean 'turning'?"),
        ({"next_pieces": 2}, "did you mean 'preview'?"),
        ({"turning": "yes"}, "turning must be true or false"),
        ({"refill": True}, 'refill must be "tray" or "move"'),
        ({"preview": 2}, 'needs refill = "move"'),
        ({"refill": "move", "redeals": 1}, "redeals is a rule about whole trays"),
        (
            {"refill": "move", "highest_streak": 2, "grace_per_piece": 1},
            "grace_per_piece is a rule about whole",
        ),
        ({"bombs": 2}, "these rules have no gems, bombs or gravity"),
        ({"move_limit": 20}, "these rules have no move limit"),
        ({"hold_slot": True}, "these rules have no hold slot"),
        ({"parking": True}, "these rules have no hold slot"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_level_or_what_rules_cannot_express_is_refused_with_the_cause(keys, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        Rules.from_dict(LEVEL.to_dict() | keys)


def finish_the_tray(game):
    for _ in range(sum(map(bool, game.tray))):
        game.play(game.legal_moves()[0])
    return game.tray


def test_a_copy_has_the_same_trays_unless_it_is_given_another_board_number():
    game = Game("puzzle", 1001)
    game.play(game.legal_moves()[0])
    same, others = game.copy(), [game.copy(board_number=number) for number in range(1, 9)]
    assert {(each.position, each.score, each.moves) for each in (game, same, *others)} == {
        (game.position, game.score, 1)
    }
    assert len({finish_the_tray(each) for each in others}) == 8 and game.moves == 1
    assert finish_the_tray(same) == finish_the_tray(game) and same.record() == game.record()
    with pytest.raises(ValueError, match="changed its board number"):
        others[0].record()


def test_an_empty_tray_is_dealt_at_random_by_the_rules():
    empty = Position("combo", ["........"] * 7 + ["#######."], ["#", None, None], 3).after((0, 0, 0))[0]
    random = np.random.default_rng(0)
    dealt = [empty.dealt(random) for _ in range(2000)]
    assert {(each.bits, each.streak, each.grace) for each in dealt} == {(empty.bits, 3, 1)}
    shares = np.bincount([piece.id for each in dealt for piece in each.tray]) / 6000
    np.testing.assert_allclose(shares, np.array(empty.rules.weights) / 120, atol=0.012)
    assert empty.dealt(5) == empty.dealt(5)
    with pytest.raises(ValueError, match="only an empty tray"):
        dealt[0].dealt(random)


def test_a_random_deal_re_deals_as_the_game_does():
    empty = Position("fit", START, ["#", None, None]).after((0, 4, 7))[0]
    assert all(empty.dealt(seed).legal_moves() for seed in range(50))
