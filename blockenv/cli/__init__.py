"""The command line. Each command parses flags, and prints what other packages compute."""
