"""Starts the writer and tells it when there is work.

The writer is a process of its own: MLflow is slow to import, keeps global state that belongs to the
user's program, and can hang on a dead server. None of that reaches a run this way.
"""

import atexit
import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from moot.workspace.mlflow import quiet_environment

log = logging.getLogger("moot")

LONGEST_SILENCE = 600
PULSE = "mlflow.pulse"  # a file that the writer touches for each trace, of which a run may have thousands


def _last_pulse(home: Path) -> int | None:
    with suppress(OSError):
        return (home / PULSE).stat().st_mtime_ns
    return None


def _finishes(writer: subprocess.Popen[bytes], home: Path) -> bool:
    while True:
        before = _last_pulse(home)
        with suppress(subprocess.TimeoutExpired):
            writer.communicate(timeout=LONGEST_SILENCE)
            return True
        if _last_pulse(home) == before:
            return False


class Tracker:
    _by_home: ClassVar[dict[Path, "Tracker"]] = {}

    def __init__(self, home: Path | None) -> None:
        self._home = home
        self._writer: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    @classmethod
    def of(cls, home: Path, *, enabled: bool = True) -> "Tracker":
        if not enabled or os.environ.get("MOOT_TRACKING", "").lower() in ("off", "0", "false"):
            return cls(None)
        return cls._by_home.setdefault(home, cls(home))

    @property
    def enabled(self) -> bool:
        return self._home is not None

    def notify(self) -> None:
        """Have every run that MLflow lacks sent to it, without waiting."""
        if self._home is None:
            return
        with self._lock:
            if self._writer is None or self._writer.poll() is not None:
                self._writer = subprocess.Popen(
                    [sys.executable, "-P", "-m", "moot.tracking.writer", str(self._home)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    bufsize=0,
                    env=quiet_environment(),
                )
                atexit.unregister(self.close)
                atexit.register(self.close)
            assert self._writer.stdin
            with suppress(OSError):  # the run stays marked as unsynced
                self._writer.stdin.write(b"\n")

    def close(self) -> None:
        """Wait until the writer has finished, for as long as it gets on."""
        with self._lock:
            writer, self._writer = self._writer, None
        if writer is None or self._home is None:
            return
        with suppress(KeyboardInterrupt):
            if _finishes(writer, self._home):
                return
        writer.kill()
        log.warning("MLflow does not have this run yet. It is stored, and goes there with the next one.")
