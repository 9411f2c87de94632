"""A real Dask scheduler with two worker processes. The tests run in order, and some kill a part."""

import json
import os
import signal
import socket
import sys

import distributed
import pytest

from blockenv import parallel
from blockenv.evaluation import AgentError, evaluate, measure_survival
from tests.command_line import output, refusal
from tests.dask_cluster import dask_cluster
from tests.evaluation.sample_agents import (
    crashes_on_board_5,
    first_legal,
    played_out,
    raises_on_board_5,
    slow_dice,
)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask"), threads=2) as started:
        yield started


def test_the_command_prints_on_a_cluster_what_it_prints_locally(running):
    command = "benchmark --agent hint --agent random --boards validation:6 --max-moves 30 --json"
    on_cluster = output(command, "--cluster", running.address)
    assert on_cluster == output(command, "--jobs 1") and len(json.loads(on_cluster)["results"]) == 4


def test_survival_and_an_agents_error_are_as_they_are_locally(running):
    with parallel.connect(running.address) as executor:
        count = measure_survival("classic", "fit", 5000, executor=executor)
        with pytest.raises(AgentError, match="board 5, move 4: KeyError") as caught:
            evaluate(raises_on_board_5, "fit", executor=executor)
    assert count == measure_survival("classic", "fit", 5000, jobs=1)
    assert caught.value.result.games == evaluate(first_legal, "fit", "1-4").games


def test_an_agent_that_draws_numbers_scores_the_same_on_workers_with_several_threads(running):
    with parallel.connect(running.address) as executor:
        on_cluster = evaluate(slow_dice, "fit", "1-24", executor=executor)
    assert on_cluster == evaluate(slow_dice, "fit", "1-24")


def test_an_agent_runs_apart_from_dask_so_its_crash_is_an_error_that_spares_the_workers(running):
    def alone(position):
        assert "distributed" not in sys.modules
        return crashes_on_board_5(position)

    with (
        parallel.connect(running.address) as executor,
        pytest.raises(AgentError, match="process died") as caught,
    ):
        evaluate(alone, "fit", "4-5", executor=executor)
    assert caught.value.result.games == evaluate(first_legal, "fit", [4]).games
    assert [worker.poll() for worker in running.workers] == [None, None]


def test_workers_with_another_release_are_refused(running, monkeypatch):
    monkeypatch.setattr(parallel, "__version__", "99")
    assert "install blockenv 99 there" in refusal("benchmark --cluster", running.address)


def test_a_worker_killed_in_the_middle_of_a_game_changes_nothing(running, tmp_path):
    trap, victim = played_out(first_legal, "fit", 40, max_moves=3).position, tmp_path / "victim"

    def killed_once(position):
        if position == trap and not victim.exists():
            victim.write_text(str(os.getppid()))
            os.kill(os.getppid(), signal.SIGKILL)
        return first_legal(position)

    with parallel.connect(running.address) as executor:
        result = evaluate(killed_once, "fit", "1-100", executor=executor)
    (killed,) = (worker for worker in running.workers if worker.pid == int(victim.read_text()))
    assert killed.wait(60) == -signal.SIGKILL
    assert result.games == evaluate(first_legal, "fit", "1-100").games


def test_a_scheduler_killed_midway_is_an_error_that_keeps_the_games(running):
    with (
        pytest.raises(AgentError, match="cluster") as caught,
        parallel.connect(running.address, 2) as executor,
    ):
        evaluate("classic", "fit", executor=executor, progress=lambda _: running.scheduler.kill())
    kept = caught.value.result.games
    assert 0 < len(kept) < 200 and kept == evaluate("classic", "fit", range(1, len(kept) + 1), jobs=1).games


@pytest.mark.parametrize("own_client", [False, True])
def test_so_is_a_scheduler_that_dies_while_a_result_is_being_fetched(tmp_path, own_client):
    def die_at_the_next_fetch(dask_scheduler):
        dask_scheduler.handlers["gather"] = lambda keys: os.kill(os.getpid(), signal.SIGKILL)

    with (
        dask_cluster(tmp_path, workers=1) as cluster,
        distributed.Client(cluster.address, timeout=5, set_as_default=False) as client,
        parallel.connect(cluster.address) as connected,
    ):
        client.run_on_scheduler(die_at_the_next_fetch)
        with pytest.raises(AgentError, match="the cluster was lost"):
            evaluate("random", "fit", executor=client.get_executor() if own_client else connected)
        assert cluster.scheduler.wait(60) == -signal.SIGKILL


def test_an_address_with_no_scheduler_says_so():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ValueError, match=f"no Dask scheduler answers at {address}"):
            parallel.connect(address, timeout=0.5).__enter__()


def test_without_dask_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install '.[cluster]'" in refusal("benchmark --cluster=")
