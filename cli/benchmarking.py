"""The two kinds of `blockenv benchmark`: each one's progress bar, output and exit status."""

import contextlib
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from blockenv.cli.printing import print_sections
from blockenv.cli.waiting import compile_notice
from blockenv.evaluation import AgentError, Result, Survival, evaluate, measure_survival
from blockenv.evaluation.boards import PAR_BOARDS, choose_boards
from blockenv.evaluation.cluster import connect
from blockenv.evaluation.entrant import Entrant
from blockenv.evaluation.lineup import check_gate, line_up, measure_each, short_of_par
from blockenv.evaluation.playing import MAX_MOVES
from blockenv.evaluation.progress import progress_bar
from blockenv.evaluation.reports import tables, writing
from blockenv.evaluation.result import printable
from blockenv.evaluation.signals import StopRequest
from blockenv.formats.files import write_atomically

_SECONDS_BETWEEN_SAVES = 30


class ParBenchmark:
    """One game on each board."""

    def __init__(
        self,
        files: Sequence[Path],
        boards: str | range = PAR_BOARDS,
        max_moves: int = MAX_MOVES,
        min_par: int | None = None,
    ) -> None:
        for path in files:
            writing.check_destination(path, writing.SUFFIXES)
        self.files, self.boards = files, choose_boards(boards)
        self.max_moves, self.min_par = max_moves, min_par

    def measure(self, entrant: Entrant, title: str, **how: Any) -> Result:
        """One agent's games."""
        with progress_bar(title) as update:
            return evaluate(
                entrant,
                boards=self.boards,
                max_moves=self.max_moves,
                progress=lambda done: update(
                    done / len(self.boards), f"game {done:,} of {len(self.boards):,}"
                ),
                **how,
            )

    def show(self, results: Sequence[Result], as_json: bool) -> None:
        """Print the results and save them. If one fails, the other is still done."""
        results = [result for result in results if result.games]
        try:
            if as_json:
                print(writing.report_json(results), end="")
            else:
                print_sections(map(tables.benchmark_section, tables.by_game(results)))
        finally:
            for path in self.files if results else ():
                writing.write_report(results, path)


class SurvivalBenchmark:
    """Long games on validation boards. The files are saved as it goes, in case the process is killed."""

    min_par = None

    def __init__(self, files: Sequence[Path], moves: int, **limits: Any) -> None:
        for path in files:
            writing.check_destination(path, [".json"])
        self.files, self.moves, self.limits = files, moves, limits
        self._finished: list[Survival] = []
        self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def measure(self, entrant: Entrant, title: str, **how: Any) -> Survival:
        """One agent's count."""
        with progress_bar(title) as update:

            def progress(count: Survival) -> None:
                update(count.moves / self.moves, f"moves: {count.moves:,}, deaths: {count.deaths:,}")
                if time.monotonic() >= self._next_save:
                    self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES
                    with contextlib.suppress(OSError):  # The last save reports a failure that lasts.
                        self._save([*self._finished, count])

            count = measure_survival(entrant, moves=self.moves, progress=progress, **self.limits, **how)
        self._finished.append(count)
        return count

    def show(self, counts: Sequence[Survival], as_json: bool) -> None:
        """Print the counts and save them. If one fails, the other is still done."""
        try:
            if as_json:
                print(writing.survival_json(counts), end="")
            else:
                print_sections(map(tables.survival_section, tables.by_game(counts)))
        finally:
            self._save(counts)

    def _save(self, counts: Sequence[Survival]) -> None:
        for path in self.files if tables.by_game(counts) else ():
            write_atomically(path, writing.survival_json(counts))


def run(
    kind: ParBenchmark | SurvivalBenchmark,
    agents: Sequence[str],
    games: Sequence[str],
    effort: str,
    seed: int,
    jobs: int | None,
    cluster: str | None,
    as_json: bool,
) -> int:
    """Measure every agent, show whatever was finished, and give the exit status."""
    results: list[Any]
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))  # An agent's prints are not results.
        stack.enter_context(compile_notice())
        entrants = line_up(agents, games, effort, seed)
        for rules in (each.rules for each in entrants if not agents and each.rules and not each.rules.preset):
            print(
                f"No agent ships for {rules.name}; `blockenv train` makes one for --agent.", file=sys.stderr
            )
        if kind.min_par is not None:
            check_gate(entrants)
        executor = None if cluster is None else stack.enter_context(connect(cluster))
        request = stack.enter_context(StopRequest(interrupt=True))
        results, stop = measure_each(
            entrants,
            lambda entrant: kind.measure(entrant, _title(entrant), jobs=jobs, executor=executor, seed=seed),
        )
    kind.show(results, as_json)
    if isinstance(stop, AgentError):
        raise ValueError(f"{stop}\nWhatever was finished before that is kept.")
    if stop:
        print("Interrupted. Whatever was finished is kept.", file=sys.stderr)
        return 128 + (request.signal or signal.SIGINT)
    shortfalls = short_of_par(results, kind.min_par, agents) if kind.min_par else []
    sys.stderr.writelines(f"{shortfall}\n" for shortfall in shortfalls)
    return 1 if shortfalls else 0


def _title(entrant: Entrant) -> str:
    return printable(f"{entrant.name} on {entrant.rules and entrant.rules.name}")
