"""Text, JSON, TOML and images, to and from plain data and pieces. Nothing here imports `Rules`."""

LARGEST = 5
"""A piece's picture has at most this many rows and columns."""
