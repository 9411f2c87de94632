"""The hint and the baselines under other tray sizes, turning, refills and previews."""

from itertools import product

import numpy as np
import pytest

from blockenv import Game, Position, Rules
from blockenv.agents import HintAgent, can_place_whole, hint, load, loss_chance, move_values
from blockenv.agents.search.planner import Budget, Planner, as_records
from tests.agents.positions import random_checkpoint, random_positions
from tests.agents.reason_claims import check_reason

BAG = ["##", "###/.#.", "#./#./##", "##/##", "####", ".##/##."]
GAMES = {
    name: Rules.from_dict({"name": name, "size": 6, "pieces": BAG, "highest_streak": 3, **keys})
    for name, keys in {
        "one": {"tray_size": 1},
        "two": {"tray_size": 2, "cell_points": 0, "cleared_cell_points": 2},
        "four": {"tray_size": 4, "grace_per_piece": 1},
        "turning": {"turning": True},
        "four-turning": {"tray_size": 4, "turning": True, "size": 5},
        "refill": {"refill": "move", "tray_size": 2},
        "preview": {"refill": "move", "tray_size": 1, "preview": 3},
        "everything": {"refill": "move", "tray_size": 2, "preview": 2, "turning": True, "size": 5},
    }.items()
}
each_game = pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)


def fits_by_brute_force(position):
    return not any(position.tray) or any(
        fits_by_brute_force(position.after(move)[0]) for move in position.legal_moves()
    )


def crowded(rules, count):
    return random_positions(rules, count, least_filled=0.4)


@each_game
def test_every_tray_that_can_be_placed_is_placed_even_by_the_narrowest_search(rules):
    checkpoint, outcomes = random_checkpoint(rules), set()
    narrowest = Planner(rules, checkpoint.actor, checkpoint.search, [Budget(1, 1, 1)])
    for position in crowded(rules, 80):
        outcomes.add(fits := fits_by_brute_force(position))
        assert can_place_whole(position) == fits
        assert (narrowest.search(*as_records([position]), 1)["length"].item() > 0) == fits
        if rules.refill == "tray":
            assert hint(position).whole == fits
    assert outcomes == {True, rules.tray_size + rules.preview == 1}


@each_game
@pytest.mark.parametrize("goal", ["safe", "points"])
def test_a_plan_is_legal_covers_the_cells_it_says_and_scores_its_points(rules, goal):
    agent = load("hint" if goal == "safe" else goal, rules)
    for position in crowded(rules, 25):
        advice, after, points = agent.advise(position), position, 0
        assert advice.move == agent.act(position)
        for move, written in zip(advice.plan, advice.to_dict()["plan"], strict=True):
            assert [*map(tuple, written["cells"])] == [*after.cells(move)]
            assert ("turn" in written) == rules.turning
            after, outcome = after.after(move)
            points += outcome.points
        assert (points, not any(after.tray)) == (advice.points, advice.whole)
        assert all(other.cells == position.cells(other.move) for other in advice.alternatives)
        if not rules.preview:  # The checker knows only the pieces of the tray.
            check_reason(position, advice.plan, advice.reason)
        assert ("tray" not in advice.reason) or rules.refill == "tray"


@each_game
@pytest.mark.parametrize("name", ["random", "greedy", "tips", "classic", "ppo"])
def test_the_other_agents_play_legal_moves_and_turn_where_they_may(rules, name):
    agent, turns = load(name, rules), set()
    for position in crowded(rules, 30):
        move = agent.act(position)
        assert move in position.legal_moves()
        turns.add(move.turn)
    assert (len(turns) > 1) == rules.turning


@pytest.mark.parametrize("game", ["one", "two", "four", "turning"])
def test_the_loss_chance_is_that_of_trying_every_tray(game):
    rules = GAMES[game]
    positions = random_positions(rules, 3, least_filled=0.5)
    for position in positions:
        trays = product(range(len(BAG)), repeat=rules.tray_size)
        lost = [not can_place_whole(Position(rules, position.board, tray)) for tray in trays]
        assert loss_chance(position) == pytest.approx(np.mean(lost))
    assert any(map(loss_chance, positions))


def test_with_a_refill_the_loss_chance_is_that_of_no_legal_move_after_the_next_piece():
    rules, chances = GAMES["refill"], []
    for position in random_positions(rules, 40, least_filled=0.5):
        after = position.after(position.legal_moves()[0])[0]
        trays = ([held or piece for held in after.tray] for piece in rules.pieces)
        chances.append(np.mean([not Position(rules, after.board, tray).legal_moves() for tray in trays]))
        assert loss_chance(after) == pytest.approx(chances[-1])
    assert min(chances) == 0 < max(chances)


def test_a_stuck_piece_waits_and_is_no_lost_game():
    board = ["##.#.#", "#.#.#.", ".#.#.#", "#.#.#.", ".#.#..", "#.#..#"]
    position = Position(GAMES["refill"], board, ["##/##", "##"])
    advice = hint(position)
    assert not advice.whole and advice.move.slot == 1 and "yet" in advice.reason
    assert not load("hint", position.rules).judge(position, position.legal_moves()[-1]).lost_tray


def test_averaging_over_the_next_piece_beats_planning_the_pieces_in_view():
    rules = Rules.from_dict({"size": 6, "pieces": BAG[1:], "refill": "move", "tray_size": 1})
    agent = load("hint", rules, effort="quick")

    def moves(choose):
        games = [Game(rules, 10**9 + number) for number in range(100)]
        for game in games:
            while not game.over and game.moves < 50:
                game.play(choose(game.position))
        return sum(game.moves for game in games)

    assert moves(agent.act) > 1.05 * moves(lambda position: int(np.nanargmax(move_values(position))))


@pytest.mark.parametrize(
    "game", ["fit", GAMES["turning"], GAMES["preview"]], ids=["fit", "turning", "preview"]
)
def test_move_values_rate_each_legal_move_and_no_other(game):
    positions = random_positions(game, 2, least_filled=0.3)
    agent, table = load("points", game), move_values(positions, "points")
    assert isinstance(agent, HintAgent) and table.shape == (2, positions[0].rules.action_count)
    for position, values in zip(positions, table, strict=True):
        assert np.array_equal(~np.isnan(values), position.action_mask)
        assert np.array_equal(values, move_values(position, "points"), equal_nan=True)
        best = int(np.nanargmax(values))
        assert values[best] == agent.worth_after(position, best) >= values[agent.advise(position).action]
