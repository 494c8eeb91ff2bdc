"""The ``lexassoc`` command."""

import signal
import sys

from . import _lexassoc


def main() -> int:
    """Run the command line, and return its exit status."""
    # Python's own handler would only set a flag that nothing reads until the command ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _lexassoc.run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
