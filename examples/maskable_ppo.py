"""Train sb3-contrib's MaskablePPO from the raw observation, with `PlacementPolicy`.

python examples/maskable_ppo.py --game fit --seed 0 --save model.zip
"""

import argparse
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

from blockenv.envs.sb3 import BlockVecEnv
from blockenv.evaluation import BatchPolicy, evaluate
from blockenv.training import PlacementPolicy

DISCOUNT, LEARNING_RATE = 0.9, 0.007


def new_model(game: str, seed: int, /, policy: Any = PlacementPolicy, **policy_settings: Any) -> MaskablePPO:
    # Points say at once which moves clear lines. The penalty and the crowded starts teach it to stay alive.
    games = BlockVecEnv(game, num_envs=128, death_penalty=200, crowding=8)
    return MaskablePPO(
        policy,
        VecNormalize(games, norm_obs=False, gamma=DISCOUNT),
        policy_kwargs={"optimizer_kwargs": {"betas": (0.9, 0.99), "fused": True}, **policy_settings},
        n_steps=16,
        batch_size=256,
        n_epochs=1,  # New steps cost next to nothing, so none is used twice.
        learning_rate=lambda share_left: LEARNING_RATE * max(share_left, 0),
        gamma=DISCOUNT,
        gae_lambda=0.6,  # Later trays add much variance, so rely more on the critic.
        seed=seed,
    )


def as_agent(model: MaskablePPO) -> BatchPolicy:
    """Return an agent that plays the model's most likely legal move."""
    return BatchPolicy(lambda seen, masks: model.predict(seen, action_masks=masks, deterministic=True)[0])


def main(command: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="fit")
    parser.add_argument("--steps", type=int, default=102_400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--boards", default="validation:200", help="for the final games")
    parser.add_argument("--save", help="a file for the model, which --agent sb3:FILE takes")
    arguments = parser.parse_args(command)
    model = new_model(arguments.game, arguments.seed).learn(arguments.steps)
    if arguments.save:
        model.save(arguments.save)
    result = evaluate(as_agent(model), arguments.game, arguments.boards)
    print(
        f"{result.reached_par} of {len(result.games)} boards at par, mean score {result.mean:.1f}, "
        f"median {result.median:.1f}, {result.moves} moves, {result.deaths} deaths"
    )


if __name__ == "__main__":
    main()
