"""Train sb3-contrib's MaskablePPO on the `planes` observation, with a small convolutional network.

python examples/maskable_ppo.py --game fit --seed 0 --save model.zip
"""

import argparse
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn
from torch.nn import functional

from blockenv.envs.sb3 import BlockVecEnv
from blockenv.evaluation import BatchPolicy, evaluate

DISCOUNT = 0.9


class PlacementExtractor(BaseFeaturesExtractor):
    """Convolutions rate each cell. An action's feature is the sum over the cells that its piece covers.

    SB3's stock extractor cannot be used: its strides need a picture of at least 36×36.
    """

    def __init__(self, space: spaces.Box, channels: int = 16) -> None:
        super().__init__(space, features_dim=3 * space.shape[1] * space.shape[2])
        self.cells = nn.Sequential(nn.Conv2d(3, channels, 3), nn.ReLU(), nn.Conv2d(channels, 1, 3))

    def forward(self, planes: Tensor) -> Tensor:
        board, pieces = planes[:, :1], planes[:, 1:4, :5, :5]
        rows, columns = board.mean(3, keepdim=True), board.mean(2, keepdim=True)  # A line is wider than 3×3.
        inputs = torch.cat([board, rows.expand_as(board), columns.expand_as(board)], 1)
        ratings = self.cells(functional.pad(inputs, (2, 2, 2, 2), value=1))  # Walls look like filled cells.
        # Slide each game's three pieces over its own ratings, as the kernels of a grouped convolution.
        ratings = functional.pad(ratings, (0, 4, 0, 4)).transpose(0, 1)
        sums = functional.conv2d(ratings, pieces.reshape(-1, 1, 5, 5), groups=len(planes))
        return sums.reshape(len(planes), -1)


class PlacementPolicy(MaskableActorCriticPolicy):
    """Takes the extractor's features as the logits. A dense layer would have to learn each action apart."""

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()


def train(game: str, steps: int, seed: int) -> MaskablePPO:
    games = BlockVecEnv(game, num_envs=128, observation="planes")
    model = MaskablePPO(
        PlacementPolicy,
        VecNormalize(games, norm_obs=False, gamma=DISCOUNT),
        policy_kwargs={
            "features_extractor_class": PlacementExtractor,
            "share_features_extractor": False,
            "net_arch": {"pi": [], "vf": [32]},
            "ortho_init": False,
        },
        n_steps=16,
        batch_size=256,
        n_epochs=1,
        learning_rate=lambda share_left: 0.01 * share_left,
        gamma=DISCOUNT,
        gae_lambda=0.8,
        seed=seed,
    )
    return model.learn(steps)


def main(command: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="fit")
    parser.add_argument("--steps", type=int, default=102_400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--boards", default="1-200", help="for the final games; tune on validation:200")
    parser.add_argument("--save", help="a file for the model, which --agent sb3:FILE takes")
    arguments = parser.parse_args(command)
    model = train(arguments.game, arguments.steps, arguments.seed)
    if arguments.save:
        model.save(arguments.save)

    def policy(planes: Any, masks: Any) -> Any:
        return model.predict(planes, action_masks=masks, deterministic=True)[0]

    result = evaluate(BatchPolicy(policy, "planes"), arguments.game, arguments.boards)
    print(
        f"{result.reached_par} of {len(result.games)} boards at par, mean score {result.mean:.1f}, "
        f"median {result.median:.1f}, {result.moves} moves, {result.deaths} deaths"
    )


if __name__ == "__main__":
    main()
