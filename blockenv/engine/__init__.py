"""The rules as compiled code: its records, action numbers, moves, dealing and whole games."""
