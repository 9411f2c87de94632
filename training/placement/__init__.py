"""A policy that learns from the raw observation, and its network."""
