"""Signals for the commands that have something to wind up."""

import os
import signal


def treat_endings_as_ctrl_c() -> None:
    endings = [signal.SIGINT, signal.SIGTERM]
    if os.name == "posix" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
        endings.append(signal.SIGHUP)
    for ending in endings:
        signal.signal(ending, signal.default_int_handler)
