"""What this process compiles for: its own processor, or WebAssembly while it builds the browser's core."""

import os

VARIABLE = "BLOCKENV_WEBASSEMBLY_BITS"
"""Set only for that build, to the bits of a bitboard: 128 or 64."""

WEBASSEMBLY = VARIABLE in os.environ
"""It changes the layout of records, so it is fixed at import. Such a process can run no kernel."""

ONE_WORD = os.environ.get(VARIABLE) == "64"
"""Whether a bitboard's high word is always zero, and so costs nothing. That suits boards up to 8×8."""
