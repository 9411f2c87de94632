"""The periodic check of a PPO agent, on validation boards that nothing else uses."""

import statistics

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.policy import PolicyAgent
from blockenv.evaluation import evaluate

FIRST_CHECK_BOARD = 4_000_000_000


def check_on_validation_boards(checkpoint: Checkpoint, games: int) -> dict[str, float]:
    """How `ppo` plays with these weights. If it never dies, all its moves count as one life."""
    boards = range(FIRST_CHECK_BOARD, FIRST_CHECK_BOARD + games)
    result = evaluate(PolicyAgent(checkpoint), checkpoint.rules, boards, jobs=1)
    return {
        "moves_per_death": result.moves / max(result.deaths, 1),
        "median_score": statistics.median(result.scores),
    }
