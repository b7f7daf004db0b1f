"""The `nqueens` command, which must behave as the binary does."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # The command handles Ctrl-C itself, unless its parent has set that signal to be ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A checkpoint must not get the number of a closed standard stream, and with it that stream's text.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    return _native.command(sys.argv)
