"""Runs small enough for tests, in this process or in real ones that can be signalled and killed."""

import csv
import io
import json
import multiprocessing
import os
import resource
import signal
import sys
import time
from pathlib import Path

from blockenv.agents.checkpoint import load_checkpoint
from blockenv.cli.app import main

ROUND = 64
TINY = (
    *("games=8", "round_moves=8", "batch_size=32", "checks=2", "check_games=2", "save_seconds=0"),
    *("search.boards=64", "search.memory=1000", "search.batch_size=64", "search.reuse=2"),
    "search.game_moves=30",
)
PATIENCE = 600

# Children fork from a server that has the slow imports behind it, which saves seconds for each.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["blockenv.training.run", "torch._dynamo", "matplotlib.figure"])


def tiny(out, *flags, game="fit", rounds=6, search_rounds=0, settings=()):
    """The arguments of a run of a few tiny rounds, which saves after each."""
    arguments = ["train", "--out", out, *flags, *(("--game", game) if game else ())]
    arguments += () if rounds is None else ("--steps", rounds * ROUND)
    arguments += () if search_rounds is None else ("--search-rounds", search_rounds)
    return [str(each) for each in arguments] + [f"--set={each}" for each in (*TINY, *settings)]


def resuming(out, *flags):
    return ["train", "--resume", str(out), *flags]


def record(out):
    return json.loads((out / "run.json").read_text())


def table(out):
    with (out / "progress.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def weights(out):
    """Hashes of the best and the latest weights."""
    return [load_checkpoint(out / f"{name}.safetensors").digest for name in ("agent", "latest")]


def contents(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


class Command:
    """A command line in a process of its own.

    Args:
        at: a file's name and a count. `then` happens just before that file is replaced for that time.
        then: a signal that the process gets; "hang"; or "full disk", after which no file grows past 1 KB.
    """

    def __init__(self, arguments, at=None, then=None):
        self._errors, writer = _PROCESSES.Pipe(duplex=False)
        self._process = _PROCESSES.Process(target=_child, args=(arguments, writer, at, then))
        self._process.start()
        writer.close()
        self._stderr = os.fdopen(self._errors.fileno(), closefd=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.join()
        self._errors.close()

    def wait_for(self, text):
        """Read standard error up to the next line that holds this text."""
        seen = []
        for line in self._stderr:
            if text in line:
                return
            seen.append(line)
        raise AssertionError(f"it ended without saying {text!r}:\n{''.join(seen)}")

    def send(self, number):
        os.kill(self._process.pid, number)

    def finish(self):
        """The exit status, negative for a signal, and the rest of standard error."""
        errors = self._stderr.read()
        self._process.join()
        return self._process.exitcode, errors


def run_command(arguments, at=None, then=None):
    with Command(arguments, at, then) as command:
        return command.finish()


def _child(arguments, errors, at, then):
    os.dup2(errors.fileno(), 2)
    signal.alarm(PATIENCE)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job's is ignored.
    replaced = []

    def watch(event, details):
        if event == "os.rename" and at and Path(details[1]).name == at[0]:
            replaced.append(details[1])
            if len(replaced) == at[1]:
                _suffer(then)

    sys.addaudithook(watch)
    sys.argv = ["blockenv", *arguments]
    sys.stdout = io.StringIO()
    sys.exit(main())


def _suffer(mishap):
    if mishap == "full disk":
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    elif mishap == "hang":
        print("hanging", file=sys.stderr, flush=True)
        time.sleep(PATIENCE)
    else:
        os.kill(os.getpid(), mishap)
