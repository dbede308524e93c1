"""What a command costs, with every process that it starts."""

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass(frozen=True)
class Reading:
    cpu: float
    seconds: float
    own_memory: int  # the peak of the command's own process, in bytes
    all_memory: int  # the peak of the sum over its processes
    output: str


def measure(argv: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Reading:
    """The kernel adds up the CPU of each process that was waited for, so one that outlives the command is an error."""
    own = together = 0
    family: set[psutil.Process] = set()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        began = time.monotonic()
        command = psutil.Popen(argv, cwd=folder, env=environment, stdout=out, stderr=errors)
        while not (ended := os.wait4(command.pid, os.WNOHANG))[0]:
            with suppress(psutil.NoSuchProcess):
                family.update(children := command.children(recursive=True))
                sizes = [process.memory_info().rss for process in (command, *children)]
                own, together = max(own, sizes[0]), max(together, sum(sizes))
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        seconds, (_, status, usage) = time.monotonic() - began, ended
        out.seek(0), errors.seek(0)
        if status:
            print(errors.read())
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), argv)
        if left := [process for process in family if process.is_running()]:
            raise RuntimeError(f"These outlived the command, so their CPU was not counted: {left}")
        return Reading(usage.ru_utime + usage.ru_stime, seconds, own, together, out.read())
