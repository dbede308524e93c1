import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def endpoint(workspace, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)


@pytest.fixture
def frozen():
    return lambda name: (HERE / name).read_text(encoding="utf-8")


@pytest.fixture
def install(write, workspace, monkeypatch):
    """Installs a package of one module, for this process and those that it starts."""

    def install(module, source, entry_points):
        write(f"site/{module}.py", source)
        write(f"site/{module}-1.dist-info/METADATA", f"Name: {module}\nVersion: 1\n")
        write(f"site/{module}-1.dist-info/entry_points.txt", entry_points)
        monkeypatch.syspath_prepend(workspace / "site")
        monkeypatch.setenv("PYTHONPATH", str(workspace / "site"), prepend=":")
        installed.append(module)

    installed = []
    yield install
    for module in installed:
        sys.modules.pop(module, None)


@pytest.fixture
def served(endpoint):
    """The address of a running `moot serve`."""
    command = [sys.executable, "-m", "moot", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.kill()
