"""moot studio"""

import threading
import webbrowser
from argparse import Namespace
from urllib.parse import quote

from moot.cli.arguments import model_options
from moot.cli.listening import access_of, run_server
from moot.models.options import Options
from moot.server.studio import studio_app
from moot.workspace import Workspace


def main(args: Namespace) -> int:
    access, root = access_of(args), Workspace().root

    def announce(url: str) -> None:
        print(
            f"The studio is at {url}/{'?token=YOUR_TOKEN' * bool(access.token)} and saves to {root}. Ctrl-C stops it.",
            flush=True,
        )
        if not args.no_browser:
            address = f"{url}/?token={quote(access.token)}" if access.token else url
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    return run_server(studio_app(root, Options.of(**model_options(args)), access), args, announce)
