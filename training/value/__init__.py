"""The second stage of a run: the networks that rate the board which a whole tray leaves."""
