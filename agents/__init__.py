"""Agents: baselines, the trained policy, and the hint that searches with it."""

from blockenv.agents.advice import Advice, Alternative, BoardValue
from blockenv.agents.asking import board_value, hint, loss_chance
from blockenv.agents.hinting import HintAgent
from blockenv.agents.loading import Agent, load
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
