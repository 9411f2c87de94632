"""The environments' speed beside CartPole's and a peer's, as ratios within one run."""
