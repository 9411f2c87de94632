from itertools import product

import numpy as np
import pytest

from blockenv import Position, Rules
from blockenv.agents import can_place_whole
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.search.planner import as_records
from tests.agents.positions import random_positions

BAG = ["#", {"picture": "####", "ways": "turns", "weight": 3}, "###/###", "###/###/###", "#./.#", "##/#."]
RULES = {"size": 6, "pieces": BAG}


def every_tray(position):
    """Each tray on this board, with its chance."""
    rules = position.rules
    for ids in product(range(len(rules.pieces)), repeat=3):
        yield (
            Position(rules, position.board, ids),
            np.take(rules.weights, ids).prod() / sum(rules.weights) ** 3,
        )


@pytest.mark.parametrize("dealing", [{}, {"redeals": 2}, {"redeals": 1, "redeal_until": "all-fit"}])
def test_the_chance_of_a_lost_tray_is_that_of_trying_every_tray(dealing):
    rules = Rules.from_dict(RULES | dealing)
    positions = random_positions(rules, 8, least_filled=0.3)
    losses = loss_chances(rules, as_records(positions)[0]["board"])
    for position, dealt, drawn in zip(positions, *losses, strict=True):
        lost = [(each, chance) for each, chance in every_tray(position) if not can_place_whole(each)]
        again = sum(chance for each, chance in lost if "redeal_until" in dealing or not each.legal_moves())
        wanted = plain = sum(chance for _, chance in lost)
        for _ in range(rules.redeals):
            wanted = plain - again + again * wanted
        assert (dealt, drawn) == pytest.approx((wanted, plain))
    assert 0 < losses.dealt.mean() < 1


def test_the_quick_estimate_is_right_on_average():
    position = random_positions("fit", 1, seed=2, least_filled=0.45)[0]
    boards = as_records([position])[0]["board"]
    exact = loss_chances(position.rules, boards).drawn[0]
    quick = loss_chances(position.rules, boards.repeat(200, axis=0), np.random.default_rng(0)).drawn
    assert quick.std() > 0
    assert quick.mean() == pytest.approx(exact, rel=0.05)
