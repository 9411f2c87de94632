"""The numbers that describe a position to a network, computed for several positions at a time."""
