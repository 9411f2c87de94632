"""What the two games' makers have published. Facts about players are in tests/agents/test_baselines.py."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from blockenv import Game, Move, Position, load_rules
from blockenv.agents.baselines import Random

SQUARE = "###/###/###"


def crossing(game, rows, columns, piece):
    """A position in which the piece, at the top left, finishes this many rows and columns."""
    size = load_rules(game).size
    board = np.zeros((size, size), bool)
    board[:rows], board[:, :columns] = True, True
    board[:3, :3] = False
    return Position(game, board, [piece, None, None])


def first_trays(game, count):
    return [[piece.id for piece in Game(game, number).tray] for number in range(1, count + 1)]


def test_puzzle_has_104_cells_and_1971_placements_of_which_64_are_the_squares():
    pieces = load_rules("puzzle").pieces
    empty = ["." * 10] * 10
    placements = {p.picture: len(Position("puzzle", empty, [p, None, None]).legal_moves()) for p in pieces}
    assert sum(len(piece.cells) for piece in pieces) == 104
    assert sum(placements.values()) == 1971
    assert placements[SQUARE] == 64


def test_the_square_is_in_10_8_percent_of_puzzles_trays():
    square = load_rules("puzzle").piece(SQUARE).id
    share = np.mean([square in tray for tray in first_trays("puzzle", 60_000)])
    assert 100 * share == pytest.approx(10.8, abs=0.4)


def test_puzzles_best_move_scores_319():
    after, outcome = crossing("puzzle", 3, 3, SQUARE).after(Move(0, 0, 0))
    assert (outcome.points, outcome.lines, after.bits) == (319, 6, 0)


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_one_to_six_lines_pay_10_to_210(game):
    paid = {}
    for rows, columns in product(range(4), repeat=2):
        board = crossing(game, rows, columns, SQUARE).board
        board[-1, -1] = True  # No all clear.
        _, outcome = Position(game, board, [SQUARE, None, None]).after(Move(0, 0, 0))
        assert outcome.lines == rows + columns
        paid[outcome.lines] = outcome.points - 9
    assert paid == {0: 0, 1: 10, 2: 30, 3: 60, 4: 100, 5: 150, 6: 210}


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_no_piece_touches_more_than_six_lines(game):
    assert max(piece.height + piece.width for piece in load_rules(game).pieces) == 6


def test_four_cells_and_two_lines_from_streak_1_make_64_points_in_fit():
    board = ["..######", "..######", "#.......", *["........"] * 5]
    after, outcome = Position("fit", board, ["##/##", None, None], streak=1).after(Move(0, 0, 0))
    assert (outcome.points, after.streak) == (64, 2)


def test_fit_deals_its_shapes_in_the_published_shares():
    dealt = Counter(piece for tray in first_trays("fit", 20_000) for piece in tray)
    percent_by_ids = {
        (0, 0): 5,  # single
        (1, 2): 9,  # domino
        (3, 8): 23,  # bars
        (9, 9): 11,  # 2×2
        (10, 10): 4,  # 3×3
        (11, 12): 5,  # slab
        (13, 16): 11,  # small corner
        (17, 20): 5.5,  # big corner
        (21, 32): 19,  # L, J and T
        (33, 36): 8,  # S and Z
    }
    for (first, last), percent in percent_by_ids.items():
        share = sum(dealt[piece] for piece in range(first, last + 1)) / dealt.total()
        assert 100 * share == pytest.approx(percent, abs=0.5)


def test_in_5000_random_games_of_fit_no_fresh_tray_is_dead_and_a_game_lasts_about_13_moves():
    player, lengths = Random("fit"), []
    for number in range(1, 5001):
        game = Game("fit", number)
        while not game.over:
            game.play(player.act(game.position))
        assert None in game.tray
        lengths.append(game.moves)
    assert np.mean(lengths) == pytest.approx(13, abs=1)
