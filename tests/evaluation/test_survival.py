import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from blockenv.evaluation import AgentError, Interrupted, evaluate, measure_survival, validation_boards
from blockenv.evaluation.reports import survival_json
from blockenv.evaluation.survival import CHUNK_MOVES, OPEN_GAMES
from tests.evaluation.sample_agents import always_zero, dice, first_legal, played_out

ENDLESS = {"name": "endless", "size": 5, "pieces": ["#"]}


def test_it_counts_the_open_games_in_turn_and_goes_on_with_unfinished_ones():
    deaths = points = 0
    for index in range(OPEN_GAMES):
        number, left = 10**9 + index, CHUNK_MOVES + 500 * (index == 0)
        while left:
            game = played_out(first_legal, "puzzle", number, max_moves=left)
            number, left = number + OPEN_GAMES, left - game.moves
            deaths, points = deaths + game.over, points + game.score
    count = measure_survival(first_legal, "puzzle", OPEN_GAMES * CHUNK_MOVES + 500)
    assert (count.moves, count.deaths, count.points) == (OPEN_GAMES * CHUNK_MOVES + 500, deaths, points)
    assert count.stopped_by == "moves"


def test_it_agrees_with_whole_games_on_other_boards():
    _, low, high = measure_survival("classic", "puzzle", 20_000, jobs=1).moves_per_death
    assert low < evaluate("classic", "puzzle", validation_boards(300, skip=10**6), jobs=1).moves / 300 < high


def test_the_count_is_identical_for_any_jobs_and_executor():
    alone, shared = (measure_survival(dice, "fit", 9000, deaths=300, jobs=jobs) for jobs in (1, 2))
    assert alone == shared and alone.stopped_by == "deaths" and 300 <= alone.deaths < 400
    with ThreadPoolExecutor(3) as threads:
        in_threads = measure_survival("tips", "fit", 3500, executor=threads)
    assert in_threads == measure_survival("tips", "fit", 3500, jobs=1)


def test_a_time_limit_stops_it_after_a_whole_chunk():
    count = measure_survival(first_legal, "fit", 10**9, minutes=1e-9)
    assert (count.moves, count.stopped_by) == (CHUNK_MOVES, "minutes")


def test_with_no_death_it_gives_a_lower_bound():
    (written,) = json.loads(survival_json([measure_survival(first_legal, ENDLESS, 3000)]))["survival"]
    assert written["moves_per_death"] == {"value": None, "low": pytest.approx(1001, abs=1), "high": None}


def test_illegal_moves_are_no_deaths_and_cannot_keep_it_going_for_ever():
    count = measure_survival(always_zero, "fit", 100)
    assert (count.moves, count.illegal, count.deaths) == (50, 50, 0)


@pytest.mark.parametrize(("cause", "raised"), [(KeyboardInterrupt, Interrupted), (KeyError, AgentError)])
def test_an_interruption_or_an_error_keeps_the_count(cause, raised):
    calls = iter(range(2 * CHUNK_MOVES + 10))

    def agent(position):
        if next(calls, None) is None:
            raise cause
        return first_legal(position)

    with pytest.raises(raised) as caught:
        measure_survival(agent, "fit")
    kept = caught.value.result
    assert (kept.moves, kept.deaths) == (
        2 * CHUNK_MOVES,
        measure_survival(first_legal, "fit", 2 * CHUNK_MOVES).deaths,
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"moves": 0}, "number of moves"),
        ({"first_board": 1}, "first validation board"),
        ({"deaths": 0}, "number of deaths"),
        ({"minutes": float("nan")}, "minutes"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        measure_survival("classic", "fit", **arguments)
