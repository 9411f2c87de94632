"""The periodic check of a PPO agent, on validation boards that nothing else uses."""

import statistics

from blockenv.agents.checkpoint import Checkpoint
from blockenv.agents.policy import PolicyAgent
from blockenv.game import Game

FIRST_CHECK_BOARD = 4_000_000_000
MOST_MOVES = 1_000


def check_on_validation_boards(checkpoint: Checkpoint, games: int) -> dict[str, float]:
    """How `ppo` plays with these weights. If it never dies, all its moves count as one life."""
    agent, scores, moves, deaths = PolicyAgent(checkpoint), [], 0, 0
    for board_number in range(FIRST_CHECK_BOARD, FIRST_CHECK_BOARD + games):
        game = Game(checkpoint.rules, board_number)
        for _ in range(MOST_MOVES):
            if game.over:
                break
            game.play(agent.act(game.position))
        scores.append(game.score)
        moves, deaths = moves + game.moves, deaths + game.over
    return {"moves_per_death": moves / max(deaths, 1), "median_score": statistics.median(scores)}
