"""Double DQN with action masks, in one file of plain PyTorch. Stable-Baselines3's DQN ignores masks.

python examples/masked_dqn.py --game fit --seed 0

The mask is needed in three places: the greedy move, the exploring move, and the best next move in the target.
"""

import argparse
import copy
from collections.abc import Iterator
from typing import Any

import gymnasium
import torch
from gymnasium.vector import AutoresetMode
from torch import Tensor, nn

from blockenv.evaluation import BatchPolicy, evaluate
from blockenv.training import PlacementNetwork

GAMES, BATCH, BUFFER_SIZE = 64, 128, 2**16
DISCOUNT, LEARNING_RATE, EPSILON, TAU = 0.9, 0.003, 0.03, 0.05
DEATH_PENALTY, REWARD_SCALE = 200, 0.01


class QNetwork(nn.Module):
    """A dueling head: the position's value, less how far each move falls short of the best."""

    def __init__(self, space: gymnasium.Space[Any]) -> None:
        super().__init__()
        self.body = PlacementNetwork(space)

    def forward(self, planes: Tensor, masks: Tensor) -> Tensor:
        ratings, values = self.body(planes)
        ratings = ratings.where(masks, -torch.inf)
        return torch.add(values, ratings - ratings.amax(1, keepdim=True))

    @torch.no_grad()
    def best_actions(self, planes: Any, masks: Any) -> Any:
        return self(torch.as_tensor(planes), torch.as_tensor(masks)).argmax(1)


def td_loss(network: QNetwork, target: QNetwork, batch: list[Tensor]) -> Tensor:
    planes, masks, actions, rewards, died, next_planes, next_masks = batch
    with torch.no_grad():
        next_actions = network.best_actions(next_planes, next_masks)
        future = target(next_planes, next_masks).gather(1, next_actions[:, None])[:, 0]
    q_values = network(planes, masks).gather(1, actions[:, None])[:, 0]
    return nn.functional.huber_loss(q_values, rewards + DISCOUNT * future * ~died)


def train(game: str, steps: int, seed: int) -> Iterator[tuple[int, BatchPolicy]]:
    """After each update, yield the steps played and the agent so far."""
    torch.manual_seed(seed)
    # Same-step autoreset makes every step a move. The default mode spends a step on each restart.
    settings: dict[str, Any] = {"observation": "planes", "crowding": 8, "death_penalty": DEATH_PENALTY}
    env = gymnasium.make_vec(
        "blockenv:BlockFit-v0", GAMES, game=game, autoreset_mode=AutoresetMode.SAME_STEP, **settings
    )
    network = QNetwork(env.single_observation_space)
    target, optimizer = copy.deepcopy(network), torch.optim.Adam(network.parameters(), fused=True)
    observations, info = env.reset(seed=seed)
    now = torch.as_tensor(observations), torch.as_tensor(info["action_mask"]).bool()
    buffer: list[Tensor] = []
    for played in range(0, steps, GAMES):
        any_legal = now[1].float().multinomial(1)[:, 0]
        actions = any_legal.where(torch.rand(GAMES) < EPSILON, network.best_actions(*now))
        observations, rewards, died, _, info = env.step(actions.numpy())  # Nothing is truncated by default.
        before, now = now, (torch.as_tensor(observations), torch.as_tensor(info["action_mask"]).bool())
        step = [*before, actions, REWARD_SCALE * torch.as_tensor(rewards), torch.as_tensor(died), *now]
        buffer = buffer or [part.new_empty(BUFFER_SIZE, *part.shape[1:]) for part in step]
        for column, part in zip(buffer, step, strict=True):
            column[played % BUFFER_SIZE :][:GAMES] = part

        chosen = torch.randint(min(played + GAMES, BUFFER_SIZE), (BATCH,))
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - played / steps)
        optimizer.zero_grad()
        torch.autograd.backward(td_loss(network, target, [column[chosen] for column in buffer]))
        optimizer.step()
        for target_weights, weights in zip(target.parameters(), network.parameters(), strict=True):
            target_weights.data.lerp_(weights.data, TAU)
        yield played + GAMES, BatchPolicy(network.best_actions, "planes")


def main(command: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="fit")
    parser.add_argument("--steps", type=int, default=102_400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--boards", default="validation:200", help="for the final games")
    arguments = parser.parse_args(command)
    *_, (_, agent) = train(arguments.game, max(arguments.steps, 1), arguments.seed)
    result = evaluate(agent, arguments.game, arguments.boards, jobs=1)
    print(f"{result.reached_par} of {len(result.games)} boards at par, mean score {result.mean:.1f}")


if __name__ == "__main__":
    main()
