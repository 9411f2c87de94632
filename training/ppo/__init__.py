"""The first stage of a run: the policy, trained by PPO."""
