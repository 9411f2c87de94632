"""`blockenv export-web`."""

from pathlib import Path
from typing import Annotated

import typer

from blockenv.cli.play import Agents, Games, chosen_site
from blockenv.validation import printable


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Made if missing. An earlier export is replaced.")
    ],
    game: Games = None,
    agent: Agents = None,
) -> None:
    """Write the browser game as a static site.

    It works from any sub-path of any host, and offline after one visit.

    Example: blockenv export-web site --agent runs/mine/agent.safetensors
    """
    from blockenv.web import export_site

    files = chosen_site(game, agent)
    export_site(files, folder)
    size = sum(map(len, files.values())) / 1000
    typer.echo(printable(f"Wrote {len(files)} files ({size:.0f} KB) to {folder}"))
