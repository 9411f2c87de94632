from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from blockenv import Rules
from blockenv.agents import HintAgent
from blockenv.agents.search.ranking import PLAN
from blockenv.evaluation import measure_survival
from blockenv.training.runs.search_settings import SearchSettings
from blockenv.training.search.population import Generation, leaning_trays
from blockenv.training.search.trainer import SearchTrainer
from tests.agents.positions import random_checkpoint

TIGHT = Rules.from_dict(
    {
        "name": "tight",
        "size": 5,
        "pieces": [{"pictures": ["##", "###", "##/#.", "##/##", "###/.#."], "ways": "all"}],
    }
)
SMALL = SearchSettings(boards=384, trays=2, memory=20_000, batch_size=256, reuse=8, learning_rate=0.01)


def trainer_of(start, settings=SMALL):
    return SearchTrainer(start, settings, 0, "cpu", ThreadPoolExecutor(1))


def survival(checkpoint):
    agent = HintAgent(checkpoint, "quick")
    return measure_survival(agent, TIGHT, 12_000, deaths=40, jobs=1).moves_per_death


def test_the_stage_turns_a_random_actor_into_a_far_better_hint_and_knows_its_death_rate():
    start = random_checkpoint(TIGHT, searched=False)
    trainer = trainer_of(start)
    for done in range(60):
        estimate = trainer.step(done / 60).get("estimated_moves_per_death")
    before, after = survival(start), survival(trainer.checkpoint())
    assert after.low > 3 * before.high
    assert after.low / 2 < estimate < after.high * 2


def test_fine_tuning_starts_from_the_networks_that_it_is_given():
    start = random_checkpoint(TIGHT)
    for name, network in trainer_of(start).checkpoint().networks.items():
        for layer, given in zip(network.layers, start.networks[name].layers, strict=True):
            assert np.allclose(layer[0], given[0], atol=1e-4) and np.allclose(layer[1], given[1], atol=1e-4)


def test_rules_that_lose_every_tray_are_refused_with_the_cause():
    hopeless = Rules.from_dict({"size": 5, "pieces": ["###/###/###"]})
    with pytest.raises(ValueError, match="hardly any tray can be placed whole"):
        trainer_of(random_checkpoint(hopeless, searched=False))


def test_leaning_trays_favour_harmful_pieces_and_their_weights_undo_it():
    chances, harmful = np.array([0.7, 0.2, 0.1]), np.tile([0.2, 0.2, 0.6], (50_000, 1))
    trays, weights = leaning_trays(chances, harmful, SearchSettings(), np.random.default_rng(0))
    worst = (trays == 2).all(axis=-1)
    assert worst.mean() > 0.1
    assert (weights * worst).mean() == pytest.approx(0.1**3, rel=0.03)
    assert weights.mean() == pytest.approx(1, rel=0.02)


def test_resampling_favours_risky_boards_and_the_weights_undo_it():
    best = np.zeros((1000, 1), PLAN)
    best["length"], best["rating"] = 3, -10
    best["board"][:10], best["rating"][:10] = 1, -2
    generation = Generation(best, best, np.full((1000, 1), 0.001))
    settings = replace(SMALL, boards=4000)
    boards, weights = generation.next_population(settings, 0.6, np.random.default_rng(0))
    risky = boards[:, 0] == 1
    assert risky.mean() > 0.4
    assert weights[risky].sum() == pytest.approx(0.01, rel=0.01)
