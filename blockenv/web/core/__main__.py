"""Build the core: python -m blockenv.web.core"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from blockenv.agents.search.features.block import BLOCK
from blockenv.agents.search.features.catalog import write_features
from blockenv.agents.search.features.geometry import GEOMETRY
from blockenv.compiler import target
from blockenv.compiler.webassembly import compile_object, link
from blockenv.engine.records import RULES
from blockenv.files import write_atomically
from blockenv.web.core.entries import ENTRIES, RECORDS, ask, tables

CORE = Path(__file__).with_name("core.wasm")
EXPORTS = {"128": {entry.__name__: entry for entry in ENTRIES}, "64": {"ask_64": ask}}
"""By the bits of a bitboard. The search is far faster with 64, so boards up to 8×8 get their own copy."""


def main() -> None:
    """Compile each width in a process that is set up for it, and link them with the tables."""
    with tempfile.TemporaryDirectory() as folder:
        objects = [Path(folder, f"{bits}.o") for bits in EXPORTS]
        for path in objects:
            command = [sys.executable, "-m", __package__, str(path)]
            if subprocess.run(command, env={**os.environ, target.VARIABLE: path.stem}).returncode:
                sys.exit(1)
        section = json.dumps(tables(), separators=(",", ":")).encode()
        names = [name for exports in EXPORTS.values() for name in exports]
        write_atomically(CORE, link(objects, names, {"blockenv": section}))
    print(f"Wrote {os.path.relpath(CORE)} ({CORE.stat().st_size / 1000:.0f} KB)")


def _compile(path: Path) -> None:
    exports = EXPORTS[path.stem].items()
    entries = {name: (entry, [RECORDS[each] for each in ENTRIES[entry]]) for name, entry in exports}
    path.write_bytes(compile_object(entries, (write_features, (RULES, GEOMETRY, BLOCK))))


if __name__ == "__main__":
    _compile(Path(sys.argv[1])) if target.WEBASSEMBLY else main()
