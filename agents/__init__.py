"""Agents: baselines, the trained policy, and the hint that searches with it."""
