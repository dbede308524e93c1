"""Runs untrusted Python within limits, cut off from the network and the user's files."""

from moot.tools.sandbox.choice import choose
from moot.tools.sandbox.jobs import Job, Limits, Outcome, SandboxError
from moot.tools.sandbox.running import run

__all__ = ["Job", "Limits", "Outcome", "SandboxError", "choose", "run"]
