import json
import os
import signal
import subprocess
import sys
import sysconfig

import pytest
from filelock import FileLock

from moot.cli.vllm.process import command
from moot.cli.vllm.registration import registered_endpoint, sole_server
from moot.errors import InputError
from moot.workspace import Workspace

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="vLLM does not run on Windows")]

FAKE = """
import fcntl, json, os, signal, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

json.dump(sys.argv[1:], open("argv.json", "w"))
if sys.argv[2] == "huge":
    print("torch.OutOfMemoryError: CUDA out of memory", *["  a frame"] * 40, sep="\\n")
    sys.exit(3)
# The lock is free only when the server and its stubborn worker have both ended.
fcntl.flock(held := open("gpu.lock", "w"), fcntl.LOCK_EX)
if os.fork() == 0:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.pause()
statuses = [503]

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(statuses.pop() if statuses else 200)
        self.end_headers()
        self.wfile.write(b'{"data": [{"id": "served"}]}')

HTTPServer((sys.argv[-3], int(sys.argv[-1])), Handler).serve_forever()
"""
SETTINGS = """\
version: 1
endpoint: main  # the team's
model: large
endpoints:
  # Costs money.
  main: {base_url: "https://llm.example.com/v1"}
"""
ENTRY = {"base_url": "http://127.0.0.1:8000/v1", "model": "served"}


@pytest.fixture(autouse=True)
def programs(write, workspace, monkeypatch):
    write("bin/vllm", f"#!{sys.executable}{FAKE}").chmod(0o755)
    write("bin/nvidia-smi", "#!/bin/sh\necho 'GPU 0: Fake'").chmod(0o755)
    monkeypatch.setenv("PATH", str(workspace / "bin"))
    monkeypatch.delenv("VLLM_API_KEY", raising=False)
    return workspace / "bin"


@pytest.fixture
def signals():
    saved = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    yield
    for each, handler in saved.items():
        signal.signal(each, handler)


@pytest.fixture
def vllm(cli, programs, monkeypatch, signals):
    """A real vLLM beside Moot must not be the one that starts."""
    monkeypatch.setattr(
        "moot.cli.vllm.process.sysconfig", type("Paths", (), {"get_path": lambda _: str(programs)})
    )
    return lambda *words: cli("vllm", *words, "--port", 0)


@pytest.mark.skipif(
    os.access(f"{sysconfig.get_path('scripts')}/vllm", os.X_OK), reason="a real vLLM would start"
)
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_it_is_the_endpoint_until_it_is_stopped(write, workspace, ending):
    path = write("moot.yaml", SETTINGS)
    words = [
        sys.executable,
        "-m",
        "moot",
        "vllm",
        "org/model",
        "--port",
        "0",
        "--",
        "--max-model-len",
        "8192",
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            said = process.stdout.readline()
            settings, text = Workspace().settings, path.read_text()
        finally:
            process.send_signal(ending)
    assert (settings.endpoint, settings.model) == ("vllm", "served")
    assert f"at {settings.endpoints['vllm'].base_url}," in said
    assert "# the team's" in text and "# Costs money." in text
    assert " ".join(json.loads((workspace / "argv.json").read_text())[:-1]) == (
        "serve org/model --enable-prefix-caching --enable-prompt-tokens-details "
        "--max-model-len 8192 --host 127.0.0.1 --port"
    )
    assert (process.returncode, path.read_text()) == (0, SETTINGS)
    with FileLock(workspace / "gpu.lock", timeout=10) as gpu:
        assert gpu.is_locked


def test_a_death_shows_its_cause(vllm, workspace):
    ran = vllm("huge")
    assert ran.status == 1
    assert all(words in ran.err for words in ("status 3", "CUDA out of memory", "--max-model-len"))
    assert not (workspace / "moot.yaml").exists()


@pytest.mark.parametrize(("missing", "words"), [("nvidia-smi", "needs a GPU"), ("vllm", "extra `vllm`")])
def test_what_is_missing_is_named(vllm, programs, missing, words):
    (programs / missing).unlink()
    ran = vllm("huge")
    assert ran.status == 2
    assert words in ran.err


def test_the_gpu_check_can_be_skipped(vllm, programs):
    (programs / "nvidia-smi").unlink()
    assert "status 3" in vllm("huge", "--no-gpu-check").err


@pytest.mark.parametrize("flag", ["--host=0.0.0.0", "--api_key"])
def test_flags_that_moot_must_control(flag):
    with pytest.raises(InputError, match="does not take"):
        command("model", 8000, [flag])


def test_a_workspace_has_one_server(vllm):
    with sole_server(Workspace()):
        assert "already runs" in vllm("huge").err


@pytest.mark.parametrize(
    "original", [None, "", "# endpoint: main", "version: 1\r\n# endpoint: main\r\nendpoints:\r\n"]
)
def test_a_bare_workspace_is_left_as_it_was(workspace, original):
    path = workspace / "moot.yaml"
    if original is not None:
        path.write_bytes(original.encode())
    with registered_endpoint(Workspace(), "vllm", ENTRY):
        assert Workspace().settings.endpoints["vllm"].model == "served"
    assert (path.read_bytes().decode() if path.exists() else None) == original


def test_edits_made_meanwhile_stay(write):
    path = write("moot.yaml", SETTINGS)
    with registered_endpoint(Workspace(), "vllm", ENTRY):
        path.write_text(path.read_text() + "embeddings: overlap\n")
    assert path.read_text() == SETTINGS + "embeddings: overlap\n"


def test_settings_that_are_commented_out_meanwhile_stay(write):
    path = write("moot.yaml", SETTINGS)
    with registered_endpoint(Workspace(), "vllm", ENTRY):
        path.write_text("# later\n")
    assert (path.read_text().startswith("# later\n"), Workspace().settings.endpoints) == (True, {})
