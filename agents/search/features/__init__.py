"""The numbers that describe a position to a network, computed for sixteen positions at a time."""
