"""`blockenv benchmark`."""

from typing import Annotated, Any

import typer
from typer import Option

from blockenv.cli.options import AGENT_NAMES, AsJson, Details, Effort, Reports, Seed


def command(
    game: Annotated[
        list[str] | None,
        Option(
            metavar="GAME",
            help="A game's name or a rules file. Default: a checkpoint's own, else fit and puzzle.",
        ),
    ] = None,
    agent: Annotated[
        list[str] | None,
        Option(metavar="AGENT", help=f"Repeat it for more: {AGENT_NAMES}. Default: the first four."),
    ] = None,
    boards: Annotated[
        str | None, Option(metavar="BOARDS", help="Such as 7, 3,8,20-30 or validation:500. Default: 1-200.")
    ] = None,
    max_moves: Annotated[
        int | None, Option(min=1, metavar="N", help="Stop a game after so many moves. Default: 1000.")
    ] = None,
    min_par: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Exit with status 1 if an agent reaches par on fewer boards."),
    ] = None,
    survival: Annotated[
        int | None,
        Option(
            min=1,
            metavar="MOVES",
            help="Measure moves per death instead, in long games on validation boards.",
        ),
    ] = None,
    first_board: Annotated[
        int | None, Option(metavar="N", help="With --survival: the first board. Default: 1000000000.")
    ] = None,
    deaths: Annotated[
        int | None, Option(min=1, metavar="N", help="With --survival: stop at so many deaths.")
    ] = None,
    minutes: Annotated[
        float | None, Option(metavar="M", help="With --survival: each agent's time limit.")
    ] = None,
    effort: Effort = "normal",
    seed: Seed = 0,
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Cores to use. Default: all.")] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
    details: Details = False,
    as_json: AsJson = False,
    out: Reports = None,
) -> None:
    """Judge agents against par, or measure how long they survive.

    Results are the same for any --jobs and on a cluster. --out is saved as the run goes, and Ctrl-C keeps
    what has been played.

    \b
    Example: blockenv benchmark --game fit --agent classic --agent mine.py:policy --out report.html
             blockenv benchmark --game fit --agent hint --survival 3000000 --deaths 25
    """
    from blockenv.cli.benchmarking import ParBenchmark, SurvivalBenchmark, run

    par_flags = {"boards": boards, "max_moves": max_moves, "min_par": min_par}
    survival_flags = {"first_board": first_board, "deaths": deaths, "minutes": minutes}
    used, unused = (par_flags, survival_flags) if survival is None else (survival_flags, par_flags)
    for name, value in unused.items():
        if value is not None:
            need = "needs --survival MOVES" if survival is None else "does not go with --survival"
            raise ValueError(f"--{name.replace('_', '-')} {need}")
    if cluster is not None and jobs is not None:
        raise ValueError("--jobs does not go with --cluster, whose workers decide how many cores are used")
    given: dict[str, Any] = {name: value for name, value in used.items() if value is not None}
    files = out or []
    kind = (
        ParBenchmark(files, details, **given)
        if survival is None
        else SurvivalBenchmark(files, survival, **given)
    )
    raise typer.Exit(run(kind, agent or [], game or [], effort, seed, jobs, cluster, as_json))
