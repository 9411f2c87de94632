"""The command line: one file for each command, which parses flags and prints what other packages compute."""
