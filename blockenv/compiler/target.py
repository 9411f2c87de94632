"""What this process compiles for: its own processor, or WebAssembly while it builds the browser's core."""

import os

VARIABLE = "BLOCKENV_COMPILES_WEBASSEMBLY"
WEBASSEMBLY = VARIABLE in os.environ
"""It changes the layout of records, so it is fixed at import. Such a process can run no kernel."""
