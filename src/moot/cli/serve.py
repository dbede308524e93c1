"""moot serve"""

from argparse import Namespace

from moot.cli.arguments import model_options
from moot.cli.listening import access_of, run_server
from moot.errors import InputError
from moot.models.options import Options
from moot.server.completions import completions_app
from moot.workspace import Workspace


def main(args: Namespace) -> int:
    if args.max_requests < 1:
        raise InputError("--max-requests must be 1 or more.")
    app = completions_app(
        Workspace().root, Options.of(**model_options(args)), access_of(args), args.max_requests
    )
    return run_server(
        app, args, lambda url: print(f"Each graph is a model at {url}/v1. Ctrl-C stops it.", flush=True)
    )
