"""What every stage of a run shares: its settings, folder, progress and stopping."""
