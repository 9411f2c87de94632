import dataclasses
import multiprocessing
import random
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from blockenv import Game, Move, Position, load_rules
from blockenv.agents import hint, load
from blockenv.evaluation import AgentError, BatchPolicy, Interrupted, compare, evaluate, validation_boards
from blockenv.evaluation.benchmark import choose_boards
from tests.evaluation import sample_agents
from tests.evaluation.sample_agents import always_zero, dice, endings, first_legal, played_out, slow_dice

SAMPLES = "tests.evaluation.sample_agents"


@pytest.mark.parametrize(
    ("game", "figures"), [("puzzle", (95, 777.29, 553.5)), ("fit", (101, 1588.715, 1014.5))]
)
def test_classic_gets_its_known_figures_on_the_par_boards(game, figures):
    result = evaluate("classic", game, max_moves=1000, jobs=1)
    assert (result.reached_par, result.mean, result.median) == figures
    assert result.deaths == 200 and result.complete


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_the_hints_games_are_those_of_calling_hint_at_every_move(game):
    result = evaluate("hint", game, validation_boards(2), max_moves=60, jobs=1)
    for number, score, moves, _ in result.games:
        by_hand = played_out(lambda position: hint(position).move, game, number, max_moves=60)
        assert (score, moves) == (by_hand.score, by_hand.moves)
    assert result.weights_hash == load("hint", game).checkpoint.digest


def test_an_agent_may_be_a_function_or_an_object_and_give_moves_or_actions():
    class Mine:
        def act(self, position):
            return position.legal_moves()[0]

    agents = first_legal, Mine(), lambda position: np.int64(first_legal(position))
    results = [evaluate(agent, "fit", [9, 2]) for agent in agents]
    expected = [played_out(first_legal, "fit", number) for number in (9, 2)]
    for result in results:
        assert result.games == tuple((each.board_number, each.score, each.moves, "dead") for each in expected)
    assert [result.agent for result in results[:2]] == ["first_legal", "Mine"]


def test_a_capped_game_is_no_death_but_a_death_on_the_last_allowed_move_is():
    length = played_out(first_legal, "fit", 1).moves
    stopped, died = (evaluate(first_legal, "fit", [1], cap) for cap in (length - 1, length))
    assert (stopped.games[0].end, stopped.deaths, stopped.capped, stopped.worst) == ("cap", 0, 1, ())
    assert (died.games[0].end, died.deaths, died.moves_per_death.value) == ("dead", 1, length)


@pytest.mark.parametrize("agent", [always_zero, lambda _: Move(0, 0, 0)])
def test_an_illegal_move_ends_its_game_and_is_counted_apart(agent):
    result = evaluate(agent, "fit", "1-3")
    assert [(game.moves, game.end) for game in result.games] == [(1, "illegal")] * 3
    assert (result.illegal, result.deaths, result.avoidable_deaths) == (3, 0, 0)


@pytest.mark.parametrize("answer", [192, -1, Move(3, 0, 0), (0, 8, 0)])
def test_an_action_outside_the_action_space_is_illegal(answer):
    assert evaluate(lambda _: answer, "fit", [1]).games[0] == (1, 0, 0, "illegal")


@pytest.mark.parametrize("answer", [None, "a3", 1.5, True])
def test_an_answer_that_is_no_move_is_an_error(answer):
    with pytest.raises(AgentError, match=r"board 8, move 1: .* is no move"):
        evaluate(lambda _: answer, "fit", [8])


@pytest.mark.parametrize("game", ["fit", "puzzle"])
def test_avoidable_deaths_are_those_that_brute_force_could_have_avoided(game):
    agent, avoidable = load("classic", game), 0
    for number in range(1, 31):
        moves = played_out(agent.act, game, number).moves
        dealt = played_out(agent.act, game, number, max_moves=moves // 3 * 3).position
        avoidable += next(endings(dealt), None) is not None
    assert 0 < avoidable < 30
    assert evaluate(agent, game, "1-30", jobs=1).avoidable_deaths == avoidable


def test_last_pieces_counts_each_piece_once_for_each_death_that_left_it():
    result, ends = evaluate(first_legal, "blast", "1-120", max_moves=15), []
    for number in range(1, 121):
        game = played_out(first_legal, "blast", number, max_moves=15)
        ends += [game.tray] * game.over
    assert result.capped and any(len({*tray} - {None}) < len([*filter(None, tray)]) for tray in ends)
    assert result.last_pieces == {
        piece.picture: sum(piece in tray for tray in ends) for piece in load_rules("blast").pieces
    }


CROWDED = ["###.###."] * 3 + ["........"] * 5
MID_TRAY = Position("fit", CROWDED, [None, "##", "###/###/###"], streak=2)


@pytest.mark.parametrize("agent", [first_legal, BatchPolicy(lambda _, masks: masks.argmax(axis=1))])
def test_games_start_from_the_given_boards_and_positions_in_turn(agent):
    level = dataclasses.replace(load_rules("fit"), start=CROWDED)
    result = evaluate(agent, "fit", [4, 1, 2, 3], starts=[CROWDED, MID_TRAY])
    for number, score, moves, _ in result.games:
        game = Game(level, number) if number % 2 else Game.from_position(MID_TRAY, number)
        while not game.over:
            game.play(first_legal(game.position))
        assert (score, moves) == (game.score, game.moves)


def test_a_death_in_a_starts_own_tray_can_be_avoidable():
    start = Position(
        "fit", ["...#.#.#"] * 3 + ["#.#.#.#.", ".#.#.#.#"] * 2 + ["#.#.#.#."], ["#", "###/###/###"]
    )
    assert evaluate(first_legal, "fit", [1], starts=[start]).avoidable_deaths == 1


def test_results_from_other_starts_are_not_compared():
    one, same, other = (
        evaluate("greedy", "fit", [1], starts=[each]) for each in (CROWDED, CROWDED, MID_TRAY)
    )
    assert compare(one, same).ties == 1
    for result in other, evaluate("greedy", "fit", [1]):
        with pytest.raises(ValueError, match="the starts differ"):
            compare(one, result)


def test_the_worst_games_are_the_lowest_scores_with_their_final_boards():
    result = evaluate(first_legal, "fit", "1-300")
    assert [each.score for each in result.worst] == sorted(result.scores)[:6]
    for each in result.worst:
        final = played_out(first_legal, "fit", each.board_number).position.to_dict()
        assert (list(each.board), list(each.tray)) == (final["board"], final["tray"])


@pytest.mark.parametrize("agent", ["hint", f"{SAMPLES}:dice"])
def test_results_are_identical_for_any_jobs(agent):
    alone, shared = (evaluate(agent, "fit", validation_boards(12), 24, jobs=jobs) for jobs in (1, 2))
    assert alone == shared


def test_any_executor_gives_the_same_result_and_is_left_running():
    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(1, spawn) as processes:
        for executor in threads, processes:
            for agent in "random", "ppo", slow_dice:
                arguments = agent, "puzzle", validation_boards(20), 30
                assert evaluate(*arguments, executor=executor) == evaluate(*arguments, jobs=1)


def test_the_seed_decides_an_agents_draws_and_the_callers_generators_are_left_alone():
    before = random.getstate(), np.random.get_state()[1].tolist()
    first, again, other = (evaluate(dice, "fit", "1-10", seed=seed).games for seed in (0, 0, 1))
    assert first == again != other
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


def test_a_users_object_stays_in_the_calling_thread_unless_jobs_are_asked_for():
    lock, threads = threading.Lock(), set()

    def agent(position):
        with lock:
            threads.add(threading.get_ident())
        return first_legal(position)

    evaluate(agent, "fit", "1-5")
    assert threads == {threading.get_ident()}
    with pytest.raises(ValueError, match=r"cannot be sent to other processes .* use jobs=1"):
        evaluate(agent, "fit", "1-5", jobs=2)


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_exception_names_the_board_and_move_and_keeps_the_finished_games(jobs):
    message = r"board 5, move 4: KeyError: 'lost my weights' \(.*sample_agents.py, line \d+\)"
    with pytest.raises(AgentError, match=message) as caught:
        evaluate(sample_agents.raises_on_board_5, "fit", jobs=jobs)
    assert caught.value.result.games == evaluate(first_legal, "fit", "1-4").games
    assert not caught.value.result.complete


def test_ctrl_c_keeps_the_finished_games():
    with pytest.raises(Interrupted) as caught:
        evaluate(sample_agents.interrupted_on_board_5, "fit", range(1, 1001))
    assert caught.value.result.games == evaluate(first_legal, "fit", "1-4").games


def test_a_worker_that_dies_is_an_error_and_no_hang():
    with pytest.raises(AgentError, match="a worker process died") as caught:
        evaluate(sample_agents.crashes_on_board_5, "fit", "1-9", jobs=2)
    assert len(caught.value.result.games) <= 4


def test_progress_counts_up_to_all_the_boards():
    told = []
    evaluate(first_legal, "fit", "1-120", progress=told.append)
    assert told == sorted(set(told)) and len(told) > 10 and told[-1] == 120


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("7", [7]),
        (" 3, 8,20 - 22", [3, 8, 20, 21, 22]),
        ("1–2", [1, 2]),
        ("Validation:2", [10**9, 10**9 + 1]),
    ],
)
def test_boards_are_read_from_text(text, numbers):
    assert list(choose_boards(text)) == numbers


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"boards": "0-5"}, "board number must be"),
        ({"boards": "9-2"}, "run backward"),
        ({"boards": "1-3,3"}, "named twice"),
        ({"boards": "many"}, "cannot read boards"),
        ({"boards": "1-9999999999"}, "too many"),
        ({"boards": "validation:0"}, "number of validation boards"),
        ({"boards": []}, "no boards"),
        ({"boards": 200}, "whole numbers"),
        ({"boards": [1.5]}, "whole numbers"),
        ({"max_moves": 0}, "most moves"),
        ({"starts": []}, "one or more boards or positions"),
        ({"starts": CROWDED}, r"starts\[0\]: the board has 1 rows"),
        ({"starts": [Game("blast", 1).position]}, "a position of blast, but the game is fit"),
        ({"starts": [Position("fit", CROWDED, ["#.#"])]}, "not in the bag"),
        ({"label": " "}, "not blank"),
        ({"jobs": 0}, "number of jobs"),
        ({"seed": -1, "agent": first_legal}, "seed must be"),
        ({"effort": "huge"}, "'quick', 'normal', 'deep'"),
        ({"game": "tetris"}, "fit, puzzle"),
        ({"agent": "best"}, "unknown agent 'best'; choose from random"),
        ({"agent": 5}, "neither a function nor"),
        ({"agent": first_legal, "game": None}, "which game"),
        ({"agent": load("classic", "puzzle")}, "is for puzzle"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(**{"agent": "classic", "game": "fit", **arguments})
