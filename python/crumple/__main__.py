"""The `crumple` command."""

import signal
import sys

from . import _native


def main() -> int:
    # The command heeds Ctrl-C itself. Python's handler would raise it a second time, afterwards.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["crumple", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
