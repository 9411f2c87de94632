"""`blockenv compare`."""

from typing import Annotated

from typer import Argument

from blockenv.cli.options import AsJson, Details, Reports


def command(
    reports: Annotated[
        list[str], Argument(metavar="REPORT...", help="JSON or HTML files from `benchmark --out`.")
    ],
    details: Details = False,
    as_json: AsJson = False,
    out: Reports = None,
) -> None:
    """Say whether agents in saved reports really differ.

    The first agent of each game is paired with every other, board by board. Reports with different rules,
    pars, boards or caps are refused.

    Example: blockenv compare new.json old.json --out both.html
    """
    from blockenv.cli.printing import print_results
    from blockenv.evaluation.reports import SUFFIXES, ReportFiles, read_comparable, save_report

    files, results = ReportFiles(out or [], SUFFIXES, save_report), read_comparable(reports)
    failures = files.save(results, finished=True)
    print_results(results, as_json=as_json, details=details, verdicts=True)
    if failures:
        raise ValueError("\n".join(failures))
