"""The compiled engine against the slow, obvious one."""

import copy
import random

import numpy as np
import pytest

from blockenv import Game, IllegalMoveError, Position, load_rules
from blockenv.agents.baselines import Classic
from blockenv.rules import PRESETS
from tests.odd_rules import ODD_RULES, OTHER_TRAYS
from tests.reference_engine import ReferenceGame


def play_side_by_side(rules, number):
    """Half of the moves are `classic`'s, since random ones hardly clear anything."""
    chance, classic = random.Random(number), Classic(rules)
    game, reference = Game(rules, number), ReferenceGame(rules.to_dict(), number)
    lines = 0
    while True:
        position, legal = game.position, reference.legal_moves()
        assert set(map(tuple, np.argwhere(game.board).tolist())) == reference.filled
        assert [piece and piece.picture for piece in game.tray] == reference.tray
        assert [piece.picture for piece in game.preview] == reference.preview
        assert np.flatnonzero(position.action_mask).tolist() == [reference.action(*move) for move in legal]
        assert (game.score, game.streak, game.over) == (reference.score, reference.streak, not legal)
        assert (game.grace, game.legal_moves()) == (reference.grace, legal)
        if illegal := np.flatnonzero(position.action_mask == 0).tolist():
            with pytest.raises(IllegalMoveError):
                copy.copy(game).play(chance.choice(illegal))
        if game.over or game.moves == 60:
            return reference, lines
        move = chance.choice(legal) if chance.random() < 0.5 else classic.act(position)
        assert set(position.cells(move)) == reference.covered(reference.tray[move[0]], *move[1:])
        after, outcome = position.after(move)
        assert game.play(move) == outcome == reference.play(*move)
        assert (after.bits, after.streak, after.grace) == (game.position.bits, game.streak, game.grace)
        lines += outcome.lines


@pytest.mark.parametrize(
    "rules",
    [*map(load_rules, PRESETS), *ODD_RULES.values(), *OTHER_TRAYS.values()],
    ids=lambda rules: rules.name,
)
def test_the_engine_equals_the_reference_on_random_games(rules):
    numbers = [*range(10**9, 10**9 + 7), 2**53 - 1]
    assert sum(play_side_by_side(rules, number)[1] for number in numbers) > 0


@pytest.mark.parametrize(
    ("size", "more"),
    [
        *((size, {}) for size in range(5, 12)),
        *((6, {"tray_size": slots, "turning": True, "redeals": 1}) for slots in (1, 2, 4)),
    ],
    ids=str,
)
def test_re_deals_and_swaps_on_crowded_boards_equal_the_references(size, more):
    rules = load_rules(load_rules("blast").to_dict() | {"size": size, "redeals": 2} | more)
    board = [(".#" * size)[row % 2 :][:size] for row in range(size)]
    between_trays = Position._trusted(rules, rules.board_bits(board), (None,) * rules.tray_size, 0)
    last_attempts = set()
    for number in range(1, 41):
        reference = ReferenceGame(rules.to_dict(), number, board)
        assert [piece.picture for piece in Game.from_position(between_trays, number).tray] == reference.tray
        last_attempts.add(reference.last_attempt)
    assert last_attempts == {*range(rules.redeals + 2)}


def test_where_no_piece_of_the_bag_fits_the_tray_stays_dead():
    games = [play_side_by_side(ODD_RULES["five-dead-trays"], number)[0] for number in range(1, 60)]
    assert any(all(game.tray) and not game.legal_moves() and game.last_attempt == 26 for game in games)
