"""What the PPO stage plays and is shown."""

import numpy as np

from blockenv.agents.afterstates import afterstates
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.rules import load_rules
from blockenv.training import TrainingSettings
from blockenv.training.ppo.shortlist import ShortlistEnv
from blockenv.training.ppo.trainer import PPOTrainer


def test_a_shortlist_holds_the_best_rated_moves_and_a_place_in_it_plays_that_move():
    rng, games = np.random.default_rng(0), BlockVecEnv("fit", 8, crowding=12, illegal_action="raise")
    env = ShortlistEnv(games, TrainingSettings(shortlist=6, point_reward=0.5, death_penalty=1000))
    env.rate = lambda features: (features * np.arange(features.shape[1], dtype=np.float32)).sum(axis=1)
    env.seed(0)
    shortlists, short, deaths = env.reset(), 0, 0
    for _ in range(20):
        places, points = [], []
        for position, shortlist, mask in zip(
            games.positions, shortlists, env.env_method("action_masks"), strict=True
        ):
            moves = afterstates(position)
            best = np.argsort(-env.rate(moves.features), kind="stable")[:6]
            np.testing.assert_array_equal(shortlist[mask], moves.features[best])
            short += len(best) < 6
            places.append(rng.integers(len(best)))
            points.append(moves.points[best[places[-1]]])
        shortlists, rewards, died, _ = env.step(np.array(places))
        np.testing.assert_array_equal(rewards, 0.5 * np.array(points) - 1000 * died)
        deaths += died.sum()
    assert short > 0
    assert env.deaths == deaths > 0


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
