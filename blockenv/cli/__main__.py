"""`python -m blockenv.cli`, for when the `blockenv` script is not on the path."""

import sys

from blockenv.cli.app import main

if __name__ == "__main__":
    sys.exit(main())
