"""`blockenv rules`"""

from typing import Annotated

import typer

from blockenv.formats.rules_text import describe, list_games, preset_toml
from blockenv.rules import load_rules


def command(
    game: Annotated[str | None, typer.Argument(help="A preset's name, or a rules file to check.")] = None,
    measure: Annotated[
        bool, typer.Option("--measure-par", help="Play classic on boards 1-200 and print the par line.")
    ] = False,
    toml: Annotated[bool, typer.Option("--toml", help="Print a preset's file, to copy and edit.")] = False,
) -> None:
    """List the games, or check one and draw its bag.

    \b
    Example: blockenv rules blast --toml > mine.toml
             blockenv rules mine.toml --measure-par
    """
    if measure and (toml or game is None):
        raise ValueError("--measure-par needs a game and no --toml, as in: blockenv rules fit --measure-par")
    if toml:
        print(preset_toml(game), end="")
    elif game is None:
        print(list_games())
    else:
        rules = load_rules(game)
        print(describe(rules), flush=True)
        if measure:
            from blockenv.cli.messages import compile_notice
            from blockenv.evaluation.par import measure_par

            with compile_notice():
                print(f"\n{measure_par(rules)}")
