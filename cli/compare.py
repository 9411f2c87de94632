"""`blockenv compare`."""

from typing import Annotated

from typer import Argument

from blockenv.cli.options import AsJson, Reports


def command(
    reports: Annotated[
        list[str], Argument(metavar="REPORT...", help="JSON or HTML files from `benchmark --out`.")
    ],
    as_json: AsJson = False,
    out: Reports = None,
) -> None:
    """Say whether agents in saved reports really differ.

    The first agent of each game is paired with every other, board by board. Reports with different rules,
    boards or caps are refused.

    Example: blockenv compare new.json old.json --out both.html
    """
    from blockenv.cli.benchmarking import ParBenchmark
    from blockenv.evaluation.reports.reading import read_comparable

    ParBenchmark(out or []).show(read_comparable(reports), as_json)
