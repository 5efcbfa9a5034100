"""The `parselens` command, which is also `python -m parselens`."""

import glob
import os
import signal
import sys

from . import _native


def _expanded(argument: str) -> list[str]:
    """The paths that a pattern matches, or else the argument itself."""
    matches = sorted(glob.glob(argument)) if "*" in argument else []
    return matches or [argument]


def main() -> int:
    """Run the command on this process's arguments, and return its exit status."""
    # Python would only note a Ctrl-C, and act on it once the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.setdefault("CANDLE_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    if os.name == "nt":
        # A shell there leaves `*.conllu` for the program to expand.
        arguments = [path for argument in arguments for path in _expanded(argument)]
    return _native.command(["parselens", *arguments], sys.executable)


if __name__ == "__main__":
    sys.exit(main())
