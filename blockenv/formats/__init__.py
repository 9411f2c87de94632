"""Positions and rules as text, JSON, TOML and arrays, and the reading and writing of files."""
