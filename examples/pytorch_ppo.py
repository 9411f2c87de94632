"""PPO in one file of plain PyTorch, on the Gymnasium vector environment.

python examples/pytorch_ppo.py --game fit --seed 0
"""

import argparse
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from torch import Tensor, nn
from torch.distributions import Categorical

from blockenv import Rules
from blockenv.agents.afterstates import batch_afterstates, feature_names, observation_features

GAMES, NUM_STEPS, BATCH = 128, 16, 256
DISCOUNT, GAE_LAMBDA, CLIP, LEARNING_RATE = 0.97, 0.8, 0.2, 0.003
POINT_REWARD, DEATH_PENALTY = 0.002, 1.0


class Agent(nn.Module):
    """Rates the position after each move. Any network that gives logits and a value can take its place."""

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.rules, inputs = rules, len(feature_names(rules))
        self.actor = nn.Sequential(nn.Linear(inputs, 32), nn.ReLU(), nn.Linear(32, 1))
        self.critic = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, observations: dict[str, Any]) -> tuple[Tensor, Tensor]:
        moves = batch_afterstates(self.rules, observations)
        logits = torch.zeros(len(observations["board"]), self.rules.action_count)
        logits[moves.games, moves.actions] = self.actor(torch.from_numpy(moves.features))[:, 0]
        return logits, self.critic(torch.from_numpy(observation_features(self.rules, observations)))[:, 0]


def masked(logits: Tensor, masks: Any) -> Any:
    return Categorical(logits=logits.masked_fill(torch.from_numpy(masks == 0), -1e8), validate_args=False)


@torch.no_grad()
def rollout(
    agent: Agent, env: Any, observations: Any, info: Any
) -> tuple[dict[str, Any], list[int], Any, Any]:
    """Collect a rollout. Return its steps, the ended games' scores, and the last observations and info."""
    steps, scores = [], []
    for _ in range(NUM_STEPS):
        logits, values = agent(observations)
        choices = masked(logits, info["action_mask"])
        actions = choices.sample()
        step = {**observations, "mask": info["action_mask"], "action": actions, "value": values.numpy()}
        observations, points, died, _, info = env.step(actions.numpy())  # Nothing is truncated by default.
        rewards = np.float32(POINT_REWARD * points - DEATH_PENALTY * died)
        steps.append(step | {"log_prob": choices.log_prob(actions), "reward": rewards, "died": died})
        if died.any():
            scores += info["final_info"]["score"][died].tolist()
    advantages, next_values = 0.0, agent(observations)[1].numpy()
    for step in reversed(steps):
        future = np.where(step["died"], 0, DISCOUNT * (next_values + GAE_LAMBDA * advantages))
        advantages = step["advantage"] = step["reward"] + future - step["value"]
        next_values = step["value"]
    return (
        {key: np.concatenate([step[key] for step in steps]) for key in steps[0]},
        scores,
        observations,
        info,
    )


def learn(agent: Agent, optimizer: torch.optim.Optimizer, steps: dict[str, Any]) -> None:
    """Run one epoch over a rollout, with PPO's clipped loss."""
    for chosen in torch.randperm(len(steps["action"])).split(BATCH):  # type: ignore[no-untyped-call]
        batch = {key: column[chosen.numpy()] for key, column in steps.items()}
        actions, old_log_probs, old_values, advantages = (
            torch.from_numpy(batch[key]) for key in ("action", "log_prob", "value", "advantage")
        )
        logits, values = agent(batch)
        ratios = (masked(logits, batch["mask"]).log_prob(actions) - old_log_probs).exp()
        scaled = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        gain = torch.min(ratios * scaled, ratios.clamp(1 - CLIP, 1 + CLIP) * scaled).mean()
        optimizer.zero_grad()
        (0.5 * (values - old_values - advantages).square().mean() - gain).backward()
        nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
        optimizer.step()


def main(command: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="fit")
    parser.add_argument("--steps", type=int, default=102_400)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args(command)
    torch.manual_seed(arguments.seed)
    # Same-step autoreset makes every step a move. The default mode spends a step on each restart.
    env: Any = gymnasium.make_vec(
        "blockenv:BlockFit-v0", GAMES, game=arguments.game, autoreset_mode=AutoresetMode.SAME_STEP
    )
    agent = Agent(env.rules)
    optimizer = torch.optim.Adam(agent.parameters(), LEARNING_RATE)
    observations, info = env.reset(seed=arguments.seed)
    for played in range(GAMES * NUM_STEPS, arguments.steps + GAMES * NUM_STEPS, GAMES * NUM_STEPS):
        steps, scores, observations, info = rollout(agent, env, observations, info)
        learn(agent, optimizer, steps)
        if scores:
            print(f"{played} steps: {len(scores)} games ended, mean score {np.mean(scores):.1f}")


if __name__ == "__main__":
    main()
