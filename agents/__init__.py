"""Agents: baselines, the trained policy, and the hint that searches with it."""

from blockenv.agents.advice import Advice, Alternative
from blockenv.agents.exhaustive import can_place_whole
from blockenv.agents.hinting import HintAgent
from blockenv.agents.loading import Agent, hint, load

__all__ = ["Advice", "Agent", "Alternative", "HintAgent", "can_place_whole", "hint", "load"]
