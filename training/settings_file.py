"""Settings as TOML: in a file, and one by one on the command line."""

import contextlib
import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from blockenv.files import read_text
from blockenv.training.search_settings import SearchSettings
from blockenv.training.settings import TrainingSettings
from blockenv.validation import known_keys, shown

FORMAT = 1


def gather_settings(
    path: Path | None, assignments: Iterable[str] = (), **flags: float | None
) -> TrainingSettings:
    """The defaults, overridden in turn by a file, by texts such as "epochs=3", and by the flags given."""
    values = {} if path is None else _read(path)
    for assignment in assignments:
        for key, value in _parse(assignment).items():
            tables = isinstance(value, dict) and isinstance(values.get(key), dict)
            values[key] = values[key] | value if tables else value
    return settings_from_dict(values | {key: value for key, value in flags.items() if value is not None})


def settings_from_dict(values: Mapping[str, Any]) -> TrainingSettings:
    """The reverse of `dataclasses.asdict`, with each key checked."""
    for key in ("game", "out", "from", "device", "jobs", "cluster"):
        if key in values:
            raise ValueError(f"{key} is not a setting; give it on the command line, as --{key}")
    known_keys(values, list(asdict(TrainingSettings())))
    search, defaults = values.get("search", {}), asdict(SearchSettings())
    if not isinstance(search, Mapping):
        raise ValueError(f"search must be a table of settings, such as search.{next(iter(defaults))}")
    known_keys([f"search.{key}" for key in search], [f"search.{key}" for key in defaults])
    return TrainingSettings(**{**values, "search": SearchSettings(**search)})


def settings_as_toml(settings: TrainingSettings) -> str:
    """A settings file that gives these settings."""
    values = asdict(settings)
    search = values.pop("search")
    return f"format = {FORMAT}\n{_lines(values)}\n[search]\n{_lines(search)}"


def _lines(values: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items() if value is not None)


def _read(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_text(path, limit=64 * 1024, what="settings file"))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply to be a settings file") from None
    if not values:
        raise ValueError(f"{path} holds no settings; to train with the defaults, leave out --settings")
    if (version := values.pop("format", FORMAT)) != FORMAT:
        raise ValueError(
            f"{path} has format {shown(version)}, and this blockenv reads {FORMAT}; upgrade blockenv"
        )
    return values


def _parse(assignment: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if values := tomllib.loads(assignment):
            return values
    raise ValueError(f"--set takes a name and a number, such as epochs=3, not {shown(assignment)}")
