"""A vLLM server as a child process. Moot never imports it, so it can live in another environment."""

import os
import shutil
import signal
import subprocess
import sysconfig
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, Self

import httpx

from moot.errors import InputError, RunError

REQUIREMENT = "vllm>=0.35,<0.36"
KEY_VARIABLE = "VLLM_API_KEY"
GRACE = 30

_GPU_LISTERS = (("nvidia-smi", "-L"), ("rocm-smi", "--showid"), ("xpu-smi", "discovery"))
_WITHOUT_GPU = "Serve the model with llama-server or Ollama and pass --base-url, or use the embedded model."
_RESERVED = {
    "--host": "It listens on loopback only. To share a server, run `vllm serve` yourself.",
    "--uds": "Moot reaches it on a port.",
    "--api-key": f"Put the key in {KEY_VARIABLE}, where Moot finds it too.",
}
_FIXES = {
    "failed to infer device type": f"vLLM found no device that it supports. {_WITHOUT_GPU}",
    "out of memory": "Choose a smaller model, or add `-- --max-model-len 8192`.",
    "gated repo": "Accept the model's terms on Hugging Face, then set HF_TOKEN.",
}


def require_gpu() -> None:
    for lister in _GPU_LISTERS:
        with suppress(OSError, subprocess.SubprocessError):
            if subprocess.run(lister, capture_output=True, check=True, timeout=30).stdout.strip():
                return
    raise InputError(
        f"vLLM needs a GPU, and none was found. {_WITHOUT_GPU} "
        "If your vLLM is built for another device, pass --no-gpu-check."
    )


def command(model: str, port: int, flags: list[str]) -> list[str]:
    for flag in flags:
        if (name := flag.partition("=")[0].replace("_", "-")) in _RESERVED:
            raise InputError(f"`moot vllm` does not take {name}. {_RESERVED[name]}")
    # The extra installs it beside Moot, in a folder that need not be on PATH.
    program = shutil.which("vllm", path=sysconfig.get_path("scripts")) or shutil.which("vllm")
    if program is None:
        raise InputError(
            "vLLM is not installed. Install Moot's extra `vllm`, or put it on PATH from an environment of "
            f"its own: `uv tool install '{REQUIREMENT}'`."
        )
    caching = ["--enable-prefix-caching", "--enable-prompt-tokens-details"]
    # The last of a flag wins: the user can turn caching off, but cannot move the address.
    return [program, "serve", model, *caching, *flags, "--host", "127.0.0.1", "--port", str(port)]


class Vllm:
    def __init__(self, words: list[str], port: int, log: Path) -> None:
        self._words, self._log = words, log
        self._root = f"http://127.0.0.1:{port}"
        self.url = f"{self._root}/v1"

    def __enter__(self) -> Self:
        environment = {"VLLM_NO_USAGE_STATS": "1", "PYTHONUNBUFFERED": "1", **os.environ}
        try:
            with self._log.open("w") as output:
                self._process = subprocess.Popen(
                    self._words,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=environment,
                    start_new_session=True,
                )
        except OSError as error:
            raise RunError(f"Cannot start {self._words[0]}: {error}. Install vLLM again.") from None
        return self

    def __exit__(self, *_: object) -> None:
        # vLLM stops its own workers in order. A second Ctrl-C skips the wait.
        try:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(GRACE)
        finally:
            # A worker that outlived it would keep the GPU's memory.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def wait_until_ready(self) -> str:
        """The name under which it serves the model. No time limit: a download can take hours."""
        key = os.environ.get(KEY_VARIABLE)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        with httpx.Client(base_url=self._root, headers=headers, trust_env=False) as client:
            while self._process.poll() is None:
                with suppress(httpx.TransportError):
                    if client.get("/health").is_success:
                        if not (listing := client.get("/v1/models")).is_success:
                            raise RunError(
                                f"vLLM answered HTTP {listing.status_code} when asked for its models. "
                                f"If it has a key, put that in {KEY_VARIABLE}."
                            )
                        return str(listing.json()["data"][0]["id"])
                time.sleep(0.2)
        raise self._death("before it was ready")

    def watch(self) -> NoReturn:
        self._process.wait()
        raise self._death("while serving")

    def _death(self, when: str) -> RunError:
        text = self._log.read_text(errors="replace")
        lines = text.splitlines()
        # The engine fails in a process of its own, so the cause is often far above the last traceback.
        causes = [line for line in lines[:-10] if "Error: " in line][-3:]
        shown = "".join(f"  {line[:400]}\n" for line in [*causes, *lines[-10:]])
        fix = next((f"{fix} " for sign, fix in _FIXES.items() if sign in text.lower()), "")
        return RunError(
            f"vLLM stopped {when}, with status {self._process.returncode}:\n{shown}{fix}Its log is in {self._log}."
        )
