"""What the PPO stage plays and is shown."""

import numpy as np
import pytest

from blockenv.agents import can_place_whole, loss_chance
from blockenv.agents.afterstates import afterstates, feature_names
from blockenv.agents.policy import Actor
from blockenv.agents.search.network import Network
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.rules import load_rules
from blockenv.training import TrainingSettings
from blockenv.training.ppo import PPOTrainer, ShortlistEnv


def test_a_shortlist_holds_the_best_rated_moves_and_a_place_in_it_plays_that_move_and_pays_its_danger():
    rng, games = np.random.default_rng(0), BlockVecEnv("fit", 8, crowding=12, illegal_action="raise")
    settings = TrainingSettings(shortlist=6, point_reward=0.5, death_penalty=1000, danger_power=1)
    names = tuple(feature_names("fit"))
    actor = Network(names, ((-np.float32([[name == "edges" for name in names]]), np.float32([0])),))
    env = ShortlistEnv(games, actor.widths[0], settings)
    env.actor = Actor(games.rules, actor)
    env.seed(0)
    shortlists, short, deaths, charges = env.reset(), 0, 0, []
    for _ in range(30):
        places, outcomes = [], []
        for position, shortlist, mask in zip(
            games.positions, shortlists, env.env_method("action_masks"), strict=True
        ):
            moves = afterstates(position)
            best = np.argsort(moves.features[:, actor.features.index("edges")], kind="stable")[:6]
            np.testing.assert_array_equal(shortlist[mask], moves.features[best])
            short += len(best) < 6
            places.append(rng.integers(len(best)))
            outcomes.append((position, *position.after(int(moves.actions[best[places[-1]]]))))
        shortlists, rewards, died, _ = env.step(np.array(places))
        for reward, (before, after, outcome) in zip(rewards, outcomes, strict=True):
            danger = (0.5 * outcome.points - reward) / 1000
            if any(after.tray):
                assert danger == (can_place_whole(before) and not can_place_whole(after))
            else:
                charges.append((danger, loss_chance(after)))
        deaths += died.sum()
    assert short > 0
    assert env.deaths == deaths > 0
    charged, exact = np.sum(charges, axis=0)
    assert charged == pytest.approx(exact, rel=0.25)


def test_no_round_replays_a_game_after_a_restore_or_under_another_seed(monkeypatch):
    rounds, step_wait = [], BlockVecEnv.step_wait

    def watched(env):
        step = step_wait(env)
        rounds[-1].update(info["board_number"] for info in step[3])
        return step

    def play(seed, state=None):
        settings = TrainingSettings(seed=seed, games=8, round_moves=16, batch_size=64)
        trainer = PPOTrainer(load_rules("fit"), settings, "cpu")
        if state:
            trainer.restore(state)
        for _ in range(2):
            rounds.append(set())
            trainer.step(0)
        return trainer.state()

    monkeypatch.setattr(BlockVecEnv, "step_wait", watched)
    play(0, play(0))
    play(1)
    boards = [number for each in rounds for number in each]
    assert len(set(boards)) == len(boards) > 6 * 8
    assert min(boards) >= 2**32
