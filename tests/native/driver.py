"""The C library as the tests call it: built from an export, and run in a process of its own."""

import contextlib
import signal
import struct
import subprocess
from pathlib import Path

import numpy as np

from blockenv.agents.search.value import GOALS

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
DRIVER = Path(__file__).with_name("driver.c")

BAD_ARGUMENT, BAD_BOARD, BAD_TRAY, DAMAGED_FILE, OTHER_VERSION = range(-1, -6, -1)

# These layouts are written out again, since a change to them would break every caller.
ERROR = np.dtype([("code", "i4"), ("message", "S156")])
MOVE = np.dtype(
    [*((key, "i4") for key in ("slot", "row", "col", "turn", "action", "count")), ("cells", "i4", (25, 2))]
)
ADVICE = np.dtype(
    [
        ("move", MOVE),
        ("plan_length", "i4"),
        ("alternative_count", "i4"),
        ("plan", MOVE, 5),
        ("alternatives", [("move", MOVE), ("risk", "f8"), ("points", "i8")], 3),
        ("risk", "f8"),
        ("points", "i8"),
        *((key, "i4") for key in ("whole", "approximate", "goal", "untrained")),
        ("reason", "S192"),
        ("error", ERROR),
    ]
)


class Refused(Exception):
    """The library's error code and message."""

    def __init__(self, error):
        self.code, self.message = int(error["code"]), error["message"].decode("ascii")
        super().__init__(self.code, self.message)


class Driver:
    """Talks to `driver.c`, which holds one handle."""

    def __init__(self, process):
        self.process = process

    def open(self, content):
        error = self._ask(b"o" + _sized(content), ERROR)
        if error["code"]:
            raise Refused(error)

    def advise(self, board, tray, streak=0, grace=0, goal=0):
        """Return the `ADVICE`, or None. Text may also be bytes, or None for a null pointer."""
        texts = [each.encode() if isinstance(each, str) else each for each in (board, tray)]
        request = struct.pack("<c3i", b"a", streak, grace, goal)
        request += b"".join(_sized(None if text is None else text + b"\0") for text in texts)
        status, advice = self._ask(request, np.dtype([("status", "i4"), ("advice", ADVICE)]))
        assert status <= 1 and advice["error"]["code"] == min(status, 0)
        if status < 0:
            raise Refused(advice["error"])
        return advice if status else None

    def limit_time(self):
        """End the process after 0.2 more seconds of CPU time, which raises `TimeoutError` here."""
        self.process.stdin.write(b"t")

    def _ask(self, request, dtype):
        self.process.stdin.write(request)
        self.process.stdin.flush()
        reply = self.process.stdout.read(dtype.itemsize)
        if not reply and self.process.wait() == -signal.SIGVTALRM:
            raise TimeoutError
        assert reply, f"the library crashed, with status {self.process.wait()}"
        return np.frombuffer(reply, dtype)[0]


def _sized(content):
    return struct.pack("<i", -1) if content is None else struct.pack("<i", len(content)) + content


@contextlib.contextmanager
def started(*command):
    """A `Driver` that must end well, which under the sanitizers means with no leak."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Driver(process)
    assert process.returncode == 0


def build(folder, *command):
    subprocess.run(command, cwd=folder, check=True)


def arguments(position):
    """A position's board, tray, streak and grace, as the library takes them."""
    form = position.to_dict()
    slots = [piece or "-" for piece in form["tray"]]
    slots += ["preview:", *form["preview"]] if "preview" in form else []
    return "/".join(form["board"]), " ".join(slots), position.streak, position.grace


def as_json(advice, rules):
    """An `ADVICE` in the form of `Advice.to_dict`."""

    def move(record):
        assert rules.turning or record["turn"] == 0
        keys = ("slot", "row", "col", *["turn"] * rules.turning, "action")
        return {key: record[key] for key in keys} | {"cells": record["cells"][: record["count"]].tolist()}

    def outlook(record):
        return {"risk": None if record["risk"] == -1 else record["risk"], "points": record["points"]}

    if advice is None:
        return None
    return {
        **move(advice["move"]),
        **outlook(advice),
        "plan": [*map(move, advice["plan"][: advice["plan_length"]])],
        "alternatives": [
            move(each["move"]) | outlook(each)
            for each in advice["alternatives"][: advice["alternative_count"]]
        ],
        "reason": advice["reason"].decode(),
        "goal": GOALS[advice["goal"]],
        **{key: advice[key] for key in ("whole", "approximate", "untrained")},
    }
