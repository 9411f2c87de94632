"""The search stage on a real Dask cluster."""

import sys

import pytest

from blockenv.cli.app import main
from tests.dask_cluster import dask_cluster
from tests.training.runs import Command, record, resuming, tiny, weights

distributed = pytest.importorskip("distributed")


def test_a_cluster_gives_the_threads_weights_and_losing_it_loses_no_save(tmp_path, undisturbed):
    def search(name, *flags, search_rounds=3):
        start = undisturbed / "agent.safetensors"
        return tiny(tmp_path / name, "--from", start, *flags, rounds=0, search_rounds=search_rounds)

    assert main(search("threads", "--jobs", 1)) == 0
    with dask_cluster(tmp_path, workers=1) as cluster:
        assert main(search("cluster", "--cluster", cluster.address)) == 0
        assert weights(tmp_path / "cluster") == weights(tmp_path / "threads")
        with distributed.Client(cluster.address, set_as_default=False) as client:
            (imported,) = client.run(lambda: list(sys.modules)).values()
        assert "blockenv.agents.search.planner" in imported, "the worker did the planning"
        assert "torch" not in imported

        with Command(search("lost", "--cluster", cluster.address, search_rounds=10**6)) as command:
            command.wait_for("round 2")
            cluster.scheduler.kill()
            status, errors = command.finish()
    assert status == 1
    assert f"error: the cluster at {cluster.address} failed" in errors
    saved = record(tmp_path / "lost")["search_rounds"]
    with Command(resuming(tmp_path / "lost", "--jobs", "1")) as command:
        command.wait_for(f"round {saved + 1:,}")
    assert record(tmp_path / "lost")["search_rounds"] > saved >= 2
