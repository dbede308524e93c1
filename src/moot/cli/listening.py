"""Running one of Moot's servers from the command line."""

import os
from argparse import Namespace
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from moot.cli.ports import listen
from moot.server.guard import Access


def access_of(args: Namespace) -> Access:
    return Access(args.host, args.token or os.environ.get("MOOT_TOKEN") or None)


def run_server(app: FastAPI, args: Namespace, announce: Callable[[str], None]) -> int:
    with listen(args.port, args.host) as socket:
        host = f"[{args.host}]" if ":" in args.host else args.host
        announce(f"http://{host}:{socket.getsockname()[1]}")
        # No access log: an address can hold the token.
        config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=3)
        try:
            uvicorn.Server(config).run([socket])
        except KeyboardInterrupt:
            return 0
    return 0
