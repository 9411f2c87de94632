"""Agents: baselines, the trained policy, and the hint that searches with it."""

from blockenv.agents.api import board_value, can_place_whole, hint, loss_chance, move_values
from blockenv.agents.hint_agent import Advice, Alternative, BoardValue, HintAgent
from blockenv.agents.registry import Agent, load

__all__ = [
    "Advice",
    "Agent",
    "Alternative",
    "BoardValue",
    "HintAgent",
    "board_value",
    "can_place_whole",
    "hint",
    "load",
    "loss_chance",
    "move_values",
]
