"""The `blockenv` command: its subcommands, and how their errors reach the user."""

import io
import os
import sys
from collections.abc import Callable, Sequence

import typer

from blockenv import __version__
from blockenv.cli import benchmark, games, hint, replay, train
from blockenv.cli.messages import tell

COMMANDS: dict[str, Callable[..., None]] = {
    "benchmark": benchmark.benchmark,
    "compare": benchmark.compare,
    "hint": hint.hint,
    "watch": replay.watch,
    "replay": replay.replay,
    "review": hint.review,
    "rules": games.rules,
    "train": train.command,
    "play": games.play,
    "export-web": games.export_web,
    "export-c": games.export_c,
}
BAD_INPUT = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status. Bad input gets a short message and no traceback."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal or pipe can encode "×".
    try:
        status = _application()(arguments or ["--help"], prog_name="blockenv", standalone_mode=False)
        _flush_output()
        return status or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # The reader has left, as `head` does.
        return 1
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "blockenv")
        message = f"{error.format_message()}\nSee `{path} --help`."
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except ValueError as error:
        message = str(error)
    except MemoryError:
        message = "memory ran out; try a smaller input, or fewer --jobs"
    tell(f"error: {message}")
    return BAD_INPUT


def _flush_output() -> None:
    """Raise now for a closed pipe or a full disk. At exit, Python would only report an ignored exception."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _application() -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    application.callback()(_options)
    for name, command in COMMANDS.items():
        application.command(name)(command)
    return application


def _print_version(asked: bool) -> None:
    if asked:
        print(f"blockenv {__version__}")
        raise typer.Exit


def _options(
    version: bool = typer.Option(False, "--version", help="Print the version.", callback=_print_version),
) -> None:
    """Block puzzles: train an agent, judge it against par, and ask it for hints.

    Example: blockenv benchmark --game fit --boards 1-20
    """
