"""Model selection: playing validation boards to decide which weights a run hands back."""

import math
import statistics
from concurrent.futures import Executor
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.hint_agent import HintAgent
from blockenv.agents.policy import PolicyAgent
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.search.planner import as_records
from blockenv.agents.search.value import GOALS
from blockenv.agents.transfer import checkpoint_for, with_goals
from blockenv.evaluation import evaluate
from blockenv.game import Game
from blockenv.progress import StopRequest, progress_bar
from blockenv.training.settings import TrainingSettings

FIRST_CHECK_BOARD = 4_000_000_000
"""The first of the validation boards that only a run's checks play."""

_GAMES_IN_A_TASK, _GAMES_IN_A_BATCH = 5, 25
_LONGEST_GAME = 5000
_SAMPLED_TRAYS = 4
_LEAST_DEATH_RATE = 1e-7
_CLEARLY_BEHIND, _TIED = 3, 1  # In standard errors.
_GAME = np.dtype([("score", np.float64), ("moves", np.float64), ("expected_deaths", np.float64)])
_TITLES = {
    "trained": "this run's networks",
    "start": "the start's networks",
    "untrained": "the untrained hint",
    "shipped": "the shipped hint",
}


def check_policy(checkpoint: Checkpoint, games: int) -> dict[str, float]:
    """Return how `ppo` plays with these weights. If it never dies, all its moves count as one life."""
    boards = range(FIRST_CHECK_BOARD, FIRST_CHECK_BOARD + games)
    result = evaluate(PolicyAgent(checkpoint), checkpoint.rules, boards, jobs=1)
    return {
        "moves_per_death": result.moves / max(result.deaths, 1),
        "median_score": statistics.median(result.scores),
    }


def with_policy_of(source: Checkpoint, checkpoint: Checkpoint) -> Checkpoint:
    """Return `checkpoint` with the actor and the critic of `source`."""
    return replace(checkpoint, actor=source.actor, critic=source.critic)


def with_proven_goals(checkpoint: Checkpoint, start: Checkpoint) -> Checkpoint:
    """Return what a run from `start` offers until its final comparison.

    That is the policy of `checkpoint`. Each goal has the start's networks if those were trained for these
    rules, and otherwise the hint that the rules already had.
    """
    own = {goal: each for goal, each in start.goals.items() if not each.borrowed_from}
    return with_goals(checkpoint, checkpoint_for(start.rules).goals | own)


def choose_goals(
    trained: Checkpoint,
    start: Checkpoint | None,
    settings: TrainingSettings,
    executor: Executor,
    stop: StopRequest,
) -> tuple[Checkpoint, dict[str, Any]] | None:
    """Compare a run's hints with its start's and with those that the rules already had.

    A run with a start keeps the best for each goal. A run from nothing keeps its own.

    Returns:
        The checkpoint to hand back, and for each goal the figures and the name of what was kept.
        None if `stop` was requested first.
    """
    result, report = trained, {}
    for goal in GOALS if start else dict.fromkeys(["safe", *trained.goals]):
        candidates = _candidates(result, start, goal, settings)
        figures = _race(candidates, goal, settings, executor, stop)
        if stop.signal:
            return None
        kept = next(name for name in candidates if not (start and _is_behind(name, figures, _TIED)))
        result = candidates[kept]
        shown = {name: _rounded(goal, each.mean) for name, each in figures.items()}
        life = "moves_per_death" if trained.rules.refill == "tray" else "moves_per_stuck_piece"
        report[goal] = {"kept": kept, life if goal == "safe" else "mean_score": shown}
    return result, report


def describe_comparison(report: dict[str, Any]) -> str:
    """Return a line for each goal of a report from `choose_goals`."""
    lines = []
    for goal, found in report.items():
        measure = next(key for key in found if key != "kept")
        figures = ", ".join(
            f"{_TITLES[name]} {'too many to measure' if figure is None else f'{figure:,}'}"
            for name, figure in found[measure].items()
        )
        about = f" Estimated {measure.replace('_', ' ')}: {figures}." if figures else ""
        lines.append(f"{goal}: kept {_TITLES[found['kept']]}.{about}")
    if any(found["kept"] != "trained" for found in report.values()):
        lines.append("The weights that the run ended with are in latest.safetensors.")
    return "\n".join(lines)


def _candidates(
    trained: Checkpoint, start: Checkpoint | None, goal: str, settings: TrainingSettings
) -> dict[str, Checkpoint]:
    """Return `trained` with each distinct source of networks for a goal. An earlier one wins a tie."""
    usual = checkpoint_for(trained.rules)
    sources = {"trained": trained, "start": start, "shipped" if trained.rules.preset else "untrained": usual}
    found = {
        name: with_goals(trained, {**trained.goals, goal: source.goals.get(goal)})
        for name, source in sources.items()
        if source and (goal == "safe" or goal in source.goals)
    }
    if "start" in found and found["start"].digest == found.get("trained", found["start"]).digest:
        found.pop("trained", None)
    if "start" in found and "shipped" in found and found["start"].digest == found["shipped"].digest:
        del found["shipped"]
    if goal == "safe" and "untrained" in found and not usual.goals[goal].move_ordering:
        # With no move-ordering network the actor picks the whole beam, so a weak one would spoil the hint.
        lives = {
            each: check_policy(each, settings.check_games)["moves_per_death"] for each in (trained, usual)
        }
        found["untrained"] = with_policy_of(max(lives, key=lives.__getitem__), found["untrained"])
    return found


class _Performance(NamedTuple):
    """How well a hint played, where higher is better: its mean score, or minus its deaths per move."""

    mean: float
    variance: float


def _race(
    candidates: dict[str, Checkpoint],
    goal: str,
    settings: TrainingSettings,
    executor: Executor,
    stop: StopRequest,
) -> dict[str, _Performance]:
    """Play the candidates on the same boards, and drop each as soon as it is clearly behind another."""
    # The search for points is several times wider, and scores vary less than deaths do.
    count = max(settings.check_games // (1 if goal == "safe" else 4), 2)
    boards = range(FIRST_CHECK_BOARD, FIRST_CHECK_BOARD + count)
    moves = min(settings.search.game_moves, _LONGEST_GAME)
    agents = {name: HintAgent(each, goal=goal) for name, each in candidates.items()}
    games, figures = {name: np.zeros(0, _GAME) for name in agents}, dict[str, _Performance]()
    with progress_bar(f"comparing hints for {goal}") as show:
        for number, batch in enumerate(batches := _split(boards, _GAMES_IN_A_BATCH)):
            running = [name for name in agents if not _is_behind(name, figures, _CLEARLY_BEHIND)]
            if len(running) < 2:
                break
            tasks = list(product(running, _split(batch, _GAMES_IN_A_TASK)))
            played = executor.map(_play, [(agents[name], some, moves) for name, some in tasks])
            for (name, _), more in zip(tasks, played, strict=True):
                if stop.signal:
                    return {}
                games[name] = np.concatenate([games[name], more])
            figures = {name: _performance(goal, each) for name, each in games.items()}
            show((number + 1) / len(batches), f"{batch.stop - boards.start} games each")
    return figures


def _split(boards: range, size: int) -> list[range]:
    return [boards[first : first + size] for first in range(0, len(boards), size)]


def _play(task: tuple[HintAgent, range, int]) -> NDArray[np.void]:
    """Follow a hint on some boards, for about so many moves each, and return a `_GAME` record for each.

    A good hint seldom dies, so its deaths are estimated by summing each tray's chance of being lost. With a
    refill they are rarer still, and it counts the times that the pieces in view cannot all be placed.
    """
    agent, boards, moves = task
    games, rng = [Game(agent.rules, number) for number in boards], np.random.default_rng(boards.start)
    deaths = np.zeros(len(games))
    while going := [index for index, game in enumerate(games) if game.moves < moves and not game.over]:
        survivors = []
        for index, advice in zip(going, agent.advise_all([games[i].position for i in going]), strict=True):
            assert advice
            for move in advice.plan if agent.rules.refill == "tray" else [advice.move]:
                games[index].play(move)
            if agent.rules.refill == "move":
                deaths[index] += not advice.whole or games[index].over
            elif advice.whole:
                survivors.append(index)
        if agent.goal == "safe" and survivors:
            left = as_records([games[index].position for index in survivors])[0]["board"]
            deaths[survivors] += loss_chances(agent.rules, left, rng, _SAMPLED_TRAYS).dealt
    return np.array([(game.score, game.moves, lost) for game, lost in zip(games, deaths, strict=True)], _GAME)


def _performance(goal: str, games: NDArray[np.void]) -> _Performance:
    if goal == "points":
        return _Performance(games["score"].mean(), games["score"].var(ddof=1) / len(games))
    moves = max(games["moves"].sum(), 1)
    rate = games["expected_deaths"].sum() / moves
    residuals = games["expected_deaths"] - rate * games["moves"]  # The delta method for a ratio.
    return _Performance(-rate, residuals.var(ddof=1) * len(games) / moves**2)


def _is_behind(name: str, figures: dict[str, _Performance], errors: float) -> bool:
    """Return whether another candidate leads this one by more than so many standard errors."""
    return any(
        other.mean - figures[name].mean > errors * math.sqrt(other.variance + figures[name].variance)
        for other in figures.values()
    )


def _rounded(goal: str, mean: float) -> int | None:
    """Return a score or the moves per death, to three digits; None if the games met hardly any danger."""
    if goal == "safe" and mean > -_LEAST_DEATH_RATE:
        return None
    return int(float(f"{mean if goal == 'points' else -1 / mean:.3g}"))
