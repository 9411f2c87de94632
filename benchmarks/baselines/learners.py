"""The baselines that learn, and one run of one of them."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from sb3_contrib import MaskablePPO

from blockenv import load_rules
from blockenv.evaluation import BatchPolicy, Estimate, evaluate
from blockenv.files import write_atomically
from blockenv.training import AfterstatePolicy
from examples import maskable_ppo, masked_dqn

FOLDER, SEEDS = Path("runs/baselines"), 3

Watch = Callable[[int, BatchPolicy], None]


class Point(NamedTuple):
    """A point of a learning curve. The CPU time leaves out that of the checks."""

    steps: int
    cpu_seconds: float
    mean_score: float


def _ppo(model: MaskablePPO, steps: int, watch: Watch) -> BatchPolicy:
    agent = maskable_ppo.as_agent(model)

    def on_step(*_: Any) -> bool:
        watch(model.num_timesteps, agent)
        return True

    model.learn(steps, on_step)
    return agent


def _placement_ppo(game: str, seed: int, steps: int, watch: Watch) -> BatchPolicy:
    return _ppo(maskable_ppo.new_model(game, seed), steps, watch)


def _afterstate_ppo(game: str, seed: int, steps: int, watch: Watch) -> BatchPolicy:
    return _ppo(maskable_ppo.new_model(game, seed, AfterstatePolicy, game=game), steps, watch)


def _dense_ppo(game: str, seed: int, steps: int, watch: Watch) -> BatchPolicy:
    return _ppo(maskable_ppo.new_model(game, seed, "MultiInputPolicy"), steps, watch)


def _placement_dqn(game: str, seed: int, steps: int, watch: Watch) -> BatchPolicy:
    for played, agent in masked_dqn.train(game, steps, seed):
        watch(played, agent)
    return agent


LEARNERS = {
    "placement-ppo": _placement_ppo,
    "placement-dqn": _placement_dqn,
    "dense-ppo": _dense_ppo,
    "afterstate-ppo": _afterstate_ppo,
}


class Run(NamedTuple):
    """A learning curve on validation boards, and how the last weights did on the par benchmark's."""

    curve: list[Point]
    at_par: int | None
    mean: Estimate
    moves_per_death: Estimate


class Budget(NamedTuple):
    """What each run may use, and how it is judged."""

    steps: int = 204_800
    checks: int = 4
    boards: int = 200


def kept_run(folder: Path, learner: str, game: str, seed: int, budget: Budget) -> Run:
    """Return a run's results from its file in the folder, after training it if there is no such file."""
    rules = load_rules(game)
    path = folder / f"{rules.name}-{rules.fingerprint}-{learner}-{'x'.join(map(str, budget))}-seed{seed}.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(_run(learner, game, seed, budget)))
    curve, at_par, mean, lasting = json.loads(path.read_text())
    return Run([Point(*point) for point in curve], at_par, Estimate(*mean), Estimate(*lasting))


def _run(learner: str, game: str, seed: int, budget: Budget) -> Run:
    torch.set_num_threads(1)
    curve: list[Point] = []
    began = time.process_time()

    def check(played: int, agent: BatchPolicy) -> None:
        nonlocal began
        spent = time.process_time() - began
        curve.append(Point(played, spent, evaluate(agent, game, f"validation:{budget.boards}").mean))
        began = time.process_time() - spent

    def watch(played: int, agent: BatchPolicy) -> None:
        if len(curve) + 1 < budget.checks and played >= budget.steps * (len(curve) + 1) / budget.checks:
            check(played, agent)

    agent = LEARNERS[learner](game, seed, budget.steps, watch)
    check(budget.steps, agent)
    result = evaluate(agent, game, range(1, budget.boards + 1))
    return Run(curve, result.reached_par, result.estimates["mean"], result.moves_per_death)
