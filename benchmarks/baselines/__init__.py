"""The learning baselines, trained for several seeds on one budget."""
