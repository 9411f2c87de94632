"""Game records, and their replay and review."""
