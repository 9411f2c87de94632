"""PPO with TorchRL's collector and loss, on the Gymnasium vector environment.

python examples/torchrl_ppo.py --game fit --seed 0
"""

import argparse
from typing import Any

import gymnasium
import torch
from gymnasium.vector import AutoresetMode
from tensordict.nn import TensorDictModule
from torch import Tensor, nn
from torch.nn.functional import pad, unfold
from torchrl.collectors import Collector
from torchrl.envs import DTypeCastTransform, GymWrapper, RewardScaling, RewardSum
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from blockenv import Rules, load_rules
from blockenv.training.placement.network import each_turn

GAMES, NUM_STEPS, BATCH = 128, 16, 256


def make_env(game: str, seed: int) -> Any:
    """TorchRL needs a `Box` observation and same-step autoreset. It reads `action_mask` from the info."""
    games = gymnasium.make_vec(
        "blockenv:BlockFit-v0", GAMES, game=game, observation="planes", autoreset_mode=AutoresetMode.SAME_STEP
    )
    env = GymWrapper(games, categorical_action_encoding=True)
    env.append_transform(DTypeCastTransform(torch.int8, torch.float32, ["observation"], in_keys_inv=[]))
    env.append_transform(DTypeCastTransform(torch.int8, torch.bool, ["action_mask"], in_keys_inv=[]))
    env.append_transform(RewardSum())
    env.append_transform(RewardScaling(loc=0, scale=0.02))
    env.set_seed(seed)
    return env


class Actor(nn.Module):
    """Rates a cell by how full its row, column and neighbours are, and a move by the cells that it covers."""

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.tray_size, self.turns = rules.tray_size, 4 if rules.turning else 1
        self.rate = nn.Conv2d(3, 1, 3)

    def forward(self, planes: Tensor) -> Tensor:
        board = planes[:, :1]
        fullness = torch.cat(
            [board, *(board.mean(axis, keepdim=True).expand_as(board) for axis in (2, 3))], 1
        )
        ratings = self.rate(pad(fullness, (1, 1, 1, 1), value=1))
        pieces = each_turn(planes[:, 1 : 1 + self.tray_size, :5, :5], self.turns)
        pieces = pieces.transpose(1, 2).flatten(1, 2).flatten(2)  # Actions go by turn, and then by slot.
        return (pieces @ unfold(pad(ratings, (0, 4, 0, 4)), 5)).flatten(1)


def main(command: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="fit")
    parser.add_argument("--steps", type=int, default=102_400)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args(command)
    torch.manual_seed(arguments.seed)
    env = make_env(arguments.game, arguments.seed)
    actor = ProbabilisticActor(
        TensorDictModule(Actor(load_rules(arguments.game)), ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    inputs = env.observation_spec["observation"].shape[1:].numel()
    critic = ValueOperator(nn.Sequential(nn.Flatten(-3), nn.Linear(inputs, 1)), in_keys=["observation"])
    advantage = GAE(gamma=0.9, lmbda=0.8, value_network=critic, average_gae=True)
    ppo = ClipPPOLoss(actor, critic, entropy_bonus=False)
    optimizer = torch.optim.Adam(ppo.parameters(), 0.01)
    collector = Collector(
        env,
        actor,
        frames_per_batch=GAMES * NUM_STEPS,
        total_frames=arguments.steps,
        auto_register_policy_transforms=False,
    )
    for number, steps in enumerate(collector, start=1):
        with torch.no_grad():
            steps = advantage(steps).reshape(-1)
        for batch in steps[torch.randperm(len(steps))].split(BATCH):
            losses = ppo(batch)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"]).backward()
            optimizer.step()
        collector.update_policy_weights_()
        scores = steps["next", "episode_reward"][steps["next", "done"]]
        print(f"{number * len(steps)} steps: {len(scores)} games ended, mean score {scores.mean():.1f}")
    collector.shutdown()


if __name__ == "__main__":
    main()
