"""Text, JSON, TOML and images, to and from plain data. Nothing here imports `Rules` or `Position`."""

LARGEST = 5
"""A piece's picture has at most this many rows and columns."""
