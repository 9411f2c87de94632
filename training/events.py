"""The progress table as TensorBoard events."""

import io
import time
from pathlib import Path

from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from blockenv.files import write_atomically
from blockenv.training.state import Row


class EventFile:
    """One event file for a whole run, however often it is resumed.

    TensorBoard's own writer works on a thread, where a full disk would go unnoticed, so this one has none.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / "events.out.tfevents.blockenv"
        self._began = 0.0
        self._rows_written = 0

    def update(self, history: list[Row]) -> None:
        """Add the rows that are new."""
        if self._rows_written:
            self._append(_records([_event(row, self._began) for row in history[self._rows_written :]]))
        else:
            self._catch_up(history)
        self._rows_written = len(history)

    def _catch_up(self, history: list[Row]) -> None:
        """Go on from the last byte that an earlier process wrote, even if that was in the middle of a row.

        A running TensorBoard never notices that a file was replaced, so only a damaged one is.
        """
        written = self._path.read_bytes() if self._path.exists() else b""
        header = next(LegacyEventFileLoader(str(self._path)).Load(), None) if written else None
        self._began = header.wall_time if header else time.time() - 60 * history[-1]["minutes"]
        header = Event(wall_time=self._began, file_version="brain.Event:2")
        content = _records([header, *(_event(row, self._began) for row in history)])
        if written and content.startswith(written):
            self._append(content[len(written) :])
        else:
            self._path.parent.mkdir(exist_ok=True)
            write_atomically(self._path, content)

    def _append(self, content: bytes) -> None:
        with self._path.open("ab") as file:
            file.write(content)


def _event(row: Row, began: float) -> Event:
    stage = row["stage"]
    event = Event(wall_time=began + 60 * row["minutes"], step=row["steps" if stage == "ppo" else "rounds"])
    for name, value in row.items():
        if name not in ("stage", "steps", "rounds"):
            event.summary.value.add(tag=f"{stage}/{name}", simple_value=value)
    return event


def _records(events: list[Event]) -> bytes:
    content = io.BytesIO()
    writer = RecordWriter(content)
    for event in events:
        writer.write(event.SerializeToString())
    return content.getvalue()
