"""What goes into a sandbox, and what comes out."""

from dataclasses import dataclass
from typing import Literal

from moot.errors import RunError


class SandboxError(RunError):
    """The sandbox itself failed, which says nothing of the code in it."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    memory_mb: int = 512
    processes: int = 32
    output_kb: int = 64
    disk_mb: int = 16


@dataclass(frozen=True)
class Job:
    files: dict[str, str]
    module: str  # runs as `python -m` would run it
    limits: Limits = Limits()


@dataclass(frozen=True)
class Outcome:
    status: int  # negative for a signal
    stdout: str
    stderr: str
    exceeded: Literal["time", "memory", "processes", "output"] | None
