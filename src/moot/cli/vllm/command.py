"""moot vllm"""

import os
import sys
from argparse import ArgumentParser, Namespace

from moot.cli.ports import listen
from moot.cli.signals import treat_endings_as_ctrl_c
from moot.cli.vllm.process import KEY_VARIABLE, Vllm, command, require_gpu
from moot.cli.vllm.registration import registered_endpoint, sole_server
from moot.errors import InputError
from moot.workspace import Workspace


def _passed_on(args: Namespace) -> list[str]:
    """argparse leaves all that follows MODEL in `flags`, this command's own flags included."""
    own = ArgumentParser(prog="moot vllm", allow_abbrev=False)
    own.add_argument("--port", type=int)
    own.add_argument("--no-gpu-check", action="store_true")
    return own.parse_known_args([flag for flag in args.flags if flag != "--"], args)[1]


def main(args: Namespace) -> int:
    if os.name != "posix":
        raise InputError("vLLM does not run on Windows. Run Moot in WSL.")
    flags = _passed_on(args)
    workspace = Workspace()
    _ = workspace.settings  # a fault in moot.yaml should show before minutes of loading
    if not args.no_gpu_check:
        require_gpu()
    with listen(args.port) as free:
        port = free.getsockname()[1]
    words = command(args.model, port, flags)
    treat_endings_as_ctrl_c()

    log = workspace.home / "vllm.log"
    try:
        with sole_server(workspace), Vllm(words, port, log) as server:
            print(f"Starting vLLM with {args.model}. Its log is in {log}.", file=sys.stderr)
            endpoint = {"base_url": server.url, "model": server.wait_until_ready()}
            if os.environ.get(KEY_VARIABLE):
                endpoint["api_key_env"] = KEY_VARIABLE
            with registered_endpoint(workspace, "vllm", endpoint):
                if os.environ.get("OPENAI_BASE_URL"):
                    print("OPENAI_BASE_URL comes before moot.yaml. Unset it to use vLLM.", file=sys.stderr)
                print(f"vLLM is at {server.url}, as this workspace's endpoint (Ctrl-C stops it)", flush=True)
                server.watch()
    except KeyboardInterrupt:
        return 0
