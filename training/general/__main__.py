"""Train the general networks: python -m blockenv.training.general FILE

It is the search stage for the goal `safe`, with many games that take turns to teach one set of networks.
"""

import copy
import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import torch
import typer

from blockenv.agents.carrying import carried_over
from blockenv.agents.checkpoint import GENERAL, Checkpoint, shipped_checkpoint
from blockenv.agents.search.planner import SearchNetworks
from blockenv.evaluation.progress import progress_bar
from blockenv.training.general.games import made_up_games
from blockenv.training.runs.provenance import versions
from blockenv.training.runs.search_settings import SearchSettings
from blockenv.training.search.goal import GoalTrainer
from blockenv.training.search.model import GoalModel

_SETTINGS = SearchSettings(boards=128, memory=32_768, batch_size=256, learning_rate=0.001, following=0.03)
_SHAPES = 2  # The networks see so many of a bag's largest shapes one by one.


def train_general(games: int, rounds: int, seed: int) -> Checkpoint:
    """The networks as a checkpoint for the first game, with `fit`'s actor."""
    torch.set_num_threads(1)
    rng, lender = np.random.default_rng(seed), replace(shipped_checkpoint("fit"), search=None, points=None)
    starts = [carried_over(lender, rules) for rules in itertools.islice(made_up_games(rng), games)]
    with ThreadPoolExecutor(1) as thread, progress_bar("general", lasting=True) as show:
        trainers = [GoalTrainer(start, "safe", _SETTINGS, seed, "cpu", thread, _SHAPES) for start in starts]
        model = _first_model(starts[0], trainers, seed)
        steady = copy.deepcopy(model).requires_grad_(False)
        for trainer in trainers:
            trainer.learner.share(model, steady, games)
        for done in range(rounds):
            lives = [trainer.step(done / rounds, rng)["estimated_moves_per_death"] for trainer in trainers]
            show((done + 1) / rounds, f"about {geometric_mean(lives):,.0f} moves per death")
    goals = [trainer.networks() for trainer in trainers]
    wide, wider = np.median([each.alarms for each in goals], axis=0).tolist()
    search = SearchNetworks(goals[0].sieve, goals[0].risk, (wide, wider), goals[0].scout)
    settings = {"games": games, "rounds": rounds, "seed": seed, "search": asdict(_SETTINGS)}
    training = {"settings": settings, "versions": versions()}
    return replace(starts[0], search=search, training=training, borrowed_from=GENERAL)


def _first_model(first: Checkpoint, trainers: list[GoalTrainer], seed: int) -> GoalModel:
    """Networks that rank every game's opening boards as the actor does."""
    samples = {
        name: np.concatenate([each.samples[name] for each in trainers]) for name in trainers[0].samples
    }
    torch.manual_seed(seed)
    model = GoalModel(first.rules, None, _SETTINGS, _SHAPES, samples)
    model.imitate(samples, np.concatenate([each.ratings - each.ratings.mean() for each in trainers]))
    return model


def main(file: Path, games: int = 36, rounds: int = 120, seed: int = 0) -> None:
    """Train the general networks, and write their checkpoint to FILE."""
    train_general(games, rounds, seed).save(file)


if __name__ == "__main__":
    typer.run(main)
