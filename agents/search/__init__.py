"""The search for the best way to place a whole tray, with its networks and their features."""
