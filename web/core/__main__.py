"""Build the core: python -m blockenv.web.core"""

import json
import os
import subprocess
import sys
from pathlib import Path

from blockenv.compiler import target
from blockenv.formats.files import write_atomically
from blockenv.web.core.entries import ENTRIES, RECORDS, SHARED
from blockenv.web.core.tables import SECTION, sources_stamp, tables

CORE = Path(__file__).parents[1] / "static" / "hint" / "core.wasm"


def main() -> None:
    """Stamp the sources as a test will find them, then compile in a process that is set up for it."""
    if not target.WEBASSEMBLY:
        command = [sys.executable, "-m", __package__, sources_stamp()]
        sys.exit(subprocess.run(command, env={**os.environ, target.VARIABLE: "1"}).returncode)

    from blockenv.compiler.webassembly import compile_module

    exports = {entry.__name__: (entry, [RECORDS[name] for name in names]) for entry, names in ENTRIES.items()}
    section = json.dumps({"stamp": sys.argv[1], **tables()}, separators=(",", ":"), ensure_ascii=False)
    write_atomically(CORE, compile_module(exports, SHARED, {SECTION: section.encode()}))
    print(f"Wrote {os.path.relpath(CORE)} ({CORE.stat().st_size / 1000:.0f} KB)")


if __name__ == "__main__":
    main()
