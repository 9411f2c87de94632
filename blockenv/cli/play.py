"""`blockenv play`."""

import contextlib
import json
import threading
import webbrowser
from typing import Annotated

import typer

Games = Annotated[
    list[str] | None,
    typer.Option(metavar="GAME", help="A preset or a rules file; repeat for more. Default: fit and puzzle."),
]
Agents = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="A checkpoint for the hint button. It brings its own game."),
]


def chosen_site(games: list[str] | None, agents: list[str] | None) -> dict[str, bytes]:
    """The site's files, with a note on standard error for each game whose hint is untrained."""
    from blockenv.cli.messages import compile_notice, untrained_notice
    from blockenv.web.site import CATALOG, build_site

    with compile_notice():
        files, notice = build_site(games or (), agents or ()), untrained_notice()
    for game in json.loads(files[CATALOG])["games"]:
        notice(game["rules"]["name"], game["borrowed_from"])
    return files


def command(
    game: Games = None,
    agent: Agents = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="0 takes any free port. Default: the first free one from 8642."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Play in the browser, with the agent behind the hint button.

    Serves the game on this machine alone, until Ctrl-C.

    Example: blockenv play --game boxes
    """
    from blockenv.web import SiteServer

    with (
        SiteServer(chosen_site(game, agent), port) as server,
        contextlib.suppress(KeyboardInterrupt),
    ):
        typer.echo(server.url)
        typer.echo("Serving the game. Press Ctrl-C to stop.", err=True)
        if not no_browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
