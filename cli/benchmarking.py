"""The two kinds of `blockenv benchmark`: each one's progress bar, output and exit status."""

import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from blockenv.cli.tables import print_sections
from blockenv.cli.waiting import compile_notice, progress_bar, sigterm_as_ctrl_c
from blockenv.evaluation import AgentError, Result, Survival, evaluate, measure_survival, report, tables
from blockenv.evaluation.boards import PAR_BOARDS, choose_boards
from blockenv.evaluation.cluster import connect
from blockenv.evaluation.lineup import check_gate, line_up, measure_each, short_of_par
from blockenv.evaluation.player import Player
from blockenv.evaluation.playing import MAX_MOVES
from blockenv.evaluation.result import printable
from blockenv.files import write_atomically


class ParBenchmark:
    """One game on each board."""

    suffixes: Sequence[str] = report.SUFFIXES

    def __init__(
        self, boards: str | range = PAR_BOARDS, max_moves: int = MAX_MOVES, min_par: int | None = None
    ) -> None:
        self.boards, self.max_moves, self.min_par = choose_boards(boards), max_moves, min_par

    def measure(self, player: Player, title: str, **how: Any) -> Result:
        """One agent's games."""
        with progress_bar(title, len(self.boards)) as update:
            return evaluate(
                player,
                boards=self.boards,
                max_moves=self.max_moves,
                progress=lambda done: update(done, f"{done:,} games"),
                **how,
            )

    @staticmethod
    def show(results: Sequence[Result], as_json: bool, files: Sequence[Path]) -> None:
        """Print the results and save them."""
        if as_json:
            print(report.report_json([result for result in results if result.games]), end="")
        else:
            print_sections(map(tables.benchmark_section, tables.by_game(results)))
        for path in files if tables.by_game(results) else ():
            report.write_report(results, path)


class SurvivalBenchmark:
    """Long games on validation boards."""

    suffixes: Sequence[str] = (".json",)
    min_par = None

    def __init__(self, moves: int, **limits: Any) -> None:
        self.moves, self.limits = moves, limits

    def measure(self, player: Player, title: str, **how: Any) -> Survival:
        """One agent's count."""
        with progress_bar(title, self.moves) as update:
            return measure_survival(
                player,
                moves=self.moves,
                progress=lambda count: update(count.moves, f"{count.moves:,} moves, {count.deaths:,} deaths"),
                **self.limits,
                **how,
            )

    @staticmethod
    def show(counts: Sequence[Survival], as_json: bool, files: Sequence[Path]) -> None:
        """Print the counts and save them."""
        if as_json:
            print(report.survival_json(counts), end="")
        else:
            print_sections(map(tables.survival_section, tables.by_game(counts)))
        for path in files if tables.by_game(counts) else ():
            write_atomically(path, report.survival_json(counts))


def run(
    kind: ParBenchmark | SurvivalBenchmark,
    agents: Sequence[str],
    games: Sequence[str],
    effort: str,
    seed: int,
    jobs: int | None,
    cluster: str | None,
    as_json: bool,
    files: Sequence[Path],
) -> int:
    """Measure every agent, show whatever was finished, and give the exit status."""
    for path in files:
        report.check_destination(path, kind.suffixes)
    results: list[Any]
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))  # An agent's prints are not results.
        players = line_up(agents, games, effort, seed)
        if kind.min_par is not None:
            check_gate(players)
        executor = None if cluster is None else stack.enter_context(connect(cluster))
        stack.enter_context(compile_notice())
        signals = stack.enter_context(sigterm_as_ctrl_c())
        results, stop = measure_each(
            players,
            lambda player: kind.measure(player, _title(player), jobs=jobs, executor=executor, seed=seed),
        )
    kind.show(results, as_json, files)
    if isinstance(stop, AgentError):
        raise ValueError(f"{stop}\nWhatever was finished before that is kept.")
    if stop:
        print("Interrupted. Whatever was finished is kept.", file=sys.stderr)
        return 128 + signals[-1]
    shortfalls = short_of_par(results, kind.min_par, agents) if kind.min_par else []
    sys.stderr.writelines(f"{shortfall}\n" for shortfall in shortfalls)
    return 1 if shortfalls else 0


def _title(player: Player) -> str:
    return printable(f"{player.name} on {player.rules and player.rules.name}")
