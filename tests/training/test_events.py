"""The events of a run, as a TensorBoard that was started before a resume reads them."""

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from blockenv.training.events import EventFile

HISTORY = [{"stage": "ppo", "steps": 10 * n, "minutes": n / 7, "loss": n / 2} for n in range(1, 6)]


def steps_shown(reader):
    return [event.step for event in reader.Reload().Scalars("ppo/loss")]


@pytest.mark.parametrize(("bytes_lost", "shown_before"), [(0, [10, 20]), (9, [10])])
def test_a_resumed_run_goes_on_in_the_file_that_a_reader_has_open(bytes_lost, shown_before, tmp_path):
    events = EventFile(tmp_path)
    events.update(HISTORY[:1])
    events.update(HISTORY[:2])
    [path] = tmp_path.iterdir()
    with path.open("r+b") as held:
        held.truncate(path.stat().st_size - bytes_lost)
        reader, read_before = EventAccumulator(str(tmp_path)), held.read()
        assert steps_shown(reader) == shown_before
        resumed = EventFile(tmp_path)
        resumed.update(HISTORY[:4])
        resumed.update(HISTORY)
        assert read_before + held.read() == path.read_bytes()
    assert steps_shown(reader) == [10, 20, 30, 40, 50]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:5], lambda data: data + bytes(40)])
def test_a_damaged_file_is_written_afresh(damage, tmp_path):
    EventFile(tmp_path).update(HISTORY[:2])
    [path] = tmp_path.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    EventFile(tmp_path).update(HISTORY[:3])
    assert steps_shown(EventAccumulator(str(tmp_path))) == [10, 20, 30]
