"""The two kinds of `blockenv benchmark`: each one's progress bar, output and exit status."""

import contextlib
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from blockenv.cli.agent_prints import prints_to_stderr
from blockenv.cli.messages import compile_notice, tell
from blockenv.cli.printing import print_results, print_sections
from blockenv.evaluation import AgentError, Result, Survival, measure_survival, reports, tables
from blockenv.evaluation.benchmark import Tally, play_boards
from blockenv.evaluation.boards import PAR_BOARDS, choose_boards
from blockenv.evaluation.entrant import Entrant
from blockenv.evaluation.lineup import check_gate, line_up, measure_each, short_of_par, untrained_notes
from blockenv.evaluation.playing import MAX_MOVES, check_max_moves
from blockenv.evaluation.reports import ReportFiles
from blockenv.evaluation.workers import check_jobs, core_count
from blockenv.parallel import connect
from blockenv.progress import StopRequest, progress_bar
from blockenv.validation import printable


class ParBenchmark:
    """One game on each board."""

    def __init__(
        self,
        paths: Sequence[Path],
        details: bool,
        boards: str | range = PAR_BOARDS,
        max_moves: int = MAX_MOVES,
        min_par: int | None = None,
    ) -> None:
        self.files = ReportFiles(paths, reports.SUFFIXES, reports.save_report)
        self.details, self.min_par = details, min_par
        self.boards, self.max_moves = choose_boards(boards), check_max_moves(max_moves)

    def measure(self, entrant: Entrant, earlier: Sequence[Result], **how: Any) -> Result:
        """One agent's games."""
        with progress_bar(_title(entrant)) as update:

            def progress(tally: Tally) -> None:
                done, boards = len(tally.games), len(self.boards)
                update(done / boards, f"game {done:,} of {boards:,}")
                if self.files.due:
                    self.files.keep([*earlier, tally.result(entrant, self.max_moves, complete=False)])

            return play_boards(entrant, self.boards, self.max_moves, progress=progress, **how)

    def show(self, results: Sequence[Result], as_json: bool) -> None:
        """Print the results."""
        print_results(results, as_json=as_json, details=self.details)


class SurvivalBenchmark:
    """Long games on validation boards."""

    min_par = None

    def __init__(self, paths: Sequence[Path], moves: int, **limits: Any) -> None:
        self.files = ReportFiles(paths, [".json"], reports.save_survival)
        self.moves, self.limits = moves, limits

    def measure(self, entrant: Entrant, earlier: Sequence[Survival], **how: Any) -> Survival:
        """One agent's count."""
        with progress_bar(_title(entrant)) as update:

            def progress(count: Survival) -> None:
                update(count.moves / self.moves, f"moves: {count.moves:,}, deaths: {count.deaths:,}")
                if self.files.due:
                    self.files.keep([*earlier, count])

            return measure_survival(entrant, moves=self.moves, progress=progress, **self.limits, **how)

    def show(self, counts: Sequence[Survival], as_json: bool) -> None:
        """Print the counts."""
        if as_json:
            print(reports.survival_json(counts), end="")
        else:
            print_sections(map(tables.survival_section, tables.by_game(counts)), tables.ON_RANGES)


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
    """Measure every agent, save and show whatever was finished, and give the exit status."""

    def measure(entrant: Entrant, earlier: Sequence[Any]) -> Any:
        if earlier:
            kind.files.keep(earlier)
        # A user's agent may crash its process, so unless --jobs 1 asks for it, that is never this one.
        apart = None if entrant.ours else max(core_count(), 2)
        return kind.measure(entrant, earlier, jobs=jobs or apart, executor=executor, seed=seed)

    check_jobs(jobs)
    with prints_to_stderr(), compile_notice(), contextlib.ExitStack() as stack:
        entrants = line_up(agents, games, effort, seed)
        tell(*untrained_notes(entrants))
        if kind.min_par is not None:
            check_gate(entrants)
        executor = None if cluster is None else stack.enter_context(connect(cluster))
        request = stack.enter_context(StopRequest(interrupt=True))
        results, stop = measure_each(entrants, measure)
    with StopRequest():  # A first Ctrl-C now would only lose the results.
        problems = kind.files.save(results, finished=stop is None)
    for path in kind.files.set_aside:
        tell(f"The earlier report is left as it was; this unfinished one is in {path}.")
    kind.show(results, as_json)
    if isinstance(stop, AgentError):
        problems.insert(0, f"{stop}\nWhatever was finished before that is kept.")
    if problems:
        raise ValueError("\n".join(problems))
    if stop:
        tell("Interrupted. Whatever was finished is kept.")
        return 128 + (request.signal or signal.SIGINT)
    shortfalls = short_of_par(results, kind.min_par, agents) if kind.min_par else []
    tell(*shortfalls)
    return 1 if shortfalls else 0


def _title(entrant: Entrant) -> str:
    return printable(f"{entrant.name} on {entrant.rules and entrant.rules.name}")
