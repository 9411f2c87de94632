"""`blockenv benchmark` and `blockenv compare`."""

import contextlib
import functools
import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from blockenv.agents.registry import NAMES
from blockenv.agents.transfer import checkpoint_for
from blockenv.cli.drawing import print_sections
from blockenv.cli.messages import compile_notice, prints_to_stderr, tell
from blockenv.cli.options import AGENT_NAMES, AsJson, Details, Effort, Reports, Seed
from blockenv.evaluation import AgentError, Result, Survival, measure_survival, reports, tables
from blockenv.evaluation.benchmark import MAX_MOVES, PAR_BOARDS, Tally, choose_boards, play_boards
from blockenv.evaluation.player import Player, split_label
from blockenv.evaluation.results import by_game
from blockenv.parallel import check_jobs, connect, core_count
from blockenv.progress import StopRequest, progress_bar
from blockenv.rules import PRESETS, Rules, load_rules
from blockenv.validation import printable

DEFAULT_GAMES = ("fit", "puzzle")
DEFAULT_AGENTS = ("hint", "points", "ppo", "classic")
DEFAULT_PLAYERS = ("casual:3", "casual:6", "casual:9")
"""A beginner, a practised player and an expert, who also play when a rules file is among several games."""
_AGENT_HELP = (
    f"Repeat it for more: {AGENT_NAMES}. LABEL=AGENT names a row, and agents with one label are pooled as "
    f"seeds of one method. Default: {', '.join(DEFAULT_AGENTS)}; when a rules file is among several games, "
    f"also {', '.join(DEFAULT_PLAYERS)}."
)

Progress = Callable[[float, str, Callable[[], Any]], None]
"""Takes the share of the work done, a note on it, and a function that returns the result so far."""


def benchmark(
    game: Annotated[
        list[str] | None,
        Option(
            metavar="GAME",
            help="A preset or a rules file; repeat it. Default: an agent's own, else fit and puzzle.",
        ),
    ] = None,
    agent: Annotated[
        list[str] | None,
        Option(metavar="AGENT", help=_AGENT_HELP),
    ] = None,
    boards: Annotated[
        str | None, Option(metavar="BOARDS", help="Such as 7, 3,8,20-30 or validation:500. Default: 1-200.")
    ] = None,
    max_moves: Annotated[
        int | None, Option(min=1, metavar="N", help="Stop a game after so many moves. Default: 1000.")
    ] = None,
    min_par: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="Exit with status 1 if a named agent, or else the hint, reaches par on fewer.",
        ),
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
    par_flags = {"--boards": boards, "--max-moves": max_moves, "--min-par": min_par}
    survival_flags = {"--first-board": first_board, "--deaths": deaths, "--minutes": minutes}
    for flag, value in (survival_flags if survival is None else par_flags).items():
        if value is not None:
            raise ValueError(
                f"{flag} {'does not go with --survival' if survival else 'needs --survival MOVES'}"
            )
    if cluster is not None and jobs is not None:
        raise ValueError("--jobs does not go with --cluster, whose workers decide how many cores are used")
    check_jobs(jobs)
    if survival is None:
        files = reports.ReportFiles(out or [], reports.SUFFIXES, reports.save_report)
        numbers = choose_boards(PAR_BOARDS if boards is None else boards)
        measure: Callable[..., Any] = functools.partial(_play_boards, numbers, max_moves or MAX_MOVES)
    else:
        files = reports.ReportFiles(out or [], [".json"], reports.save_survival)
        start: dict[str, Any] = {} if first_board is None else {"first_board": first_board}
        measure = functools.partial(_count_survival, survival, deaths=deaths, minutes=minutes, **start)

    with prints_to_stderr(), compile_notice():
        players = _load_players(agent or [], game or [], effort, seed)
        _check_players(players, needs_par=min_par is not None)
        with (
            contextlib.nullcontext() if cluster is None else connect(cluster) as executor,
            StopRequest(interrupt=True) as request,
        ):
            results, stop = _measure_each(players, functools.partial(measure, executor=executor), jobs, files)
    with StopRequest():  # A first Ctrl-C now would only lose the results.
        problems = files.save(results, finished=stop is None)
    for path in files.partial_files:
        tell(f"The earlier report is left as it was; this unfinished one is in {path}.")
    if survival is None:
        _print_results(results, as_json, details, verdicts=False)
    elif as_json:
        print(reports.survival_json(results), end="")
    else:
        print_sections(map(tables.survival_section, by_game(results)))

    if isinstance(stop, AgentError):
        problems.insert(0, f"{stop}\nWhatever was finished before that is kept.")
    if problems:
        raise ValueError("\n".join(problems))
    if stop:
        tell("Interrupted. Whatever was finished is kept.")
        raise typer.Exit(128 + (request.signal or signal.SIGINT))
    if min_par:
        _require_par([result for result in results if agent or result.agent == "hint"], min_par)


def compare(
    paths: Annotated[
        list[str],
        Argument(metavar="REPORT...", help="JSON or HTML from `benchmark --out`: FILE or LABEL=FILE."),
    ],
    details: Details = False,
    as_json: AsJson = False,
    out: Reports = None,
) -> None:
    """Say whether agents in saved reports really differ.

    The first agent of each game is paired with every other, board by board. Agents with one label are
    pooled as seeds of one method. Reports with different rules, pars, boards or caps are refused.

    Example: blockenv compare new.json old.json --out both.html
    """
    files = reports.ReportFiles(out or [], reports.SUFFIXES, reports.save_report)
    results = reports.read_comparable(paths)
    failures = files.save(results, finished=True)
    _print_results(results, as_json, details, verdicts=True)
    if failures:
        raise ValueError("\n".join(failures))


def _load_players(names: Sequence[str], games: Sequence[str], effort: str, seed: int) -> list[Player]:
    """Return a player for each game and agent, all loaded, so that a mistake shows before any game is played.

    With no games named, those that the agents carry are played, or else the default ones.
    """
    named, folder = list(dict.fromkeys(map(split_label, names))), Path.cwd()
    tuning = len(games) > 1 and not set(games) <= set(PRESETS)
    defaults = (*DEFAULT_AGENTS, *DEFAULT_PLAYERS) if tuning else DEFAULT_AGENTS

    def load(label: str | None, name: str, rules: Rules | None = None) -> Player:
        # An agent that was loaded earlier may have changed the folder, from which names are looked up.
        with contextlib.nullcontext() if Path.cwd() == folder else contextlib.chdir(folder):
            return Player(name, rules, effort=effort, seed=seed, label=label)

    def task(rules: Rules) -> object:
        return rules, rules.par  # Rules that play alike are equal, but another par makes another benchmark.

    own = {} if games else {(label, name): load(label, name) for label, name in named if name not in NAMES}
    chosen = [load_rules(game) for game in games] or [each.rules for each in own.values() if each.rules]
    distinct: dict[object, Rules] = {}
    for rules in chosen or map(load_rules, DEFAULT_GAMES):
        if (earlier := distinct.setdefault(task(rules), rules)).name != rules.name:
            tell(f"{rules.name} has the same rules and par as {earlier.name}, so it is not played again.")
    players = []
    for rules in distinct.values():
        usual = ((None, name) for name in defaults if name != "points" or checkpoint_for(rules).points)
        for agent in named or usual:
            if agent not in own:
                players.append(load(*agent, rules))
            elif task(own[agent].rules or rules) == task(rules):
                players.append(own[agent].with_rules(rules))
    return players


def _check_players(players: Sequence[Player], needs_par: bool) -> None:
    """Say which games have only another game's networks, and refuse a game with no par if one is needed."""
    checkpoints = (each.agent.checkpoint for each in players if each.builtin)
    borrowed = {each.rules.name: each.borrowed_from for each in checkpoints if each and each.borrowed_from}
    for game, source in borrowed.items():
        tell(f"No agent is trained for {game}, so it borrows the {source} networks. See `blockenv train`.")
    for rules in map(Player.require_rules, players):
        if needs_par and rules.par is None:
            raise ValueError(f"--min-par needs a par, and {rules.name} has none; see `blockenv rules`")


def _measure_each(
    players: Sequence[Player], measure: Callable[..., Any], jobs: int | None, files: reports.ReportFiles
) -> tuple[list[Any], BaseException | None]:
    """Return each player's result, saving as it goes, and any exception that stopped the run early."""
    results: list[Any] = []

    def progress(share: float, note: str, result_so_far: Callable[[], Any]) -> None:
        update(share, note)
        if files.due:
            files.autosave([*results, result_so_far()])

    try:
        for player in players:
            if results:
                files.autosave(results)
            # A user's agent may crash its process, so unless --jobs 1 asks for it, that is never this one.
            workers = jobs or (None if player.builtin else max(core_count(), 2))
            with progress_bar(
                printable(f"{player.label or player.name} on {player.require_rules().name}")
            ) as update:
                results.append(measure(player, progress, jobs=workers))
    except (AgentError, KeyboardInterrupt) as stop:
        unfinished = getattr(stop, "result", None)
        return [*results, unfinished] if unfinished and not unfinished.is_empty else results, stop
    return results, None


def _play_boards(
    numbers: Sequence[int], max_moves: int, player: Player, progress: Progress, **options: Any
) -> Result:
    def report(tally: Tally) -> None:
        done, so_far = len(tally.games), functools.partial(tally.result, player, max_moves, complete=False)
        progress(done / len(numbers), f"game {done:,} of {len(numbers):,}", so_far)

    return play_boards(player, numbers, max_moves, progress=report, **options)


def _count_survival(moves: int, player: Player, progress: Progress, **options: Any) -> Survival:
    def report(count: Survival) -> None:
        progress(count.moves / moves, f"moves: {count.moves:,}, deaths: {count.deaths:,}", lambda: count)

    return measure_survival(player, moves=moves, progress=report, **options)


def _print_results(results: Sequence[Result], as_json: bool, details: bool, verdicts: bool) -> None:
    if as_json:
        print(reports.report_json(results), end="")
    else:
        print_sections(tables.terminal_sections(results, details=details, verdicts=verdicts))


def _require_par(results: Sequence[Result], min_par: int) -> None:
    """Exit with status 1 if any result reached par on too few boards."""
    short = [result for result in results if (result.reached_par or 0) < min_par]
    for result in short:
        boards = f"{result.reached_par:,} boards of {result.game}"
        tell(f"{result.name} reached par {result.par:,} on {boards}, short of {min_par:,}")
    if short:
        raise typer.Exit(1)
