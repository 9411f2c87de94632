"""Record the hint's games as a Minari data set, and read it back.

python examples/minari_dataset.py --game fit --episodes 10

Minari keeps data sets in ~/.minari/datasets, or in $MINARI_DATASETS_PATH.
"""

import argparse
import re
from typing import Any

import gymnasium
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id

from blockenv import load_rules
from blockenv.agents import hint


def record_episode(env: Any, seed: int) -> Any:
    """Play one game. Minari's `DataCollector` wrapper would do the same, but it needs JAX."""
    observation, info = env.reset(seed=seed)
    observations, infos, actions, rewards, terminations, truncations = [observation], [info], [], [], [], []
    over = False
    while not over:
        advice = hint(env.unwrapped.position)
        assert advice is not None  # A game that is not over has a legal move.
        observation, reward, terminated, truncated, info = env.step(advice.action)
        observations.append(observation)
        infos.append(info)
        actions.append(advice.action)
        rewards.append(reward)
        terminations.append(terminated)
        truncations.append(truncated)
        over = terminated or truncated
    return EpisodeBuffer(
        seed=seed,
        observations=stacked(observations),
        infos=stacked(infos),
        actions=actions,
        rewards=rewards,
        terminations=terminations,
        truncations=truncations,
    )


def stacked(steps: list[dict[str, Any]]) -> dict[str, Any]:
    return {key: np.array([step[key] for step in steps]) for key in steps[0]}


def main(command: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="fit", help="a preset or a rules file")
    parser.add_argument("--episodes", type=int, default=10)
    parser.add_argument("--max-moves", type=int, default=300, help="the hint hardly ever loses")
    parser.add_argument("--name", help="the data set's id; by default blockenv/GAME/hint-v0")
    arguments = parser.parse_args(command)
    rules = load_rules(arguments.game)
    name = arguments.name or f"blockenv/{re.sub(r'[^A-Za-z0-9_-]', '-', rules.name)}/hint-v0"
    parse_dataset_id(name)  # Refuses a malformed id before any game is played.
    if name in minari.list_local_datasets():
        parser.error(f"the data set {name} exists; choose another --name, or run: minari delete {name}")
    game = rules.preset or rules.to_dict()  # The data set must not depend on a rules file.
    env = gymnasium.make("blockenv:BlockFit-v0", game=game, max_episode_steps=arguments.max_moves)
    minari.create_dataset_from_buffers(
        name,
        [record_episode(env, seed) for seed in range(arguments.episodes)],
        env=env,
        eval_env=env,
        algorithm_name="blockenv's hint",
        description=f"The hint's games of {rules.title}, with each step's action mask in the infos.",
    )

    dataset = minari.load_dataset(name)
    scores = [episode.rewards.sum() for episode in dataset]
    print(f"{name}: {len(dataset)} episodes, {dataset.total_steps} steps, mean score {np.mean(scores):.1f}")


if __name__ == "__main__":
    main()
