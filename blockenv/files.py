"""Reading users' text files, JSON and TOML, and writing files atomically."""

import json
import os
import re
import secrets
import sys
import tomllib
from pathlib import Path
from typing import Any

from blockenv.validation import shown


def read_text(path: str | os.PathLike[str], *, limit: int, what: str) -> str:
    """Return a user's text file, decoded by `decode_text`. `-` is standard input.

    At most `limit` + 1 bytes are read, so a huge or endless file is refused at once.
    """
    if os.fspath(path) == "-":
        return decode_text(sys.stdin.buffer.read(limit + 1), limit=limit, what=what)
    with Path(path).open("rb") as file:
        return decode_text(file.read(limit + 1), limit=limit, what=f"{what} in {os.fspath(path)}")


def decode_text(content: str | bytes | bytearray, *, limit: int, what: str) -> str:
    """Return text with no byte order mark and with `\\n` for every line end.

    Bytes may be UTF-8, UTF-16 with a byte order mark, or Windows-1252. `what` names the content in errors.
    """
    too_long = len(content) > limit
    if too_long or (isinstance(content, str) and len(content.encode(errors="replace")) > limit):
        size = f"{limit >> 20} MB" if limit % 2**20 == 0 else f"{limit / 1024:g} KB"
        raise ValueError(f"the {what} is over the limit of {size}; check that it is the right file")
    text = content if isinstance(content, str) else _decode(content)
    if text is None or "\0" in text:
        raise ValueError(f"the {what} is not text, or is cut short; save it as plain text in UTF-8")
    return text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _decode(content: bytes | bytearray) -> str | None:
    import ftfy  # It is slow to import, and most programs read no file.

    try:
        return ftfy.guess_bytes(bytes(content))[0]
    except UnicodeDecodeError:
        return None


def parse_json(text: str, *, what: str) -> Any:
    """Return parsed JSON, or raise a ValueError that names the place and the cause of any mistake."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeated_keys)
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}, column {error.colno}: {error.msg}"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error).partition(";")[0]
    raise ValueError(f"the {what} is not valid JSON: {cause}")


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {shown(key)} is given twice")
        found[key] = value
    return found


def parse_toml(text: str) -> dict[str, Any]:
    """Return parsed TOML, or raise a ValueError that quotes the faulty line."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        line = ": " + shown(text.split("\n")[int(place[1]) - 1].strip()) if place else ""
        raise ValueError(f"it is not valid TOML: {error}{line}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file at `path` whole, or raise and leave it as it was. Text is written as UTF-8.

    A link is followed. A pipe or a device is written to, never replaced.
    """
    path, data = Path(path), content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _replace(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
