"""Finds a sandbox that works on this machine, or says how to get one."""

import asyncio
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from moot.errors import InputError
from moot.tools.sandbox.backends import IMAGE, Backend, Bubblewrap, Container, Unsandboxed
from moot.tools.sandbox.jobs import Job, SandboxError
from moot.tools.sandbox.running import run

INSTALL_BUBBLEWRAP = "Install bubblewrap: `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`."
INSTALL_ENGINE = f"Install Docker or Podman, then run `docker pull {IMAGE}`."
UNBLOCK = (
    "User namespaces are blocked. On Ubuntu, give bwrap an AppArmor profile or run "
    "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere raise `user.max_user_namespaces`; "
    "in a container, start it with a seccomp profile that allows them."
)


def choose(unsandboxed: bool = False) -> Backend:
    """A sandbox that works always wins over `unsandboxed`."""
    found = probe()
    if isinstance(found, Backend):
        return found
    if sys.platform == "win32":
        raise InputError(f"Running code needs a sandbox. {found} Or run Moot in WSL.")
    if unsandboxed:
        return Unsandboxed()
    raise InputError(
        f"Running code needs a sandbox. {found} To let a model's code run with your own files and network, "
        "pass --unsandboxed (in Python, unsandboxed=True)."
    )


def candidates() -> list[Backend]:
    found: list[Backend] = []
    if sys.platform == "linux" and (bwrap := shutil.which("bwrap")):
        if os.geteuid() == 0:
            found.append(Bubblewrap(bwrap, leave_root=True))
        found.append(Bubblewrap(bwrap))
    return found + [Container(path) for name in ("docker", "podman") if (path := shutil.which(name))]


@cache
def probe() -> Backend | str:
    """The first sandbox that runs a program, or else what is wrong."""
    faults: dict[str, str] = {}
    for backend in candidates():
        # The caller may be inside an event loop already.
        with ThreadPoolExecutor(1) as thread:
            fault = thread.submit(asyncio.run, _fault(backend)).result()
        if fault is None:
            return backend
        if isinstance(backend, Container):
            faults[backend.program] = (
                f"{backend.program} is installed but ran nothing ({fault}). "
                f"Start its engine, then run `{backend.program} pull {IMAGE}`."
            )
        else:
            blocked = any(word in fault for word in ("namespace", "uid map", "not permitted", "denied"))
            fix = UNBLOCK if blocked else "Moot needs bubblewrap 0.7 or later."
            faults["bwrap"] = f"bubblewrap is installed but cannot start ({fault}). {fix}"
    if sys.platform == "linux" and "bwrap" not in faults:
        return " ".join([INSTALL_BUBBLEWRAP, *faults.values()])
    return " ".join(faults.values()) or INSTALL_ENGINE


async def _fault(backend: Backend) -> str | None:
    try:
        outcome = await run(backend, Job({"probe.py": "print(6 * 7)"}, "probe"))
    except SandboxError as error:
        return str(error)
    return None if outcome.stdout.strip() == "42" else outcome.stderr.strip()[-200:]
