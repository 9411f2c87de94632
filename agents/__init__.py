"""Agents: baselines, the trained policy, and the hint that searches with it."""

from blockenv.agents.advice import Advice, Alternative, BoardValue
from blockenv.agents.api import board_value, hint, loss_chance
from blockenv.agents.hint_agent import HintAgent
from blockenv.agents.registry import Agent, load
from blockenv.agents.search.exhaustive import can_place_whole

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
]
