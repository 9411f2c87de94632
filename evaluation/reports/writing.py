"""Reports: results saved as JSON, CSV or an HTML page."""

import csv
import io
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from blockenv.evaluation.comparison import against_the_first
from blockenv.evaluation.reports.tables import by_game
from blockenv.evaluation.result import GameResult, Result, printable
from blockenv.evaluation.survival import Survival
from blockenv.formats.files import write_atomically

FORMAT = 1
SUFFIXES = (".json", ".csv", ".html")

_CSV_KEYS = ("game", "agent", "effort", "par", "max_moves")
_CSV_SOURCES = ("version", "rules_hash", "weights_hash")


def report_json(results: Sequence[Result]) -> str:
    """Results as `benchmark --json` prints them."""
    comparisons = [each.to_dict() for group in by_game(results) for each in against_the_first(group)]
    report = {"format": FORMAT, "results": [each.to_dict() for each in results], "comparisons": comparisons}
    return json.dumps(report, allow_nan=False) + "\n"


def survival_json(counts: Sequence[Survival]) -> str:
    """Measurements as `benchmark --survival --json` prints them."""
    return json.dumps({"format": FORMAT, "survival": [count.to_dict() for count in counts]}, indent=1) + "\n"


def write_report(results: Sequence[Result], path: str | os.PathLike[str]) -> None:
    """Save results, in the form that the file's suffix names: .json, .csv or .html."""
    suffix = check_destination(path, SUFFIXES)
    results = [result for result in results if result.games]
    if suffix == ".html":
        from blockenv.evaluation.reports.page import report_page

        write_atomically(path, report_page(results, report_json(results)))
    else:
        write_atomically(path, _report_csv(results) if suffix == ".csv" else report_json(results))


def check_destination(path: str | os.PathLike[str], suffixes: Sequence[str]) -> str:
    """A file's suffix. Asked before a long run, this finds out that its result could not be saved."""
    path = Path(path)
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"cannot write {path}: its name must end in {' or '.join(suffixes)}")
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise ValueError(f"cannot write {path}: name a file in a folder that exists and can be written to")
    return path.suffix.lower()


def _report_csv(results: Sequence[Result]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_CSV_KEYS, *GameResult._fields, *_CSV_SOURCES, "format"])
    for result in results:
        run, sources = ([_inert(getattr(result, key)) for key in keys] for keys in (_CSV_KEYS, _CSV_SOURCES))
        writer.writerows([*run, *game, *sources, FORMAT] for game in result.games)
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, also after a `;` that it may split at."""
    if not isinstance(value, str):
        return value
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", printable(value))  # noqa: RUF001
