"""Saving a long run's reports as it goes, without ever putting an unfinished one in a good one's place."""

import contextlib
import os
import signal
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from blockenv.evaluation.signals import StopRequest

SECONDS_BETWEEN_SAVES = 30
_PLAYING_PER_SAVING = 10
"""A report of millions of games takes a while to write. This ratio keeps that from slowing the run."""


class ReportFiles:
    """The files that a run's results go to.

    A file that exists is replaced only by a finished run. Until then, `report.partial.json` stands in for
    `report.json`.
    """

    def __init__(
        self, paths: Sequence[Path], suffixes: Sequence[str], write: Callable[[Sequence[Any], Path], None]
    ) -> None:
        self._write = write
        self._stand_ins = {
            path: path.with_suffix(f".partial{path.suffix}") if path.exists() else path
            for path in (check_destination(each, suffixes) for each in paths)
        }
        self._written: set[Path] = set()
        self._due = 0.0

    @property
    def set_aside(self) -> list[Path]:
        """The stand-ins that hold results."""
        return sorted(self._written - self._stand_ins.keys())

    @property
    def due(self) -> bool:
        """Whether it is time for `keep`."""
        return bool(self._stand_ins) and time.monotonic() >= self._due

    def keep(self, results: Sequence[Any]) -> None:
        """Save the results so far. A failure is left for the last save to report, if it lasts."""
        started = time.monotonic()
        with StopRequest() as request:  # Ctrl-C inside an import could spoil the last save too.
            self.save(results, finished=False)
        now = time.monotonic()
        self._due = now + max(SECONDS_BETWEEN_SAVES, _PLAYING_PER_SAVING * (now - started))
        if request.signal:
            signal.raise_signal(request.signal)

    def save(self, results: Sequence[Any], *, finished: bool) -> list[str]:
        """Write every file that can be written. Gives a sentence for each that cannot."""
        failures = []
        for path, stand_in in self._stand_ins.items() if results else ():
            target = path if finished else stand_in
            try:
                self._write(results, target)
            except OSError as error:
                failures.append(f"cannot write {target}: {error.strerror}")
                continue
            self._written.add(target)
            if stand_in in self._written - {target}:
                self._written.remove(stand_in)
                with contextlib.suppress(OSError):
                    stand_in.unlink()
        return failures


def check_destination(path: str | os.PathLike[str], suffixes: Sequence[str]) -> Path:
    """Find out before a long run that its result could not be saved.

    Gives the absolute path, which stays right when an agent changes the working folder.
    """
    path = Path(path)
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"cannot write {path}: its name must end in {' or '.join(suffixes)}")
    try:
        if path.is_dir():
            raise ValueError(f"cannot write {path}: it is a folder")
        if path.is_file() or not path.exists():  # A pipe or a device needs no file beside it.
            tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
    except OSError as error:
        remedy = "name a file in a folder that exists and can be written to"
        raise ValueError(f"cannot write {path}: {error.strerror}; {remedy}") from None
    return path.absolute()
