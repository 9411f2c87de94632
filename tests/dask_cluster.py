"""A real Dask scheduler and worker processes, which listen only on 127.0.0.1 and have no dashboard."""

import contextlib
import json
import subprocess
import sys
import time
from typing import NamedTuple

_SCHEDULER = """
import asyncio, sys, distributed
async def main():
    async with distributed.Scheduler(
        host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0", scheduler_file=sys.argv[1]
    ) as scheduler:
        await scheduler.finished()
asyncio.run(main())
"""
_WORKER = """
import asyncio, sys, distributed
async def main():
    async with distributed.Worker(
        sys.argv[1], host="127.0.0.1", nthreads=int(sys.argv[3]), dashboard=False,
        dashboard_address="127.0.0.1:0", local_directory=sys.argv[2], death_timeout=120,
    ) as worker:
        await worker.finished()
asyncio.run(main())
"""
_PATIENCE = 180


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextlib.contextmanager
def dask_cluster(folder, workers=2, threads=1):
    """Gives the cluster once every worker has joined. Their logs go to dask.log in the folder."""
    import distributed

    with contextlib.ExitStack() as stack:
        log = stack.enter_context((folder / "dask.log").open("w"))

        def start(script, *arguments):
            process = subprocess.Popen([sys.executable, "-c", script, *arguments], stdout=log, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        scheduler = start(_SCHEDULER, folder / "scheduler.json")
        address = _address(folder / "scheduler.json")
        started = [start(_WORKER, address, folder, str(threads)) for _ in range(workers)]
        if workers:
            with distributed.Client(address, set_as_default=False, timeout=_PATIENCE) as client:
                client.wait_for_workers(workers, timeout=_PATIENCE)
        yield Cluster(address, scheduler, started)


def _address(file):
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError, ValueError):
            return json.loads(file.read_text())["address"]
        time.sleep(0.1)
    raise TimeoutError("the scheduler did not start; see dask.log")
