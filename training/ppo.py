"""`PPOTrainer`: the first stage of a run, on sb3-contrib's `MaskablePPO`."""

import math
from typing import Any, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn, VecEnvWrapper
from torch import Tensor

from blockenv.agents.afterstates import observed_records
from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.policy import Actor
from blockenv.agents.search.loss_chance import loss_chances
from blockenv.agents.transfer import with_goals
from blockenv.compiler.bitboard import load
from blockenv.compiler.jit import kernel
from blockenv.engine.actions import NO_ACTION, decode_action
from blockenv.engine.moves import held_pieces, tray_fits
from blockenv.engine.records import Records
from blockenv.envs.sb3 import BlockVecEnv
from blockenv.rules import Rules
from blockenv.training.features import features_for
from blockenv.training.networks import learner_state, restore_learner
from blockenv.training.policy import AfterstatePolicy, load_weights, policy_arguments
from blockenv.training.settings import TrainingSettings

_METRICS = ("loss", "value_loss", "entropy_loss", "approx_kl", "explained_variance")
_EXAMINED = 2


class PPOTrainer:
    """Trains from nothing, given rules, or from a checkpoint.

    Each round seeds itself from the run's seed and its own number, and starts new games. So only the weights
    and the optimizer pass from one round to the next, and a resumed run equals one that never stopped.
    """

    def __init__(self, start: Rules | Checkpoint, settings: TrainingSettings, device: str) -> None:
        self.rounds = 0
        self._settings, self._start = settings, start
        self._learning_rate = settings.learning_rate
        if isinstance(start, Checkpoint):
            arguments = policy_arguments(start)
        else:
            widths = {"actor_widths": settings.actor_widths, "critic_widths": settings.critic_widths}
            arguments = {"game": start, "features": features_for("actor", start), **widths}
        games = BlockVecEnv(arguments["game"], settings.games, crowding=settings.crowding)
        self._env = ShortlistEnv(games, len(arguments["features"]), settings)
        self._seed_round(0)
        self._model = MaskablePPO(
            ShortlistPolicy,
            self._env,
            learning_rate=lambda _: self._learning_rate,
            n_steps=settings.round_moves,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=settings.discount,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            ent_coef=settings.entropy_bonus,
            policy_kwargs=arguments | {"optimizer_kwargs": {"eps": 1e-5, "fused": True}},
            device=device,
        )
        self._model.set_logger(Logger(None, []))
        self._policy = cast(ShortlistPolicy, self._model.policy)
        if isinstance(start, Checkpoint):
            load_weights(self._policy, start)

    def step(self, progress: float) -> dict[str, float]:
        """Play one round's moves and learn from them, given the share of the budget that is used."""
        self._learning_rate = self._settings.learning_rate * (1 - progress)
        self._seed_round(self.rounds + 1)
        weights = self._policy.checkpoint()
        self._env.actor = Actor(weights.rules, weights.actor)
        self._model.learn(self._settings.round_steps)
        metrics = {name: float(self._model.logger.name_to_value[f"train/{name}"]) for name in _METRICS}
        if not (math.isfinite(metrics["loss"]) and np.isfinite(self._policy.parameters_to_vector()).all()):
            raise FloatingPointError("the loss is no longer finite")
        self.rounds += 1
        death_rate = self._env.deaths / self._settings.round_steps
        return metrics | {"training_death_rate": death_rate, "learning_rate": self._learning_rate}

    def checkpoint(self) -> Checkpoint:
        """The weights as they are now, with any search networks that the run started from."""
        weights, start = self._policy.checkpoint(), self._start
        return with_goals(weights, start.goals) if isinstance(start, Checkpoint) else weights

    def state(self) -> dict[str, NDArray[Any]]:
        """The round, the weights and Adam's moments."""
        return learner_state(self._policy, self._policy.optimizer) | {"rounds": np.array(self.rounds)}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from a `state`."""
        self.rounds = int(state["rounds"])
        restore_learner(self._policy, self._policy.optimizer, state)

    def _seed_round(self, number: int) -> None:
        seeds = np.random.SeedSequence(self._settings.seed, spawn_key=[number])
        choices, games = seeds.generate_state(2, "u8")
        set_random_seed(int(choices) % 2**32)
        self._env.seed(int(games))


class ShortlistEnv(VecEnvWrapper):
    """An observation is the features of the shortlist's moves, best first, and an action is a place in it.

    The mask rules out the places that no move fills.

    Args:
        width: how many features the actor reads.

    Attributes:
        actor: rates the moves. Set it before each reset.
        deaths: how many games have ended since the last reset.
    """

    actor: Actor

    def __init__(self, games: BlockVecEnv, width: int, settings: TrainingSettings) -> None:
        self._rules, self._settings, length = games.rules, settings, settings.shortlist
        super().__init__(games, spaces.Box(-np.inf, np.inf, (length, width)), spaces.Discrete(length))
        self._rng = np.random.default_rng(0)
        self.deaths = 0

    def seed(self, seed: int | None = None) -> Any:
        """Decide the next reset's games, and the noise in their rewards."""
        self._rng = np.random.default_rng(seed)
        return super().seed(seed)

    def reset(self) -> VecEnvObs:
        """Start new games."""
        self.deaths = 0
        return self._shortlist(self.venv.reset())

    def step_async(self, actions: NDArray[Any]) -> None:
        """Hold the moves at these places."""
        self._chosen = self._moves[np.arange(self.num_envs), actions]
        self.venv.step_async(self._chosen["action"])

    def step_wait(self) -> VecEnvStepReturn:
        """Play them. No game is truncated, so each that ends has died."""
        observations, points, died, infos = self.venv.step_wait()
        self.deaths += int(died.sum())
        settings = self._settings
        dangers = move_dangers(self._rules, self._states, self._trays, self._chosen, self._rng)
        rewards = points * settings.point_reward - dangers**settings.danger_power * settings.death_penalty
        return self._shortlist(observations), rewards, died, infos

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> Any:
        """`MaskablePPO` asks for the masks this way."""
        if method_name == "action_masks":
            return self._moves["action"] != NO_ACTION
        return super().env_method(method_name, *arguments, **keywords)

    def _shortlist(self, observations: Any) -> VecEnvObs:
        self._states, self._trays = observed_records(self._rules, observations)
        moves, ratings, features = self.actor.shortlists(self._states, self._trays, self._settings.shortlist)
        best_first = np.arange(self.num_envs)[:, None], np.lexsort((moves["action"], -ratings))
        self._moves = moves[best_first]
        return np.asarray(features[best_first])


class ShortlistPolicy(AfterstatePolicy):
    """The same networks and the same policy, reading features that a `ShortlistEnv` has worked out."""

    def _rate(self, obs: PyTorchObs) -> tuple[Tensor, Tensor]:
        assert isinstance(obs, Tensor)
        return self.actor(obs.flatten(0, 1)).view(obs.shape[:2]), obs[:, 0]

    def _check(self, space: spaces.Space[Any]) -> None:
        """The observation is the shortlist's, and no user's."""


def move_dangers(
    rules: Rules, states: Records, trays: Records, moves: Records, rng: np.random.Generator
) -> NDArray[np.float64]:
    """For a `MOVE` from each position: 1 if it spoils a tray that could be placed whole, or else 0.

    For a tray's last move, the chance that the next tray cannot be placed.
    """
    dangers, last = np.empty(len(moves)), (trays["cells"] > 0).sum(axis=1) == 1
    _mark_spoiled(rules.table, states, trays, moves, dangers)
    dangers[last] = loss_chances(rules, moves["state"]["board"][last], rng, _EXAMINED).dealt
    return dangers


@kernel
def _mark_spoiled(
    table: Records, states: Records, trays: Records, moves: Records, dangers: NDArray[np.float64]
) -> None:
    rules = table[0]
    for game in range(len(moves)):
        tray, slot, held = trays[game], decode_action(rules, moves[game].action)[0], held_pieces(trays[game])
        lost = not tray_fits(rules, load(moves[game].state.board), tray, held ^ 1 << slot)
        dangers[game] = lost and tray_fits(rules, load(states[game].board), tray, held)
