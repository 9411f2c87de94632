"""Agents: baselines, the trained policy, and the hint that searches with it."""

from blockenv.agents.advice import Advice, Alternative
from blockenv.agents.hinting import HintAgent
from blockenv.agents.loading import Agent, hint, load
from blockenv.agents.search.exhaustive import can_place_whole

__all__ = ["Advice", "Agent", "Alternative", "HintAgent", "can_place_whole", "hint", "load"]
