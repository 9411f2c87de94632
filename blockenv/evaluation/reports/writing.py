"""Reports: results saved as JSON, CSV or an HTML page."""

import csv
import io
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from blockenv.evaluation.comparison import against_the_first
from blockenv.evaluation.reports.saving import check_destination
from blockenv.evaluation.reports.tables import by_game
from blockenv.evaluation.result import GameResult, Result
from blockenv.evaluation.survival import Survival
from blockenv.formats.checking import printable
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
    save_report(results, check_destination(path, SUFFIXES))


def save_report(results: Sequence[Result], path: Path) -> None:
    """As `write_report`, for a destination that has been checked."""
    results, suffix = [result for result in results if result.games], path.suffix.lower()
    if suffix == ".html":
        from blockenv.evaluation.reports.page import report_page

        write_atomically(path, report_page(results, report_json(results)))
    else:
        write_atomically(path, _report_csv(results) if suffix == ".csv" else report_json(results))


def save_survival(counts: Sequence[Survival], path: Path) -> None:
    """Save measurements of survival as JSON."""
    write_atomically(path, survival_json(counts))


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
