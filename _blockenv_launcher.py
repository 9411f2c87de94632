"""The entry point of the `blockenv` script.

Importing the package takes about a second, in which Ctrl-C would print a traceback. The package must leave
its host's signals alone, so the code that prevents this is outside it.
"""

import signal


def main() -> int:
    """Run the command line, and return its exit status."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from blockenv.cli import app

    signal.signal(signal.SIGINT, handler)
    return app.main()
