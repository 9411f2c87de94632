"""`blockenv train`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option


def command(
    game: Annotated[str | None, Option(help="A game's name or a rules file.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder for the run.")] = None,
    resume: Annotated[Path | None, Option(metavar="DIR", help="Go on with the run in this folder.")] = None,
    start: Annotated[
        str | None,
        Option(
            "--from",
            metavar="FILE",
            help="Fine-tune this checkpoint, or a shipped one: a preset's, or general.",
        ),
    ] = None,
    steps: Annotated[
        int | None, Option(help="The PPO stage's moves; 0 skips it. Default: 1,000,000.")
    ] = None,
    search_rounds: Annotated[
        int | None, Option(help="The search stage's rounds; 0 skips it. Default: 1 per 5,000 steps.")
    ] = None,
    minutes: Annotated[float | None, Option(help="A budget in time, which both stages share.")] = None,
    seed: Annotated[int | None, Option(help="Decides the first weights and the games. Default: 0.")] = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file of settings. Flags override it.")
    ] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any one setting. Repeat it for more.")
    ] = None,
    device: Annotated[str, Option(help="Where the networks learn: cpu, cuda or cuda:N.")] = "cpu",
    jobs: Annotated[
        int | None, Option(min=1, help="The search stage's threads. Default: every core.")
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler that does the search stage's playing.")
    ] = None,
) -> None:
    """Train an agent for any rules: PPO first, and then for the hint's search.

    It writes DIR/agent.safetensors, which --agent takes, and saves as it goes. Ctrl-C saves and stops.

    Example: blockenv train --game fit --out runs/fit --minutes 10
    """
    from blockenv import training
    from blockenv.cli.messages import compile_notice, tell
    from blockenv.training.settings import gather_settings
    from blockenv.validation import printable

    flags = {"steps": steps, "search_rounds": search_rounds, "minutes": minutes, "seed": seed}
    if resume is not None:
        if any(each is not None for each in (game, out, start, settings, assignments, *flags.values())):
            raise ValueError(
                "--resume keeps the run's own game and settings, and takes only --device, --jobs and "
                "--cluster; to change them, start a new run --from its agent.safetensors"
            )
        run = partial(training.resume, resume)
    elif out is not None and (game or start):
        chosen = gather_settings(settings, assignments or (), **flags)
        run = partial(training.train, game, out, chosen, start=start)
    else:
        raise ValueError("give --game GAME and --out DIR to start a run, or --resume DIR to go on with one")
    try:
        with compile_notice():
            print(printable(str(run(device=device, jobs=jobs, cluster=cluster))))
    except training.TrainingStopped as stopped:
        tell(str(stopped))
        raise typer.Exit(stopped.exit_status) from None
