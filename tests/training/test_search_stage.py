from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from blockenv import Rules
from blockenv.agents import HintAgent
from blockenv.agents.search.plan import PLAN
from blockenv.evaluation import measure_survival
from blockenv.training.settings import SearchSettings
from blockenv.training.value.population import Generation, sample_trays
from blockenv.training.value.trainer import SearchTrainer
from tests.agents.positions import random_checkpoint

TIGHT = Rules.from_dict(
    {
        "name": "tight",
        "size": 5,
        "pieces": [{"pictures": ["##", "###", "##/#.", "##/##", "###/.#."], "ways": "all"}],
    }
)
SMALL = SearchSettings(
    boards=384, trays=2, memory=20_000, batch_size=256, reuse=6, first_width=32, learning_rate=0.003
)


def trainer_of(start, settings=SMALL):
    return SearchTrainer(start, settings, 0, "cpu", ThreadPoolExecutor(1))


def survival(checkpoint, goal="safe"):
    return measure_survival(
        HintAgent(checkpoint, "quick", goal=goal), checkpoint.rules, 12_000, deaths=40, jobs=1
    )


def trained(start, settings, rounds):
    trainer = trainer_of(start, settings)
    metrics = [trainer.step(done / rounds) for done in range(rounds)]
    return trainer.checkpoint(), metrics[-1]


def test_the_stage_turns_a_random_actor_into_a_far_better_hint_and_knows_its_death_rate():
    start = random_checkpoint(TIGHT, searched=False)
    checkpoint, metrics = trained(start, replace(SMALL, points_share=0), 50)
    before, after = survival(start).moves_per_death, survival(checkpoint).moves_per_death
    assert after.low > 3 * before.high
    assert after.low / 2 < metrics["estimated_moves_per_death"] < after.high * 2
    assert checkpoint.points is None


def test_the_goal_points_learns_to_keep_a_long_streak():
    rules = replace(TIGHT, size=6, highest_streak=1000, streak_grace=2)
    start = random_checkpoint(rules, searched=False)
    checkpoint, _ = trained(start, replace(SMALL, points_share=1), 40)
    assert checkpoint.search is None and checkpoint.points.costs.streak_price > 0
    assert survival(checkpoint, "points").points_per_move > 3 * survival(start).points_per_move


def test_fine_tuning_starts_from_the_networks_that_it_is_given():
    start = random_checkpoint(replace(TIGHT, highest_streak=1000, streak_grace=2))
    for name, network in trainer_of(start).checkpoint().networks.items():
        for layer, given in zip(network.layers, start.networks[name].layers, strict=True):
            for ours, theirs in zip(layer, given, strict=True):
                np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-4)


def test_rules_that_lose_every_tray_are_refused_with_the_cause():
    hopeless = Rules.from_dict({"size": 5, "pieces": ["###/###/###"]})
    with pytest.raises(ValueError, match="hardly any tray can be placed whole"):
        trainer_of(random_checkpoint(hopeless, searched=False))


def test_sample_trays_favour_dangerous_pieces_and_their_weights_undo_it():
    chances, piece_danger = np.array([0.7, 0.2, 0.1]), np.tile([0.2, 0.2, 0.6], (50_000, 1))
    rules = Rules.from_dict(
        {
            "size": 5,
            "pieces": [
                {"picture": "#" * cells, "weight": round(100 * chance)}
                for cells, chance in enumerate(chances, 1)
            ],
        }
    )
    trays, weights = sample_trays(rules, piece_danger, SearchSettings(), np.random.default_rng(0))
    worst = (trays == 2).all(axis=-1)
    assert worst.mean() > 0.1
    assert (weights * worst).mean() == pytest.approx(0.1**3, rel=0.03)
    assert weights.mean() == pytest.approx(1, rel=0.02)


def test_resampling_favours_risky_boards_and_the_weights_undo_it():
    best, priorities = np.zeros((1000, 1), PLAN), np.ones((1000, 1))
    best["length"], best["board"][:10], priorities[:10] = 3, 1, 120
    generation = Generation(TIGHT, best, best, np.full((1000, 1), 0.001))
    states, weights = generation.next_population(4000, 0.125, priorities, np.random.default_rng(0))
    risky = states["board"][:, 0] == 1
    assert risky.mean() > 0.4
    assert weights[risky].sum() == pytest.approx(0.01, rel=0.01)
