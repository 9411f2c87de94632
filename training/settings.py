"""A run's settings, which with the rules decide what it trains, and their form as TOML."""

import contextlib
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from blockenv.files import parse_toml, read_text
from blockenv.validation import error_prefix, known_keys, shown

FILE_FORMAT = 1
DEFAULT_STEPS = 1_000_000
STEPS_PER_SEARCH_ROUND = 5_000
PPO_SHARE_OF_MINUTES = 0.25
MOST_PPO_MINUTES = 5.0
MOST_MOVES_HELD = 2**23
FEWEST_BOARDS = 16

_Share = Annotated[float, Meta(ge=0, le=1)]
_Widths = Annotated[tuple[Annotated[int, Meta(ge=8, le=128, multiple_of=8)], ...], Meta(max_length=3)]


def _check_fields(settings: Any, prefix: str = "") -> None:
    """Refuse a value that breaks its annotation, and convert the others, so that `steps = 1e6` works."""
    for each in fields(settings):
        value = getattr(settings, each.name)
        plain = value.item() if isinstance(value, np.generic) else value
        try:
            object.__setattr__(settings, each.name, msgspec.convert(plain, each.type, strict=False))
        except msgspec.ValidationError as error:
            raise ValueError(f"{prefix}{each.name} cannot be {shown(plain)}. {error}") from None


class Budget(NamedTuple):
    """A stage ends after `length` steps or rounds, or once the whole run is `minutes` old."""

    length: int | None
    minutes: float | None


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """The settings of the search stage: the `[search]` table of a settings file."""

    boards: Annotated[int, Meta(ge=FEWEST_BOARDS, le=2**20)] = 4096
    """The boards that a round deals trays to."""
    points_share: _Share = 0.3
    """The share of them that train the goal `points`, and not `safe`. A goal with no share is skipped."""
    caution: Annotated[float, Meta(ge=0.001, le=1000)] = 0.5
    """What a death costs the goal `safe`, as a multiple of the points of a whole life."""
    game_moves: Annotated[int, Meta(ge=30, le=10**7)] = 1000
    """The length of game for which the goal `points` seeks the highest score."""
    trays: Annotated[int, Meta(ge=1, le=64)] = 2
    """The trays that each board is dealt."""
    discount: Annotated[float, Meta(ge=0.01, le=0.999)] = 0.8
    """The discount (gamma) of a death, for each three moves until it."""
    promise_discount: Annotated[float, Meta(ge=0.01, le=0.999)] = 0.9
    """The discount (gamma) of a point, for each three moves until it."""
    danger_bias: _Share = 0.8
    """Boards are kept for the next round in proportion to their likelihood times their risk to this power.

    The goal `points` takes half of it, and half as many dangerous trays, unless the rules have long streaks.
    """
    rival_share: Annotated[float, Meta(ge=0, le=0.5)] = 0.3
    """The share of a round's boards that come from plans that the search turned down."""
    plain_share: Annotated[float, Meta(ge=0.01, le=1)] = 0.35
    """The share of trays that come from the bag as it is. The rest favour dangerous pieces."""
    tweedie_power: Annotated[float, Meta(ge=1, le=2)] = 1.75
    """2 weighs every board's relative error alike, and 1 weighs it by the board's risk."""
    memory: Annotated[int, Meta(ge=FEWEST_BOARDS, le=10**8)] = 1_000_000
    """The size of the replay buffer, in boards."""
    reuse: Annotated[int, Meta(ge=1, le=1000)] = 8
    """The replay ratio: how often each board is learned from, on average."""
    batch_size: Annotated[int, Meta(ge=16, le=2**16)] = 512
    """The boards behind one gradient step."""
    learning_rate: Annotated[float, Meta(ge=0, le=1e30)] = 0.002
    """Adam's step size at the start. It falls in a straight line to 0."""
    weight_decay: _Share = 0.1
    """AdamW's weight decay."""
    following: Annotated[float, Meta(ge=0.001, le=1)] = 0.3
    """The target networks' soft update (tau): how far they move toward the online ones after a round."""
    first_width: Annotated[int, Meta(ge=8, le=256, multiple_of=8)] = 64
    """The units of the risk network's first hidden layer. A run from a checkpoint keeps that one's."""
    second_width: Annotated[int, Meta(ge=8, le=64, multiple_of=8)] = 32
    """The units of its second."""
    sieve_width: Annotated[int, Meta(ge=8, le=64, multiple_of=8)] = 16
    """The hidden units of the leaf filter, the cheap network that picks which plans to rate closely."""
    scout_width: Annotated[int, Meta(ge=8, le=64, multiple_of=8)] = 24
    """The hidden units of the move-ordering network."""

    def __post_init__(self) -> None:
        _check_fields(self, "search.")
        if self.memory < self.boards:
            raise ValueError("search.memory must be at least search.boards")


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """The settings of a run. The same names are the keys of a settings file."""

    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    """Decides the first weights and every training game."""
    steps: Annotated[int, Meta(ge=0, le=10**10)] | None = None
    """The moves that the PPO stage plays, rounded up to whole rounds. 0 skips the stage."""
    search_rounds: Annotated[int, Meta(ge=0, le=10**7)] | None = None
    """The rounds of the search stage. 0 skips the stage. Left out, it follows from `steps` or `minutes`."""
    minutes: Annotated[float, Meta(ge=0.001, le=10**6)] | None = None
    """A time limit for the whole run, which the stages share."""

    games: Annotated[int, Meta(ge=1, le=65_536)] = 256
    """How many games a round of PPO plays side by side (`num_envs`)."""
    round_moves: Annotated[int, Meta(ge=2, le=4096)] = 32
    """How many moves a round plays in each game (`num_steps`). The next round starts new games."""
    crowding: Annotated[int, Meta(ge=0, le=100)] = 8
    """The most random moves that crowd a game's first board, so that a good player still meets danger."""
    point_reward: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    """The reward for each point scored."""
    death_penalty: Annotated[float, Meta(ge=0, le=1000)] = 5.0
    """What the end of a game costs. A move pays it by its chance of leading straight to one."""
    danger_power: Annotated[float, Meta(ge=0.1, le=1)] = 0.4
    """That chance is raised to this power. Below 1, small dangers count for more."""
    shortlist: Annotated[int, Meta(ge=2, le=363)] = 12
    """In training, the policy chooses among this many of its best-rated moves."""

    actor_widths: _Widths = (64,)
    """The hidden layers that rate moves: at most three, multiples of 8. `--from` keeps the start's."""
    critic_widths: _Widths = (64,)
    """The hidden layers that value positions, likewise."""
    learning_rate: Annotated[float, Meta(ge=0, le=1e30)] = 0.003
    """Adam's step size at the start. It falls in a straight line to 0."""
    batch_size: Annotated[int, Meta(ge=2, le=2**20)] = 1024
    """The moves behind one gradient step."""
    epochs: Annotated[int, Meta(ge=1, le=100)] = 2
    """How often a round's moves are learned from (`n_epochs`)."""
    discount: _Share = 0.9
    """The worth of a reward one move later (`gamma`)."""
    gae_lambda: _Share = 0.8
    """How far an advantage rests on the moves that followed (1) and not on the critic (0)."""
    clip_range: Annotated[float, Meta(ge=0.001, le=10)] = 0.2
    """How far one round may change a move's probability, as a share of it."""
    entropy_bonus: Annotated[float, Meta(ge=0, le=10)] = 0.001
    """The weight of the term that keeps the policy trying other moves (`ent_coef`)."""

    checks: Annotated[int, Meta(ge=1, le=1000)] = 10
    """How often the PPO stage is checked on validation boards. The checks choose its best weights."""
    check_games: Annotated[int, Meta(ge=1, le=100_000)] = 200
    """The games of one check, and the most that each hint plays in the final comparison."""
    save_seconds: Annotated[float, Meta(ge=0, le=86_400)] = 20.0
    """The time between saves. It does not change what is trained."""

    search: SearchSettings = field(default_factory=SearchSettings)
    """The search stage's own settings: the `[search]` table of a settings file."""

    def __post_init__(self) -> None:
        _check_fields(self)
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


def gather_settings(
    path: Path | None, assignments: Iterable[str] = (), **flags: float | None
) -> TrainingSettings:
    """Return the defaults, overridden in turn by a file, by texts such as "epochs=3", and by flags."""
    values = {} if path is None else _read(path)
    for assignment in assignments:
        for key, value in _parse(assignment).items():
            tables = isinstance(value, dict) and isinstance(values.get(key), dict)
            values[key] = values[key] | value if tables else value
    return settings_from_dict(values | {key: value for key, value in flags.items() if value is not None})


def settings_from_dict(values: Mapping[str, Any]) -> TrainingSettings:
    """The reverse of `dataclasses.asdict`, with each key checked."""
    for key in ("game", "out", "from", "device", "jobs", "cluster"):
        if key in values:
            raise ValueError(f"{key} is not a setting; give it on the command line, as --{key}")
    known_keys(values, list(asdict(TrainingSettings())))
    search, defaults = values.get("search", {}), asdict(SearchSettings())
    if not isinstance(search, Mapping):
        raise ValueError(f"search must be a table of settings, such as search.{next(iter(defaults))}")
    known_keys([f"search.{key}" for key in search], [f"search.{key}" for key in defaults])
    return TrainingSettings(**{**values, "search": SearchSettings(**search)})


def settings_as_toml(settings: TrainingSettings) -> str:
    """Return a settings file that gives these settings."""
    values = asdict(settings)
    search = values.pop("search")
    return f"format = {FILE_FORMAT}\n{_lines(values)}\n[search]\n{_lines(search)}"


def _lines(values: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items() if value is not None)


def _read(path: Path) -> dict[str, Any]:
    text = read_text(path, limit=64 * 1024, what="settings file")
    with error_prefix(path):
        values = parse_toml(text)
    if not values:
        raise ValueError(f"{path} holds no settings; to train with the defaults, leave out --settings")
    if (version := values.pop("format", FILE_FORMAT)) != FILE_FORMAT:
        raise ValueError(
            f"{path} has format {shown(version)}, and this blockenv reads {FILE_FORMAT}; upgrade blockenv"
        )
    return values


def _parse(assignment: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        if values := parse_toml(assignment):
            return values
    raise ValueError(f"--set takes a name and a number, such as epochs=3, not {shown(assignment)}")
