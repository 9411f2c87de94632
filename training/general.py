"""The general networks: one set for the goal `safe`, trained on many made-up games at once."""

import copy
import itertools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import torch
import typer

from blockenv.agents.checkpoint import GENERAL, Checkpoint, shipped_checkpoint
from blockenv.agents.search.features.geometry import canonical_shape, shapes
from blockenv.agents.search.planner import NETWORKS
from blockenv.agents.search.value import RISK, Costs
from blockenv.agents.transfer import transfer
from blockenv.evaluation import measure_survival
from blockenv.piece import LARGEST, Piece
from blockenv.progress import progress_bar
from blockenv.rules import Rules
from blockenv.training.networks import linear_layers, one_torch_thread
from blockenv.training.run import library_versions
from blockenv.training.settings import SearchSettings
from blockenv.training.value.learner import Learner, Task
from blockenv.training.value.model import Whitened, imitate_actor, new_networks
from blockenv.training.value.rollouts import Player
from blockenv.training.value.self_play import SelfPlay, Warmup, warm_up

_SIZES = range(6, 12)
_CLASSIC_LIFE = 30, 300  # In moves. Easier rules show no danger, and harder ones no skill.
_MOST_PIECES = 48
_DIRECTIONS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])


def made_up_games(rng: np.random.Generator) -> Iterator[Rules]:
    """Rules with random bags, of each board size in turn."""
    for size in itertools.cycle(_SIZES):
        yield next(
            rules for rules in (_random_rules(size, rng) for _ in itertools.count()) if _is_usable(rules)
        )


def _random_rules(size: int, rng: np.random.Generator) -> Rules:
    side, rectangle_share = min(size - 2, LARGEST), rng.uniform(0.2, 0.9)
    drawn = (
        _rectangle(side, size + 5, rng) if rng.random() < rectangle_share else _polyomino(side, rng)
        for _ in range(rng.integers(5, 17))
    )
    pictures = {canonical_shape(Piece(picture)): picture for picture in drawn}
    pieces = [
        {"picture": each, "ways": "turns", "weight": int(rng.integers(1, 5))} for each in pictures.values()
    ]
    return Rules.from_dict({"size": size, "pieces": pieces})


def _rectangle(side: int, most_cells: int, rng: np.random.Generator) -> str:
    """A bar or a rectangle."""
    width = int(rng.integers(1, side + 1))
    height = 1 if rng.random() < 0.4 else int(rng.integers(1, min(most_cells // width, side) + 1))
    return "/".join(["#" * width] * height)


def _polyomino(side: int, rng: np.random.Generator) -> str:
    """Three to six cells, each beside an earlier one."""
    cells, count = {(0, 0)}, rng.choice([3, 4, 4, 5, 5, 6])
    while len(cells) < count:
        row, col = rng.choice(sorted(cells)) + rng.choice(_DIRECTIONS)
        if np.ptp([*cells, (row, col)], axis=0).max() < side:
            cells.add((row, col))
    rows, cols = (range(min(each), max(each) + 1) for each in zip(*cells, strict=True))
    return "/".join("".join(".#"[(row, col) in cells] for col in cols) for row in rows)


def _is_usable(rules: Rules) -> bool:
    if len(rules.pieces) > _MOST_PIECES or len(shapes(rules)) < 3:
        return False
    life = measure_survival("classic", rules, 3000, jobs=1).moves_per_death.value
    return _CLASSIC_LIFE[0] <= life <= _CLASSIC_LIFE[1]


_SETTINGS = SearchSettings(boards=128, memory=16384, batch_size=128, caution=50, first_width=128)
_SHAPES = 3  # So many of a bag's largest shapes get features of their own.


def train_general(games: int, rounds: int, seed: int) -> Checkpoint:
    """Return the networks as a checkpoint for the game of median risk, with `fit`'s actor."""
    rng, lender = np.random.default_rng(seed), replace(shipped_checkpoint("fit"), search=None, points=None)
    starts = [transfer(lender, rules) for rules in itertools.islice(made_up_games(rng), games)]
    with one_torch_thread(), ThreadPoolExecutor(1) as thread, progress_bar("general", lasting=True) as show:
        players = [Player(start.rules, "safe", start.actor, None) for start in starts]
        warmups = [warm_up(player, _SETTINGS, seed, thread, _SHAPES) for player in players]
        first, tasks, biases = _first_networks(warmups, seed), [], []
        first_targets = copy.deepcopy(first)
        for warmup in warmups:
            online, target = _with_own_biases(first), _with_own_biases(first_targets)
            tasks.append(Task(warmup.player.rules, warmup.inputs, online, target, _SETTINGS, "cpu"))
            biases += _last_biases(online)
        plays = [SelfPlay(*each, _SETTINGS, thread) for each in zip(warmups, tasks, strict=True)]
        learner = Learner(tasks, _SETTINGS, biases)
        for done in range(rounds):
            lives = [play.step(rng)["estimated_moves_per_death"] for play in plays]
            learner.learn([play.objective() for play in plays], done / rounds, rng)
            show((done + 1) / rounds, f"about {geometric_mean(lives):,.0f} moves per death")
    goals = [play.networks() for play in plays]
    median = int(np.argsort([each.risk.layers[-1][1][RISK] for each in goals])[games // 2])
    wide, wider = np.median([each.thresholds for each in goals], axis=0).tolist()
    search = replace(goals[median], thresholds=(wide, wider), costs=Costs(), borrowed_from=GENERAL)
    settings = {"games": games, "rounds": rounds, "seed": seed, "search": asdict(_SETTINGS)}
    return replace(
        starts[median], search=search, training={"settings": settings, "versions": library_versions()}
    )


def _first_networks(warmups: list[Warmup], seed: int) -> dict[str, Whitened]:
    """Return networks that rank every game's warm-up boards as the actor does."""
    samples = {name: np.concatenate([each.samples[name] for each in warmups]) for name in NETWORKS}
    torch.manual_seed(seed)
    networks = new_networks(warmups[0].player.rules, None, _SETTINGS, warmups[0].inputs, samples)
    imitate_actor(networks, samples, np.concatenate([each.ratings - each.ratings.mean() for each in warmups]))
    return networks


def _last_biases(networks: dict[str, Whitened]) -> list[torch.nn.Parameter]:
    return [linear_layers(network.layers)[-1].bias for network in networks.values()]


def _with_own_biases(networks: dict[str, Whitened]) -> dict[str, Whitened]:
    """Return copies that share every parameter but the last biases.

    Games differ in danger by orders of magnitude. Networks that must also tell which game this is rank its
    boards far worse.
    """
    shared = {parameter for network in networks.values() for parameter in network.parameters()}
    return copy.deepcopy(networks, {id(each): each for each in shared - {*_last_biases(networks)}})


def main(file: Path, games: int = 120, rounds: int = 100, seed: int = 0) -> None:
    """Train the general networks, and write their checkpoint to FILE."""
    train_general(games, rounds, seed).save(file)


if __name__ == "__main__":
    typer.run(main)
