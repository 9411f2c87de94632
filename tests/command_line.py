"""Running the `blockenv` command: in this process, or as a process of its own."""

import contextlib
import io
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from blockenv.cli.app import main

SAMPLES = Path(__file__).parent / "samples"


class Done(NamedTuple):
    status: int
    out: str
    err: str


def run(*words, stdin=b""):
    """Strings are split at their spaces, and paths are not."""
    out, err, source = io.StringIO(), io.StringIO(), io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), mock.patch("sys.stdin", source):
        status = main(_arguments(words))
    return Done(status, out.getvalue(), err.getvalue())


def output(*words, stdin=b""):
    """The standard output of a command that must succeed."""
    done = run(*words, stdin=stdin)
    assert done.status == 0, done.err
    return done.out


def refusal(*words, stdin=b""):
    """The message of a command that must refuse its input."""
    done = run(*words, stdin=stdin)
    message = done.err[done.err.find("error: ") :]
    assert (done.status, done.out) == (2, "") and 1 <= message.count("\n") <= 2, done
    return message


@contextlib.contextmanager
def started(*words, **options):
    """The running process, with a pipe for each stream. It leads a process group, as in a shell."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-m", "blockenv.cli", *_arguments(words)]
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def _arguments(words):
    return [part for word in words for part in (word.split() if isinstance(word, str) else [str(word)])]
