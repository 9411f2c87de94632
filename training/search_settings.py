"""`SearchSettings`: how the search stage learns the risk and the promise of a board."""

from dataclasses import dataclass

from blockenv.training.setting_ranges import Ranges, check_ranges

FEWEST_BOARDS = 16


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """The settings of the search stage."""

    boards: int = 4096
    """The boards that a round deals trays to."""
    points_share: float = 0.3
    """The share of them that train the goal `points`, and not `safe`. A goal with no share is skipped."""
    caution: float = 0.5
    """What a death costs the goal `safe`, as a multiple of the points of a whole life."""
    game_moves: int = 1000
    """The length of game for which the goal `points` seeks the highest score."""
    trays: int = 4
    """The trays that each board is dealt."""
    discount: float = 0.8
    """What a death counts for, each tray later."""
    promise_discount: float = 0.9
    """What a point counts for, each tray later."""
    danger_bias: float = 0.6
    """Boards are kept for the next round in proportion to their likelihood times their risk to this power."""
    rival_share: float = 0.2
    """The share of a round's boards that come from plans that the search turned down."""
    plain_share: float = 0.35
    """The share of trays that come from the bag as it is. The rest lean toward the pieces that do harm."""
    tweedie_power: float = 1.5
    """2 weighs every board's relative error alike, and 1 weighs it by the board's risk."""
    memory: int = 1_000_000
    """The most boards whose trays are kept to learn from."""
    reuse: int = 12
    """How often each board is learned from, on average."""
    batch_size: int = 512
    """The boards behind one gradient step."""
    learning_rate: float = 0.002
    """Adam's step size at the start. It falls in a straight line to 0."""
    following: float = 0.4
    """The share of the way that the playing networks move toward the learning ones after each round."""
    first_width: int = 128
    """The units of the risk network's first hidden layer. A run from a checkpoint keeps that one's."""
    second_width: int = 32
    """The units of its second."""
    sieve_width: int = 16
    """The hidden units of the sieve."""
    scout_width: int = 24
    """The hidden units of the scout."""

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES, "search.")
        for name in ("first_width", "second_width", "sieve_width", "scout_width"):
            if getattr(self, name) % 8:
                raise ValueError(f"search.{name} must be a multiple of 8, not {getattr(self, name)}")
        if self.memory < self.boards:
            raise ValueError("search.memory must be at least search.boards")


_RANGES: Ranges = {
    "boards": (int, FEWEST_BOARDS, 2**20),
    "points_share": (float, 0, 1),
    "caution": (float, 0.001, 1000),
    "game_moves": (int, 30, 10**7),
    "promise_discount": (float, 0.01, 0.99),
    "trays": (int, 1, 64),
    "discount": (float, 0.01, 0.99),
    "danger_bias": (float, 0, 1),
    "rival_share": (float, 0, 0.5),
    "plain_share": (float, 0.01, 1),
    "tweedie_power": (float, 1, 2),
    "memory": (int, FEWEST_BOARDS, 10**8),
    "reuse": (int, 1, 1000),
    "batch_size": (int, 16, 2**16),
    "learning_rate": (float, 0, 10**30),
    "following": (float, 0.001, 1),
    "first_width": (int, 8, 256),
    "second_width": (int, 8, 64),
    "sieve_width": (int, 8, 64),
    "scout_width": (int, 8, 64),
}
