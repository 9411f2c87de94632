"""The progress table as TensorBoard events."""

import io
import time
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from blockenv.formats.files import write_atomically
from blockenv.training.runs.state import Row


class EventFile:
    """One event file for a whole run, however often it is resumed.

    TensorBoard's own writer works on a thread, where a full disk would go unnoticed, so this one has none.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / "events.out.tfevents.blockenv"
        self._rows_written = 0

    def update(self, history: list[Row]) -> None:
        """Add the rows that are new. The first call replaces the file, which a crash may have cut short."""
        began = time.time() - 60 * history[-1]["minutes"]
        events = [_event(row, began) for row in history[self._rows_written :]]
        if self._rows_written:
            with self._path.open("ab") as file:
                file.write(_records(events))
        else:
            self._path.parent.mkdir(exist_ok=True)
            header = Event(wall_time=began, file_version="brain.Event:2")
            write_atomically(self._path, _records([header, *events]))
        self._rows_written = len(history)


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
