"""`TrainingSettings`: everything, apart from the rules, that decides what a run trains."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from blockenv.training.search_settings import SearchSettings
from blockenv.training.setting_ranges import Ranges, check_ranges
from blockenv.validation import shown

DEFAULT_STEPS = 1_000_000
STEPS_PER_SEARCH_ROUND = 5_000
PPO_SHARE_OF_MINUTES = 0.25
MOST_PPO_MINUTES = 5.0
MOST_MOVES_HELD = 2**23


class Budget(NamedTuple):
    """A stage ends after `length` steps or rounds, or once the whole run is `minutes` old."""

    length: int | None
    minutes: float | None


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """The settings of a run. The same names are the keys of a settings file."""

    seed: int = 0
    """Decides the first weights and every training game."""
    steps: int | None = None
    """The moves that the PPO stage plays, rounded up to whole rounds. 0 skips the stage."""
    search_rounds: int | None = None
    """The rounds of the search stage. 0 skips the stage. Left out, it follows from `steps` or `minutes`."""
    minutes: float | None = None
    """A time limit for the whole run, which the stages share."""

    games: int = 256
    """How many games a round of PPO plays side by side."""
    round_moves: int = 32
    """How many moves a round plays in each game. The next round starts new games."""
    crowding: int = 8
    """The most random moves that crowd a game's first board, so that a good player still meets danger."""
    point_reward: float = 0.0
    """The reward for each point scored."""
    death_penalty: float = 5.0
    """What the end of a game costs. A move pays it by its chance of leading straight to one."""
    danger_power: float = 0.4
    """That chance is raised to this power. Below 1, small dangers count for more."""
    shortlist: int = 12
    """In training, the policy chooses among this many of its best-rated moves."""

    actor_widths: tuple[int, ...] = (64,)
    """The hidden layers of the network that rates moves. A run from a checkpoint keeps that one's."""
    critic_widths: tuple[int, ...] = (64,)
    """The hidden layers of the network that values positions. A run from a checkpoint keeps that one's."""
    learning_rate: float = 0.003
    """Adam's step size at the start. It falls in a straight line to 0."""
    batch_size: int = 1024
    """The moves behind one gradient step."""
    epochs: int = 2
    """How often a round's moves are learned from."""
    discount: float = 0.9
    """PPO's gamma: the worth of a reward one move later."""
    gae_lambda: float = 0.8
    """How far an advantage rests on the moves that followed (1) and not on the critic (0)."""
    clip_range: float = 0.2
    """How far one round may change a move's probability, as a share of it."""
    entropy_bonus: float = 0.001
    """The weight of the term that keeps the policy trying other moves."""

    checks: int = 10
    """How often the PPO stage is checked on validation boards. The checks choose its best weights."""
    check_games: int = 200
    """The games of one check."""
    save_seconds: float = 20.0
    """The time between saves. It does not change what is trained."""

    search: SearchSettings = field(default_factory=SearchSettings)
    """The search stage's own settings: the `[search]` table of a settings file."""

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES)
        for name in ("actor_widths", "critic_widths"):
            widths = getattr(self, name)
            if not isinstance(widths, list | tuple) or len(widths) > 3 or not all(map(_is_width, widths)):
                raise ValueError(
                    f"{name} must be a list of at most 3 multiples of 8 up to 128, not {shown(widths)}"
                )
            object.__setattr__(self, name, tuple(widths))
        if self.round_steps * self.shortlist > MOST_MOVES_HELD:
            raise ValueError(f"games × round_moves × shortlist must be at most {MOST_MOVES_HELD:,}")
        if self.round_steps % self.batch_size == 1:
            raise ValueError("batch_size leaves a last batch of one move, which has no spread; change it")
        if self.ppo_budget.length == 0 and self.search_budget.length == 0:
            raise ValueError("these settings skip both stages; give steps, search_rounds or minutes above 0")

    @property
    def round_steps(self) -> int:
        """The moves that one round of PPO plays."""
        return self.games * self.round_moves

    @property
    def ppo_budget(self) -> Budget:
        """The PPO stage's budget, in steps."""
        if self.minutes is None:
            return Budget(DEFAULT_STEPS if self.steps is None else self.steps, None)
        if self.steps is not None or self.search_rounds == 0:
            return Budget(self.steps, self.minutes)
        return Budget(None, min(self.minutes * PPO_SHARE_OF_MINUTES, MOST_PPO_MINUTES))

    @property
    def search_budget(self) -> Budget:
        """The search stage's budget, in rounds."""
        if self.search_rounds is None and self.minutes is None:
            return Budget(math.ceil((self.steps or DEFAULT_STEPS) / STEPS_PER_SEARCH_ROUND), None)
        return Budget(self.search_rounds, self.minutes)

    def with_budgets_stated(self) -> "TrainingSettings":
        """The same run, in settings that mean the same under another release's default budget."""
        return replace(self, steps=self.ppo_budget.length, search_rounds=self.search_budget.length)


def _is_width(value: object) -> bool:
    return type(value) is int and value in range(8, 129, 8)


_RANGES: Ranges = {
    "seed": (int, 0, 2**63 - 1),
    "steps": (int, 0, 10**10),
    "search_rounds": (int, 0, 10**7),
    "minutes": (float, 0.001, 10**6),
    "games": (int, 1, 65_536),
    "round_moves": (int, 2, 4096),
    "crowding": (int, 0, 100),
    "point_reward": (float, 0, 1000),
    "death_penalty": (float, 0, 1000),
    "danger_power": (float, 0.1, 1),
    "shortlist": (int, 2, 363),
    "learning_rate": (float, 0, 1e30),
    "batch_size": (int, 2, 2**20),
    "epochs": (int, 1, 100),
    "discount": (float, 0, 1),
    "gae_lambda": (float, 0, 1),
    "clip_range": (float, 0.001, 10),
    "entropy_bonus": (float, 0, 10),
    "checks": (int, 1, 1000),
    "check_games": (int, 1, 100_000),
    "save_seconds": (float, 0, 86_400),
}
