from itertools import product

import numpy as np
import pytest

from blockenv import Position, Rules
from blockenv.agents import can_place_whole, loss_chance
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.search.planner import as_records
from tests.agents.positions import random_positions

BAG = ["#", {"picture": "####", "ways": "turns", "weight": 3}, "###/###", "###/###/###", "#./.#", "##/#."]
SWAPPED_BAG = ["#", {"pictures": ["##/##", "#/#"], "weight": 5}, {"picture": "###/###/###", "weight": 20}]
RULES = {"size": 6, "pieces": BAG}


def every_tray(position):
    """Each tray on this board, with its chance."""
    rules = position.rules
    for ids in product(range(len(rules.pieces)), repeat=3):
        yield (
            Position(rules, position.board, ids),
            np.take(rules.weights, ids).prod() / sum(rules.weights) ** 3,
        )


def swap_loss(dead):
    """The chance that a dead tray is still lost once its first piece is swapped for one that fits."""
    rules = dead.rules
    swapped = [Position(rules, dead.board, [piece, *dead.tray[1:]]) for piece in rules.pieces]
    weights = [weight * bool(each.legal_moves()) for each, weight in zip(swapped, rules.weights, strict=True)]
    return np.average([not can_place_whole(each) for each in swapped], weights=weights)


@pytest.mark.parametrize("dealing", [{}, {"redeals": 2}, {"redeals": 1, "redeal_until": "all-fit"}])
def test_the_chance_of_a_lost_tray_is_that_of_trying_every_tray(dealing):
    rules = Rules.from_dict(RULES | dealing)
    positions = random_positions(rules, 8, least_filled=0.3)
    losses = loss_chances(rules, as_records(positions)[0]["board"])
    for position, dealt, drawn in zip(positions, *losses, strict=True):
        lost = [(each, chance) for each, chance in every_tray(position) if not can_place_whole(each)]
        dead = [(each, chance) for each, chance in lost if not each.legal_moves()]
        plain, all_dead = (sum(chance for _, chance in trays) for trays in (lost, dead))
        wanted, attempts = plain, rules.redeals + 1
        if rules.redeals:
            unswapped = plain**attempts - all_dead**attempts
            if rules.redeal_until == "one-fits":
                unswapped = (plain - all_dead) * sum(all_dead**attempt for attempt in range(attempts))
            lost_after_swap = sum(chance * swap_loss(each) for each, chance in dead)
            wanted = unswapped + all_dead**rules.redeals * lost_after_swap
        assert (dealt, drawn) == pytest.approx((wanted, plain))
    assert 0 < losses.dealt.mean() < 1


@pytest.mark.parametrize("until", ["one-fits", "all-fit"])
def test_the_chance_is_the_share_of_real_deals_that_are_lost_where_most_end_in_a_swap(until):
    rules = Rules.from_dict({"size": 6, "redeals": 1, "redeal_until": until, "pieces": SWAPPED_BAG})
    board = ["#.#.#.", ".#.#.#", "#.#.#.", "..##.#", "####.#", ".#.#.#"]
    empty = Position(rules, board, ["#", None, None]).after((0, 3, 1))[0]
    rng = np.random.default_rng(0)
    share = np.mean([not can_place_whole(empty.dealt(rng)) for _ in range(3000)])
    assert loss_chance(empty) == pytest.approx(share, abs=0.03)
    assert 0.05 < share < 0.99


def test_the_quick_estimate_is_right_on_average():
    position = random_positions("fit", 1, seed=2, least_filled=0.45)[0]
    boards = as_records([position])[0]["board"]
    exact = loss_chances(position.rules, boards).drawn[0]
    quick = loss_chances(position.rules, boards.repeat(200, axis=0), np.random.default_rng(0)).drawn
    assert quick.std() > 0
    assert quick.mean() == pytest.approx(exact, rel=0.05)
