import dataclasses
import itertools
import pickle

import pytest

from blockenv import Position, load_rules
from blockenv.agents import load
from blockenv.agents.casual import CASUAL_NAMES
from blockenv.evaluation import evaluate, validation_boards
from tests.odd_rules import ODD_RULES


def lengths(agent, game, boards=5, seed=0):
    return [each.moves for each in evaluate(agent, game, validation_boards(boards), jobs=1, seed=seed).games]


def test_the_ten_levels_run_in_order_from_near_random_to_beyond_tips():
    """`python -m benchmarks.casual` checks every preset, on more boards."""
    random, tips, *levels = (sum(lengths(name, "blast", 80)) for name in ("random", "tips", *CASUAL_NAMES))
    assert len(levels) == 10 and all(lower < higher for lower, higher in itertools.pairwise(levels))
    assert 0.8 * random < levels[0] < 1.3 * random and levels[-1] > 1.5 * tips


def test_it_ignores_the_scoring():
    rich = dataclasses.replace(load_rules("blast"), line_bonus=900, highest_streak=9, all_clear_bonus=5000)
    assert lengths("casual:6", rich) == lengths("casual:6", "blast")


def test_its_moves_follow_from_the_seed_and_the_position_alone():
    used = load("casual:4", "fit", seed=1)
    first = lengths(used, "fit")
    assert first == lengths(pickle.loads(pickle.dumps(used)), "fit") == lengths("casual:4", "fit", seed=1)
    assert first != lengths("casual:4", "fit", seed=2)


@pytest.mark.parametrize("name", ["five", "seven-rows", "eleven"])
def test_it_plays_any_rules(name):
    assert evaluate("casual:9", ODD_RULES[name], [10**9], max_moves=30, jobs=1).illegal == 0


def test_it_places_a_piece_from_outside_the_bag_and_says_when_none_fits():
    position = Position("fit", ["#.#.#.#.", ".#.#.#.#"] * 4, ["#.#", "##"])
    after, _ = position.after(load("casual:9", "fit").act(position))
    with pytest.raises(ValueError, match="the game is over"):
        load("casual:9", "fit").act(after)
