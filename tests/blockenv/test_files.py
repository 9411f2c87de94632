import errno
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blockenv.files import decode_text, parse_json, read_text, write_atomically


def test_a_huge_file_is_refused_without_being_read(tmp_path):
    path = tmp_path / "huge.json"
    with path.open("wb") as file:
        file.truncate(2**40)
    with pytest.raises(ValueError, match=r"the record in .*huge\.json is over the limit of 1 MB"):
        read_text(path, limit=2**20, what="record")


def test_the_limit_counts_bytes_and_is_itself_allowed():
    assert decode_text("é" * 512, limit=1024, what="note") == "é" * 512
    with pytest.raises(ValueError, match="over the limit of 1 KB"):
        decode_text("é" * 513, limit=1024, what="note")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf_8_and_marked_utf_16_read_exactly(text):
    for content in (
        text.encode(),
        *(f"\ufeff{text}".encode(each) for each in ("utf-8", "utf-16-le", "utf-16-be")),
    ):
        assert decode_text(content, limit=2**20, what="note") == text


def test_utf_16_that_is_cut_short_is_refused():
    with pytest.raises(ValueError, match="the note is not text, or is cut short"):
        decode_text("hello".encode("utf-16")[:-1], limit=1024, what="note")


@pytest.mark.parametrize(
    ("text", "cause"), [('{"a":\n1,}', "line 2, column"), ("9" * 5000, "digits")], ids=range(2)
)
def test_bad_json_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=f"the note is not valid JSON: .*{cause}"):
        parse_json(text, what="note")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "report.json"
    write_atomically(path, "old ×")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*report\.json'"):
        write_atomically(path, b"new")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == "old ×".encode()


def test_a_write_goes_through_a_link_and_takes_the_longest_name(tmp_path):
    target, link = tmp_path / ("n" * 255), tmp_path / "latest.json"
    link.symlink_to(target)
    write_atomically(link, "new")
    assert link.is_symlink() and target.read_text() == "new"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, "new")
        assert reader.read() == b"new" and pipe.is_fifo()
